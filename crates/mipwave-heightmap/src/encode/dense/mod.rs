//! Encoding of dense blocks.
//!
//! The stages are `extrapolate` (values for holes and padding), `transform`, `search` (a quantizer
//! step and a profile) and `pack`. `fit` runs them on one block, and `row` on several at once.
//! `coast` adds the constraints of a sea level.

mod block;
mod coast;
mod extrapolate;
mod fit;
mod pack;
mod ranking;
mod row;
mod search;
mod tables;
mod transform;

pub(super) use block::encode_block;
pub(super) use row::encode_row;
