#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod capabilities;
mod channels;
mod error;
mod extent;
mod format;
mod heights;
mod image;
#[cfg(feature = "image")]
mod image_interop;
mod psnr;

pub use capabilities::{Capabilities, Compression};
pub use channels::Channels;
pub use error::{BufferError, UnknownFormat};
pub use extent::{Extent, MipLevel};
pub use format::{Format, SampleType};
pub use heights::Heights;
pub use image::Image;
pub use psnr::{SquaredError, mse_to_psnr};
