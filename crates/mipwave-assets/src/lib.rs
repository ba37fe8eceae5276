#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod batch;
#[cfg(feature = "compare")]
mod compare;
mod config;
mod content;
mod error;
mod export;
mod files;
mod named;
mod options;
mod prepared;
mod resize;
mod source;
mod summary;
mod usage;
mod values;

pub use batch::*;
#[cfg(feature = "compare")]
pub use compare::{Comparison, MipScores, Scores, WorstRegion};
pub use config::Config;
pub use error::{Error, FileError};
pub use export::GpuChain;
pub use options::Options;
pub use prepared::PreparedImage;
pub use source::Source;
pub use summary::{Origin, Summary};
pub use usage::{GpuFootprint, Usage};
pub use values::{DropAmount, PaletteSize};
