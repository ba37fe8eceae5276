//! Finds the outputs that a build no longer produces, and removes those that are safe to remove.
//!
//! Only an unmodified file that the manifest records is ever removed.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use mipwave::io::is_temp_file;
use walkdir::{DirEntry, WalkDir};

use super::manifest::ManifestEntry;
use super::output_directory::OutputDirectory;
use super::scan::{SourceKind, SourceTree};
use super::texture::{TEXTURE_EXTENSION, has_texture_extension};
use crate::FileError;
use crate::error::At;
use crate::files::is_hidden;

/// The regular files in the output directory that are textures or have a manifest entry, by their
/// relative path. The outputs of other source directories are omitted.
type ExistingOutputs = BTreeMap<PathBuf, Option<ManifestEntry>>;

/// Sorted paths, relative to the output directory.
pub struct CleanupResult {
    pub orphans: Vec<PathBuf>,
    pub removed: Vec<PathBuf>,
}

pub struct Cleanup<'a> {
    pub directory: &'a OutputDirectory,
    pub tree: &'a SourceTree,
    /// The outputs of the build's jobs, and the last good outputs of sources that failed. A
    /// directory stands for everything in it.
    pub expected: &'a HashSet<PathBuf>,
    /// Whether to remove orphans whose source is gone.
    pub prune: bool,
}

