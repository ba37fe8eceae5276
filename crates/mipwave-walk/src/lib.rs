#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod clock;
mod eager;
mod error;
mod grid;
mod plot;
mod report;
mod scene;
mod streaming;
mod waits;
mod walk;
mod workload;

pub use error::Error;
pub use report::{EagerReport, FrameTimes, Report, StreamingReport};
pub use waits::WaitStats;
pub use walk::Walk;
pub use workload::Settings;
