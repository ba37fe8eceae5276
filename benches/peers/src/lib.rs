//! Code that the suites share. `cargo xtask bench SUITE --corpus CORPUS` runs one of them.

mod astcenc;
mod block_error;
mod corpus;
mod disk_cache;
mod figures;
pub mod jpeg;
mod memory;
mod mip_chain;
mod suite;
mod table;
mod texture;
mod timing;

pub use astcenc::encode_with_astcenc;
pub use block_error::measure_psnr;
pub use corpus::{Heightmap, load_heightmaps, load_textures};
pub use disk_cache::get_or_compute;
pub use figures::{Column, Figures};
pub use memory::measure_peak_heap;
pub use mip_chain::MipChain;
pub use suite::{Report, run_suite, use_single_thread};
pub use table::Table;
pub use texture::Texture;
pub use timing::measure_seconds;
