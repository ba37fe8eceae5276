//! Reference implementations and helpers that tests and benchmarks share.
//!
//! It depends on neither codec, so it is independent of the code that it checks.

#![allow(missing_docs, reason = "only tests use these items")]

pub mod frozen;
pub mod reference_heightmap;
pub mod reference_mips;
pub mod simd_levels;
