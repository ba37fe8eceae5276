//! Corrections, which take a level's decoded Haar averages to its reference mip, and enforce the
//! constraints on alpha, on the sign of Z and on the maximum error.

mod constraint;
mod level;
mod measure;
mod strip;

pub use constraint::ErrorBound;
pub use level::LevelCorrector;
pub use measure::LevelError;
