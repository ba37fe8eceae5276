//! One level of the nonstandard transform, on rows of 16-bit integers.
//!
//! A 2x2 quad becomes its mean and three detail coefficients by lifting, so the step is exactly reversible.
//! Arithmetic wraps, and every instruction set gives the same result. The kernels work on groups
//! of quads, one in each lane of a [`SampleVector`]. They are always inlined, so that a codec can fuse
//! them with its own stages: call them inside [`fearless_simd::dispatch!`].
//!
//! ```
//! use mipwave_haar::fearless_simd::{Level, dispatch, i16x8};
//! use mipwave_haar::rows::Quads;
//!
//! let top = [[0, 4, 8, 12, 16, 20, 24, 28]; 2];
//! let bottom = [[0; 8]; 2];
//! let [mut new_top, mut new_bottom] = [[[9; 8]; 2]; 2];
//! dispatch!(Level::new(), simd => {
//!     let coefficients = Quads::<i16x8<_>>::load(simd, [&top, &bottom]).forward();
//!     assert_eq!(coefficients.mean[2], 9);
//!     coefficients.inverse().store([&mut new_top, &mut new_bottom]);
//! });
//! assert_eq!((new_top, new_bottom), (top, bottom));
//! ```

pub use crate::predict::{ParentRows, Predictor};
pub use crate::quads::{Coefficients, Quads, RowSegment};
pub use crate::vector::SampleVector;
