#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

#[cfg(target_endian = "big")]
compile_error!("the block kernels assume little-endian lanes");

mod block;
mod built_in;
mod class;
mod decode;
#[cfg(feature = "encoder")]
mod encode;
mod error;
mod header;
mod token;
mod zigzag;

pub use block::{BLOCK_HEIGHT, BLOCK_LEN, BLOCK_WIDTH, Block, MAX_BLOCK_COUNT, ScanOrder};
pub use built_in::{BUILT_IN_CODE_COUNT, GAP_CODE, TOKEN_CODES, get_built_in_code};
pub use class::{CLASS_COUNT, Class, Packing};
pub use decode::{PackedBlock, SectionReader, SymbolBuffers, decode, decode_with};
#[cfg(feature = "encoder")]
pub use encode::{
    BlockRate, RateModel, SectionWriter, TablePolicy, count_tuple_bits, encode, needs_escape,
    pack_block, vectorize,
};
pub use error::Error;
pub use fearless_simd;
pub use token::TokenRuns;
pub use zigzag::{put_signed_varint, read_signed_varint};
