//! Encoding: each block gets a class and is packed into symbols, which are then Huffman-coded.

mod pack;
mod rate_model;
mod run_writer;
mod slice;
mod vectorize;
mod writer;

pub use pack::{needs_escape, pack_block};
pub use rate_model::{BlockRate, RateModel, count_tuple_bits};
pub use run_writer::TablePolicy;
pub use slice::encode;
pub use vectorize::vectorize;
pub use writer::SectionWriter;
