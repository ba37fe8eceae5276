//! The color space that an image file declares, and the conversion from it to sRGB.

mod space;
mod transform;

pub use self::space::ColorSpace;
pub use self::transform::SrgbConversion;
pub(crate) use self::transform::{Resolution, resolve};
