//! The command as its users run it. `cargo xtask snapshots --accept` refreshes the snapshots.

mod bench;
mod color;
mod compare;
mod decode;
mod encode;
mod folder;
mod height;
mod info;
#[cfg(target_os = "linux")]
mod limits;
mod readme;
pub mod sandbox;
#[cfg(feature = "tune")]
mod tune;
mod walk;
