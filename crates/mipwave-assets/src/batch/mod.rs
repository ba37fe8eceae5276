//! Builds of directories and of single models.
//!
//! [`scan`] lists the source files, [`plan`] turns them into [`job`]s, the [`scheduler`] runs those
//! whose output the [`manifest`] shows to be stale, and [`orphans`] handles the remaining outputs.

mod build;
mod error;
mod gltf;
mod hash;
mod job;
mod manifest;
mod memory_budget;
mod orphans;
mod output_directory;
mod plan;
mod report;
mod scan;
mod scheduler;
mod selection;
mod texture;
mod variants;

pub use self::build::Build;
pub use self::error::BuildError;
pub use self::gltf::has_model_extension;
pub use self::plan::plan_textures;
pub use self::report::{BuildReport, FileReport, Status};
pub use self::scheduler::Progress;
pub use self::texture::PlannedTexture;
