//! The source files that a build of a single model reads.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::gltf::{has_model_extension, list_referenced_paths};
use crate::Error;
use crate::files::{fold_case, to_slash};

/// A model, and every file that it needs. All paths are relative to the model's directory.
pub struct Selection {
    pub model: PathBuf,
    /// The case-folded paths of the files, and of the directories that lead to them.
    folded_paths: HashSet<String>,
}

impl Selection {
    /// `built_image_uses` has an image and a model for each use in earlier builds. A model that
    /// shares an image with the selection joins it, as their uses together decide its textures.
    pub fn new(
        root: &Path,
        model: &Path,
        built_image_uses: Vec<(PathBuf, PathBuf)>,
    ) -> Result<Self, Error> {
        let mut models_by_image: HashMap<String, Vec<PathBuf>> = HashMap::new();
        for (image, model) in built_image_uses {
            models_by_image.entry(fold_path(&image)).or_default().push(model);
        }
        let mut folded_paths = HashSet::from([fold_path(model)]);
        let mut pending = list_referenced_paths(root, model)?;
        while let Some(path) = pending.pop() {
            let folded_path = fold_path(&path);
            if folded_paths.contains(&folded_path) {
                continue;
            }
            folded_paths.extend(path.ancestors().map(fold_path));
            pending.extend(models_by_image.remove(&folded_path).unwrap_or_default());
            if has_model_extension(&path) && root.join(&path).is_file() {
                // The build reads this model again, and reports any error then.
                pending.extend(list_referenced_paths(root, &path).unwrap_or_default());
            }
        }
        Ok(Self { model: model.to_owned(), folded_paths })
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.folded_paths.contains(&fold_path(path))
    }
}

fn fold_path(path: &Path) -> String {
    fold_case(&to_slash(path))
}
