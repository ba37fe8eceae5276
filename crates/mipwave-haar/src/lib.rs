#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod image;
mod line;
mod predict;
mod quads;
pub mod rows;
mod vector;
mod weight;

pub use fearless_simd;
pub use image::Decomposition;
pub use line::{forward, inverse};
pub use weight::level_weight;
