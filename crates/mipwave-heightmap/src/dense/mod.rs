//! The dense formats: a block holds its mean and its coefficients on orthogonal polynomials.
//!
//! The coefficients share one quantizer step. The widths of their bit fields come from one of 112
//! bit-allocation profiles.

mod basis;
mod batch;
pub(crate) mod header;
mod kernel;
mod lanes;
mod profiles;
mod scale;
mod step;
mod tables;

pub(crate) use basis::basis_value;
pub(crate) use kernel::DenseKernel;
pub(crate) use profiles::PROFILE_COUNT;
pub(crate) use scale::FixedPointScale;
#[cfg(feature = "encoder")]
pub(crate) use step::{OCTAVE_COUNT, Step};
pub(crate) use tables::FormatTables;
#[cfg(feature = "encoder")]
pub(crate) use tables::{FieldOffsets, pack_widths};
