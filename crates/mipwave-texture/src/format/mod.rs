//! The parts of the file format that the encoder and decoder share. `docs/format.md` specifies it.

mod block_mode;
mod chunk;
mod field_reader;
mod fill;
mod grid;
mod level_params;
mod metadata;
mod strips;

pub use block_mode::{BlockMode, Transform};
#[cfg(feature = "encoder")]
pub use chunk::ChunkParts;
pub use fill::Fill;
pub use grid::{BlockGrid, BlockLine, SUBBAND_COUNT, VERTICAL_SUBBAND, get_scan_order};
#[cfg(feature = "encoder")]
pub use level_params::MAX_STEP;
pub use level_params::{CorrectionParams, LevelParams, QuantizerSteps, ReconstructionOffsets};
#[cfg(feature = "encoder")]
pub use metadata::LOSSY_FRACTION_BITS;
pub use metadata::{ColorWeights, Metadata};
pub use strips::StripLayout;
