//! Height files. Each format's reader fills a `Grid` with the stored values, and the grid then
//! converts them to meters and holes in place, so that a map is in memory only once.

mod asc;
mod exr;
mod exr_channels;
mod geotiff;
mod grid;
mod image;
mod options;
mod raster;
mod raw;
mod read;
mod sample_type;
mod write;

pub use self::options::{HeightOptions, HeightRange, RgbEncoding, parse_extent};
pub use self::raster::{HeightRaster, MapPosition, RasterOptions};
pub use self::read::{DecodedHeights, read_heights};
pub use self::sample_type::{ByteOrder, SampleType};
pub use self::write::{HeightFormat, find_height_bounds, write_heights, write_heights_in_range};
