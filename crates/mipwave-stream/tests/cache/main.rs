//! Tests of the cache against a model of a GPU that validates every event.

mod budgets;
mod eviction;
mod failures;
mod files;
mod formats;
mod gpu_model;
mod harness;
mod properties;
#[cfg(feature = "threads")]
mod threads;
mod worlds;
