//! Encoding of a block that has sea samples, or land both above and below the sea level.
//!
//! Every sea sample must decode within the dead zone. `trial` fits the block at one step under that
//! constraint, using `descent`. `search` runs trials until the error on land is no larger than it
//! would be without a sea.

mod descent;
mod search;
mod trial;

pub(super) use search::encode_coast_block;
