//! The encoder: whole maps, regions of a world, and edits.
//!
//! Data flows from `chain` (a map's parameters and mips) through `level` (rows of blocks) to
//! `classic` or `dense` (one block).

mod chain;
mod classic;
mod context;
mod dense;
mod dirty_rects;
mod edit;
mod level;
mod options;
mod pow2;
mod regions;
mod scale;
mod sea_level;
mod stitch;
mod transcode;

pub use chain::{encode, encode_with_max_error};
pub use options::{Effort, Options, SeaLevel};
pub use regions::{Region, RegionSize, encode_regions};
pub use stitch::Side;
pub use transcode::Transcoder;
pub(crate) use transcode::transcode_file;
