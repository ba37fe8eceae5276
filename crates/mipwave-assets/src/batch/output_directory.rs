//! The output directory of a running build, and which of its files the build may replace.
//!
//! Every `source` is relative to the source directory, and every `output` to the output directory.

use std::fs;
use std::path::{Path, PathBuf};

use mipwave::io::Overwrite;

use super::error::BuildError;
use super::hash::hash_file;
use super::manifest::{BuildManifest, ManifestEntry};
use super::texture::has_texture_extension;
use crate::error::At;
use crate::files::to_slash;
use crate::{Error, FileError};

pub struct OutputDirectory {
    /// As the caller spelled it, for error messages.
    pub path: PathBuf,
    /// As the caller spelled it, for error messages.
    pub source_directory: PathBuf,
    pub manifest: BuildManifest,
    overwrite: Overwrite,
    canonical_path: PathBuf,
    canonical_source_directory: PathBuf,
    /// The value of [`ManifestEntry::source_directory`] for this build.
    relative_source_directory: String,
}

impl OutputDirectory {
    /// Creates the directory if needed, and waits for its lock.
    pub fn open(
        path: &Path,
        source_directory: &Path,
        overwrite: Overwrite,
    ) -> Result<Self, FileError> {
        fs::create_dir_all(path).at(path)?;
        let canonical_path = path.canonicalize().at(path)?;
        let canonical_source_directory = source_directory.canonicalize().at(source_directory)?;
        let relative = pathdiff::diff_paths(&canonical_source_directory, &canonical_path);
        Ok(Self {
            path: path.to_owned(),
            source_directory: source_directory.to_owned(),
            manifest: BuildManifest::open(path)?,
            overwrite,
            relative_source_directory: to_slash(
                relative.as_ref().unwrap_or(&canonical_source_directory),
            ),
            canonical_path,
            canonical_source_directory,
        })
    }

    /// A manifest entry for an output of this build that has no dependencies.
    pub fn create_entry(&self, source: &Path, input_hash: u64, output_hash: u64) -> ManifestEntry {
        ManifestEntry {
            input_hash: Some(input_hash),
            output_hash,
            source_directory: Some(self.relative_source_directory.clone()),
            source: Some(to_slash(source)),
            dependencies: Vec::new(),
        }
    }

    /// The source directory that `entry` was built from, if that is not this build's and still
    /// exists. The outputs of a renamed directory thus pass to its new name.
    pub fn find_other_source_directory(&self, entry: &ManifestEntry) -> Option<PathBuf> {
        let relative = entry.source_directory.as_ref()?;
        if *relative == self.relative_source_directory {
            return None;
        }
        let directory = self.canonical_path.join(relative).canonicalize().ok()?;
        (directory != self.canonical_source_directory).then_some(directory)
    }

    /// The file that `output` was built from, if that still exists in another source directory.
    pub fn find_other_source(&self, output: &Path) -> Option<PathBuf> {
        let entry = self.manifest.get(output)?;
        let source = self.find_other_source_directory(&entry)?.join(entry.source?);
        source.exists().then_some(source)
    }

    /// The source of an image and of a model, for each texture that a recorded model from this
    /// source directory refers to.
    pub fn list_image_uses(&self) -> Vec<(PathBuf, PathBuf)> {
        let mut uses = Vec::new();
        for model in self.manifest.list_entries() {
            if self.find_other_source_directory(&model).is_some() {
                continue;
            }
            let outputs = model.dependencies.iter().map(Path::new);
            for texture in outputs.filter(|output| has_texture_extension(output)) {
                let image = self.manifest.get(texture).and_then(|entry| entry.source);
                uses.extend(image.map(PathBuf::from).zip(model.source.as_ref().map(PathBuf::from)));
            }
        }
        uses
    }

    /// Whether the file at `output` is an original: `source` itself, or anything but a texture in a
    /// source directory that is, or lies in, the output directory.
    pub fn is_source_file(&self, source: &Path, output: &Path) -> bool {
        let source_directory = &self.canonical_source_directory;
        let path = self.canonical_path.join(output);
        let overlaps = source_directory.starts_with(&self.canonical_path)
            && path.starts_with(source_directory);
        overlaps && !has_texture_extension(output)
            || source_directory.join(source).canonicalize().is_ok_and(|source| source == path)
    }

    /// The path under which a directory listing shows `output`. It differs after a symbolic link,
    /// and in letter case on a case-insensitive file system.
    pub fn resolve_output(&self, output: &Path) -> Option<PathBuf> {
        let path = self.canonical_path.join(output).canonicalize().ok()?;
        path.strip_prefix(&self.canonical_path).ok().map(Path::to_owned)
    }

    /// Whether `output` still has the content that `entry` records.
    pub fn is_unchanged(&self, output: &Path, entry: &ManifestEntry) -> bool {
        hash_file(&self.path.join(output)).is_ok_and(|digest| digest.hash == entry.output_hash)
    }

    /// Checks that `output` may be written, and returns the policy to write it with.
    pub fn authorize_write(&self, source: &Path, output: &Path) -> Result<Overwrite, Error> {
        self.check_parent_symlinks(output)?;
        if self.is_source_file(source, output) {
            return Err(BuildError::OutputInSourceDirectory.into());
        }
        let existing = self.path.join(output).symlink_metadata().ok();
        // `Output` applies the policy to symbolic links, directories and devices.
        let Some(metadata) = existing.filter(fs::Metadata::is_file) else {
            return Ok(self.overwrite);
        };
        if self.overwrite == Overwrite::AnyFile {
            return Ok(Overwrite::AnyFile);
        }
        if let Some(other) = self.find_other_source(output) {
            return Err(
                BuildError::OutputOfOtherSource { other: other.display().to_string() }.into()
            );
        }
        match self.manifest.get(output) {
            // A power failure can leave a new file empty.
            Some(_) if metadata.len() == 0 && has_texture_extension(output) => {
                Ok(Overwrite::AnyFile)
            }
            // `Output` checks that the file's signature is that of a texture.
            _ if has_texture_extension(output) => Ok(Overwrite::MipwaveFiles),
            Some(entry) if self.is_unchanged(output, &entry) => Ok(Overwrite::AnyFile),
            Some(_) => Err(BuildError::OutputModified.into()),
            None => Err(BuildError::OutputNotInManifest.into()),
        }
    }

    fn check_parent_symlinks(&self, output: &Path) -> Result<(), BuildError> {
        for parent in output.ancestors().skip(1) {
            let path = self.canonical_path.join(parent);
            let is_inside = |target: PathBuf| target.starts_with(&self.canonical_path);
            if path.is_symlink() && !path.canonicalize().is_ok_and(is_inside) {
                return Err(BuildError::SymlinkOutsideOutputDirectory { link: to_slash(parent) });
            }
        }
        Ok(())
    }
}
