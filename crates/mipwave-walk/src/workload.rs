//! The settings of a walk, and the file of each of its textures.

use std::path::{Path, PathBuf};

use mipwave_stream::Budget;
use walkdir::WalkDir;

use crate::Error;

/// The number of textures and the budgets of a [`Walk`](crate::Walk).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The number of textures in the scene. Files are repeated as needed.
    pub textures: usize,
    /// The budget of each update.
    pub budget: Budget,
    /// The cache's memory budget.
    pub memory_bytes: usize,
}

impl Default for Settings {
    /// 200 textures, the default budget and 64 MiB.
    fn default() -> Self {
        Self { textures: 200, budget: Budget::default(), memory_bytes: 64 << 20 }
    }
}

#[derive(Clone, Debug)]
pub struct Workload {
    pub settings: Settings,
    /// Sorted by name, and never empty.
    pub paths: Vec<PathBuf>,
}

impl Workload {
    /// Validates `settings`, and finds the `.mwt` files under `directory`.
    pub fn new(directory: &Path, settings: Settings) -> Result<Self, Error> {
        for (name, is_zero) in [
            ("textures", settings.textures == 0),
            ("budget.time", settings.budget.time.is_zero()),
            ("budget.upload_bytes", settings.budget.upload_bytes == 0),
        ] {
            if is_zero {
                return Err(Error::ZeroSetting { name });
            }
        }
        // This reports a missing directory without the path that `WalkDir`'s message would repeat.
        directory.metadata().map_err(|cause| Error::in_file(directory, cause))?;
        let mut paths = Vec::new();
        for entry in WalkDir::new(directory).sort_by_file_name() {
            let path = entry.map_err(|cause| Error::in_file(directory, cause))?.into_path();
            if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mwt"))
                && path.is_file()
            {
                paths.push(path);
            }
        }
        if paths.is_empty() {
            return Err(Error::NoFiles { directory: directory.to_owned() });
        }
        Ok(Self { settings, paths })
    }

    /// The file of the texture at `index`. With more files than textures, they are sampled evenly.
    pub fn texture_path(&self, index: usize) -> &Path {
        let file_count = self.paths.len();
        if file_count > self.settings.textures {
            &self.paths[index * file_count / self.settings.textures]
        } else {
            &self.paths[index % file_count]
        }
    }
}
