//! Tests of the heightmap codecs through the public API.

mod accuracy;
mod corruption;
mod determinism;
mod editing;
mod mips;
mod queries;
mod regions;
mod sea;
mod stats;
mod terrain;

use mipwave_test_support::{reference_heightmap as reference, simd_levels};