impl Cleanup<'_> {
    pub fn run(&self) -> Result<CleanupResult, FileError> {
        let mut outputs = self.find_existing_outputs();
        let mut removed = self.select_excluded(&outputs);
        outputs.retain(|output, _| !removed.contains(output));
        removed.extend(self.select_obsolete(&outputs));
        outputs.retain(|output, _| !removed.contains(output));

        let mut removed = Vec::from_iter(removed);
        removed.sort();
        for output in &removed {
            self.remove_output(output)?;
        }
        Ok(CleanupResult {
            orphans: self.find_orphans(&outputs).map(|(output, _)| output.clone()).collect(),
            removed,
        })
    }

    fn find_existing_outputs(&self) -> ExistingOutputs {
        let mut outputs = ExistingOutputs::new();
        for file in walk_files(&self.directory.path) {
            let output = file.path().strip_prefix(&self.directory.path).unwrap_or(file.path());
            let entry = self.directory.manifest.get(output);
            let is_output = match &entry {
                Some(entry) => self.directory.find_other_source_directory(entry).is_none(),
                None => has_texture_extension(output),
            };
            if is_output {
                outputs.insert(output.to_owned(), entry);
            }
        }
        outputs
    }

    fn find_orphans<'a>(
        &self,
        outputs: &'a ExistingOutputs,
    ) -> impl Iterator<Item = (&'a PathBuf, &'a Option<ManifestEntry>)> {
        outputs.iter().filter(|(output, entry)| {
            self.is_in_scope(entry.as_ref())
                && !output.ancestors().any(|path| self.expected.contains(path))
        })
    }

    /// A build of a single model knows all the outputs of its models, but of no other source.
    fn is_in_scope(&self, entry: Option<&ManifestEntry>) -> bool {
        let source = entry.and_then(|entry| self.tree.files.get(Path::new(entry.source.as_ref()?)));
        !self.tree.is_partial || source.is_some_and(|source| source.kind == SourceKind::Model)
    }

    /// The outputs of excluded sources that still exist, and the models whose URIs name them.
    fn select_excluded(&self, outputs: &ExistingOutputs) -> HashSet<PathBuf> {
        let excluded = self.list_excluded_files();
        let mut selected = HashSet::new();
        for (output, entry) in self.find_orphans(outputs) {
            if let Some(entry) = entry
                && excluded.contains(get_source_path(output, entry))
                && self.is_removable(output, entry)
            {
                selected.insert(output.clone());
            }
        }
        for (output, entry) in outputs {
            if let Some(entry) = entry
                && entry.dependencies.iter().any(|path| selected.contains(Path::new(path)))
                && (self.prune || self.source_exists(output, entry))
                && self.is_removable(output, entry)
            {
                selected.insert(output.clone());
            }
        }
        selected
    }

    /// The orphans that can be rebuilt or are pruned, except those that a remaining model needs.
    fn select_obsolete(&self, outputs: &ExistingOutputs) -> HashSet<PathBuf> {
        let mut selected = HashSet::new();
        for (output, entry) in self.find_orphans(outputs) {
            if let Some(entry) = entry
                && (self.prune || self.source_exists(output, entry))
                && self.is_removable(output, entry)
            {
                selected.insert(output.clone());
            }
        }
        let remaining = outputs.iter().filter(|(output, _)| !selected.contains(*output));
        let needed: Vec<_> =
            remaining.flat_map(|(_, entry)| entry).flat_map(|entry| &entry.dependencies).collect();
        for dependency in needed {
            selected.remove(Path::new(dependency));
        }
        selected
    }

    /// Each excluded file that can have an output, and the path of its texture.
    fn list_excluded_files(&self) -> HashSet<PathBuf> {
        let root = &self.tree.root;
        let mut paths = HashSet::new();
        for excluded in &self.tree.excluded {
            let path = root.join(excluded);
            if path.is_dir() && !self.directory.path.join(excluded).is_dir() {
                continue;
            }
            for file in WalkDir::new(path).follow_links(true).into_iter().flatten() {
                let source = file.path().strip_prefix(root).unwrap_or(file.path());
                if file.file_type().is_file() && !has_texture_extension(source) {
                    paths.extend([source.to_owned(), source.with_extension(TEXTURE_EXTENSION)]);
                }
            }
        }
        paths
    }

    fn source_exists(&self, output: &Path, entry: &ManifestEntry) -> bool {
        let source = get_source_path(output, entry);
        (entry.source.is_some() || !has_texture_extension(output))
            && self.tree.root.join(source).is_file()
    }

    fn is_removable(&self, output: &Path, entry: &ManifestEntry) -> bool {
        // Version control marks a file as locked by making it read-only.
        let is_writable = self
            .directory
            .path
            .join(output)
            .metadata()
            .is_ok_and(|metadata| !metadata.permissions().readonly());
        is_writable
            && !self.directory.is_source_file(get_source_path(output, entry), output)
            && self.directory.is_unchanged(output, entry)
    }

    /// Also removes the directories that this leaves empty.
    fn remove_output(&self, output: &Path) -> Result<(), FileError> {
        let path = self.directory.path.join(output);
        fs::remove_file(&path).at(&path)?;
        for parent in output.ancestors().skip(1).filter(|parent| !parent.is_empty()) {
            if fs::remove_dir(self.directory.path.join(parent)).is_err() {
                break;
            }
        }
        Ok(())
    }
}

/// An entry from version 0.1.0 names no source, so the output's own path stands in for it.
fn get_source_path<'a>(output: &'a Path, entry: &'a ManifestEntry) -> &'a Path {
    entry.source.as_ref().map_or(output, Path::new)
}

/// Removes the temporary files that killed builds left in `directory`. One modified after
/// `start_time` may belong to another running command.
pub fn remove_stale_temp_files(directory: &Path, start_time: SystemTime) {
    for file in walk_files(directory) {
        if is_temp_file(file.path())
            && file
                .path()
                .metadata()
                .and_then(|metadata| metadata.modified())
                .is_ok_and(|time| time < start_time)
        {
            // A temporary file that remains affects no build.
            _ = fs::remove_file(file.path());
        }
    }
}

/// The regular files in `directory`, without following symbolic links or entering hidden directories.
fn walk_files(directory: &Path) -> impl Iterator<Item = DirEntry> {
    let is_hidden_directory =
        |entry: &DirEntry| entry.file_type().is_dir() && is_hidden(entry.path());
    let walk = WalkDir::new(directory).min_depth(1).into_iter();
    walk.filter_entry(move |entry| !is_hidden_directory(entry))
        .flatten()
        .filter(|entry| entry.file_type().is_file())
}
