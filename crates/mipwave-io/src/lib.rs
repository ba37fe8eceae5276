#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod error;
mod extension;
mod memory;
mod output;

pub use error::{Error, FileError};
pub use extension::has_image_extension;
pub use memory::check_available_memory;
pub use mipwave_types::{Channels, Heights, Image};
pub use output::{Output, Overwrite, is_temp_file, remove_temp_files};

#[cfg(feature = "gpu")]
mod gpu;
#[cfg(feature = "gpu")]
pub use gpu::{GpuFile, GpuFormat, GpuTexture, write_gpu_texture};

#[cfg(feature = "images")]
mod color;
#[cfg(feature = "images")]
mod images;
#[cfg(feature = "images")]
mod orientation;
#[cfg(feature = "images")]
mod patched;
#[cfg(feature = "images")]
mod sample;
#[cfg(feature = "images")]
mod source;
#[cfg(feature = "images")]
mod tiff_file;
#[cfg(feature = "images")]
pub use {
    color::{ColorSpace, SrgbConversion},
    images::{DecodedImage, ImageOptions, decode_image, image_extent, read_image, write_png},
};

#[cfg(feature = "heights")]
mod heights;
#[cfg(feature = "heights")]
pub use heights::{
    ByteOrder, DecodedHeights, HeightFormat, HeightOptions, HeightRange, HeightRaster, MapPosition,
    RasterOptions, RgbEncoding, SampleType, find_height_bounds, parse_extent, read_heights,
    write_heights, write_heights_in_range,
};
