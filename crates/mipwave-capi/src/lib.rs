#![doc = include_str!("../README.md")]
#![allow(unsafe_code, reason = "this crate is the boundary to C")]
#![allow(clippy::missing_safety_doc, reason = "the top of mipwave.h states the rules for pointers")]

mod arguments;
mod buffer;
mod library;
mod status;

// The header follows the order of the modules.
mod texture;

mod cache;
mod heightmap;
mod world;

pub use buffer::*;
pub use cache::*;
pub use heightmap::*;
pub use library::*;
pub use status::*;
pub use texture::*;
pub use world::*;
