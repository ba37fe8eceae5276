//! Decoding: a section's bytes become runs of symbols, and its tokens turn those into blocks.

mod reader;
mod slice;
mod symbols;
mod unpack;

pub use reader::SectionReader;
pub use slice::{decode, decode_with};
pub use symbols::SymbolBuffers;
pub use unpack::PackedBlock;
