//! Lists and classifies the files of a source directory.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use mipwave::io::has_image_extension;
use walkdir::WalkDir;

use super::gltf::has_model_extension;
use super::manifest::BuildManifest;
use super::selection::Selection;
use crate::error::At;
use crate::files::{fold_case, has_extension, is_hidden, to_slash};
use crate::{Config, Error, FileError};

/// The content of a source directory. All paths but `root` are relative to it.
#[derive(Default)]
pub struct SourceTree {
    /// The canonical path of the directory.
    pub root: PathBuf,
    /// The regular files that are neither hidden nor excluded.
    pub files: BTreeMap<PathBuf, SourceFile>,
    /// The files and directories that an `exclude` pattern matches.
    pub excluded: HashSet<PathBuf>,
    /// The assets and directories that cannot be read.
    pub errors: Vec<(PathBuf, Error)>,
    /// Whether the tree holds only a [`Selection`].
    pub is_partial: bool,
    files_by_folded_path: HashMap<String, Vec<PathBuf>>,
}

pub struct SourceFile {
    pub kind: SourceKind,
    /// The nearest `mipwave.toml`.
    pub config: Rc<Config>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SourceKind {
    Image,
    Model,
    /// A file that a `copy` pattern matches.
    Copied,
    /// An asset in a format that builds do not convert.
    Unsupported {
        reason: &'static str,
    },
    /// A file that is copied only if a model refers to it.
    Other,
}

impl SourceTree {
    /// Walks `directory`, following symbolic links and skipping `output_directory`. With a
    /// `selection`, it lists only those files, and only models are converted on their own.
    pub fn scan(
        directory: &Path,
        output_directory: Option<&Path>,
        selection: Option<&Selection>,
    ) -> Result<Self, FileError> {
        let root = directory.canonicalize().at(directory)?;
        root.read_dir().at(directory)?;
        let output_directory = output_directory.and_then(|path| path.canonicalize().ok());
        let is_in_place = output_directory.as_ref() == Some(&root);
        let mut tree =
            Self { root: root.clone(), is_partial: selection.is_some(), ..Self::default() };
        // The outputs of other builds, whose output directories lie in this source directory.
        let mut nested_outputs = HashSet::new();
        // The configuration of each directory from the root down to the current entry.
        let mut configs = vec![Rc::new(Config::read_nearest(&root)?.unwrap_or_default())];

        let mut walk = WalkDir::new(&root).min_depth(1).follow_links(true).into_iter();
        while let Some(entry) = walk.next() {
            let (path, depth) = match &entry {
                Ok(entry) => (entry.path().to_owned(), entry.depth()),
                Err(error) => (error.path().unwrap_or(&root).to_owned(), error.depth()),
            };
            let relative = path.strip_prefix(&root).unwrap_or(&path).to_owned();
            configs.truncate(depth.max(1));
            let config = configs[configs.len() - 1].clone();
            let is_selected = selection.is_none_or(|selection| selection.contains(&relative));
            let is_named = selection.is_some_and(|selection| selection.model == relative);
            if is_selected && !is_named && config.excludes(&path) {
                tree.excluded.insert(relative.clone());
            }
            let is_ignored =
                !is_selected || !is_named && is_hidden(&path) || tree.excluded.contains(&relative);
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {
                    let is_output =
                        output_directory.is_some() && path.canonicalize().ok() == output_directory;
                    if is_ignored || is_output {
                        walk.skip_current_dir();
                    } else {
                        nested_outputs.extend(BuildManifest::list_outputs(&path));
                        configs.push(Config::read(&path)?.map_or(config, Rc::new));
                    }
                }
                _ if is_ignored => {}
                Ok(entry) if entry.file_type().is_file() => {
                    let is_dependency = tree.is_partial && !has_model_extension(&path);
                    let kind = if is_dependency || nested_outputs.contains(&path) {
                        SourceKind::Other
                    } else {
                        classify_file(&path, !is_in_place && config.copies(&path))
                    };
                    tree.insert_file(relative, SourceFile { kind, config });
                }
                Ok(_) => {}
                // A symbolic link to an ancestor adds no file.
                Err(error) if error.loop_ancestor().is_some() => {}
                Err(error) => {
                    if path.is_dir()
                        || classify_file(&path, config.copies(&path)) != SourceKind::Other
                    {
                        let cause = error.into_io_error().unwrap_or(io::ErrorKind::Other.into());
                        tree.errors.push((relative, cause.into()));
                    }
                }
            }
        }
        Ok(tree)
    }

    /// The files whose path equals `path` but for letter case and Unicode normalization.
    pub fn find_ignoring_case(&self, path: &Path) -> &[PathBuf] {
        self.files_by_folded_path.get(&fold_case(&to_slash(path))).map_or(&[], Vec::as_slice)
    }

    /// Whether an `exclude` pattern matches `path` or one of its ancestors.
    pub fn is_excluded(&self, path: &Path) -> bool {
        path.ancestors().any(|ancestor| self.excluded.contains(ancestor))
    }

    fn insert_file(&mut self, path: PathBuf, file: SourceFile) {
        self.files_by_folded_path
            .entry(fold_case(&to_slash(&path)))
            .or_default()
            .push(path.clone());
        self.files.insert(path, file);
    }
}

fn classify_file(path: &Path, is_copied: bool) -> SourceKind {
    if has_model_extension(path) {
        SourceKind::Model
    } else if is_copied {
        SourceKind::Copied
    } else if has_image_extension(path) {
        SourceKind::Image
    } else if has_extension(path, "hdr") || has_extension(path, "exr") {
        SourceKind::Unsupported { reason: "textures hold no HDR" }
    } else {
        SourceKind::Other
    }
}
