//! The texel type of the encoder's images.

pub type Rgba = [u8; 4];

/// Indices into an [`Rgba`].
pub const BLUE: usize = 2;
pub const ALPHA: usize = 3;
