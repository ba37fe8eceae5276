//! ASTC 4x4 with low dynamic range, on the same fits as BC7.
//!
//! A block's endpoints take the finest range that fits beside its weights, which gives these modes:
//!
//! | Stage | Texels | Weights | Endpoint levels |
//! |---|---|---|---|
//! | 1 | Solid | None | Exact |
//! | 1 | Opaque gray | 32 | 256 |
//! | 1 | Opaque, with alpha | 16, 8 | 192 |
//! | 2 | Opaque, with alpha; two planes | 5, 4 | 48 |
//! | 3 | Opaque, with alpha; two subsets | 5, 4 | 32, 16 |

mod dual_plane;
mod layout;
mod one_subset;
mod partitions;
mod sequence;
mod trit_range;
mod two_subsets;

use fearless_simd::prelude::*;

use crate::stages::Stages;

pub fn stages<S: Simd>() -> Stages<S> {
    Stages {
        first: one_subset::encode,
        retries: [dual_plane::encode, two_subsets::encode],
        threshold_factors: [36.0, 90.0],
    }
}
