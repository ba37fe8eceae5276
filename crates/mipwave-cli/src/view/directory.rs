//! The models to show, and the directory that the page may read.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::files::{InFile, has_extension};

pub struct ModelDirectory {
    /// A canonical path.
    root: PathBuf,
    /// The components of each model's path under `root`.
    pub models: Vec<Vec<String>>,
}

impl ModelDirectory {
    /// `input` is a model, whose directory becomes the root, or a directory to search.
    pub fn open(input: &Path) -> Result<Self> {
        let path = input.canonicalize().in_file(input)?;
        let root = path.parent().filter(|_| !path.is_dir()).unwrap_or(&path).to_owned();
        let mut models = Vec::new();
        for entry in WalkDir::new(&path).sort_by_file_name() {
            let entry = entry?;
            let is_model = ["glb", "gltf"].iter().any(|name| has_extension(entry.path(), name));
            if is_model && entry.file_type().is_file() {
                let components = entry.path().strip_prefix(&root)?.iter();
                models.push(components.map(|name| name.to_string_lossy().into_owned()).collect());
            }
        }
        ensure!(!models.is_empty(), "{}: found no .glb or .gltf file", input.display());
        Ok(Self { root, models })
    }

    /// The path of the regular file at `relative_path`, if it is under the root.
    pub fn resolve(&self, relative_path: &str) -> Result<PathBuf> {
        let path = self.root.join(relative_path).canonicalize();
        let path = path.with_context(|| relative_path.to_owned())?;
        ensure!(
            path.starts_with(&self.root) && path.is_file(),
            "{relative_path} is not a file in {}",
            self.root.display()
        );
        Ok(path)
    }
}
