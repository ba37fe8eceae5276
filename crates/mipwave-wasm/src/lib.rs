//! The WebAssembly modules of the npm package in `web/`, whose `src/types.ts` declares the objects
//! that these functions return.

#[cfg(feature = "decoder")]
mod decoder;
mod error;
mod objects;
#[cfg(feature = "streamer")]
mod streamer;

use mipwave::Limits;

/// Small enough that any mip fits in 32-bit memory.
const LIMITS: Limits = Limits { max_texture_dimension: 16384, max_heightmap_dimension: 16385 };
