#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod code;
mod compress;
mod error;
#[cfg(feature = "encoder")]
mod fit;
mod packed;
mod reader;
mod table;
#[cfg(feature = "encoder")]
mod writer;

pub use code::{Code, MAX_CODE_BITS};
#[cfg(feature = "encoder")]
pub use compress::compress;
pub use compress::decompress;
pub use error::Error;
#[cfg(feature = "encoder")]
pub use fit::{Histogram, histogram};
pub use reader::{STREAM_COUNT, StreamReader};
pub use table::DecodeTable;
#[cfg(feature = "encoder")]
pub use writer::{EncodeTable, StreamWriter};
