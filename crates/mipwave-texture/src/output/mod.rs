//! From rows of samples to texels or GPU blocks in the caller's buffer.

mod normals;
mod pack;
mod rms_error;
mod rounding;
mod row_writer;
mod target;

pub(crate) use rms_error::estimate_rms_error;
pub(crate) use rounding::{Rounding, Unorm8Segment};
pub(crate) use row_writer::RowWriter;
pub use target::Target;
pub(crate) use target::TargetRows;
