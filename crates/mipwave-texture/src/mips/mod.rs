//! Reference mips and resampling: area filtering in the space that suits each kind of texture.

mod area_filter;
mod bleed;
mod chain;
mod coverage;
mod filter_space;
mod normal_layout;
mod srgb;

pub(crate) use chain::{MipFilter, find_constant_channels};
pub use chain::{mip_chain, resample};
pub(crate) use normal_layout::NormalLayout;
