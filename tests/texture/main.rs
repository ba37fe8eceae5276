//! The texture codec through the facade.

mod conformance;
mod content;
mod corruption;
mod frozen_files;
mod goals;
mod images;
mod invariants;
mod max_error;
mod mips;
mod progressive;
mod reference;
mod reference_sections;
mod resampling;
mod snapshots;

use mipwave_test_support::{frozen, simd_levels};
