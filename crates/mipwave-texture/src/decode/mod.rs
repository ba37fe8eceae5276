//! Decoding: a strip's sections become residuals, then samples, then texels.

mod block_modes;
mod decoder;
mod dequantize;
mod fills;
mod images;
mod inverse_transform;
mod output_stage;
mod prefetch;
mod residuals;
mod scratch;
mod strip;
mod value_list;

pub use decoder::{Decoder, Strip};
pub use images::{decode, decode_mip_chain};
pub use scratch::Scratch;
#[cfg(feature = "encoder")]
pub(crate) use strip::{LevelDecoder, StripJob};
