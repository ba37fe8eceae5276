//! Decides what a build does with each source file.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::error::BuildError;
use super::gltf::{ConvertedModel, ImageUse, Model, ModelImage};
use super::job::{Job, JobKind};
use super::scan::{SourceKind, SourceTree};
use super::texture::PlannedTexture;
use super::variants::ImageVariants;
use crate::files::{fold_case, to_slash};
use crate::{Error, FileError, Options};

/// All paths are relative to the source directory.
#[derive(Default)]
pub struct BuildPlan {
    /// Sorted by source. No two have the same output.
    pub jobs: Vec<Job>,
    /// The assets that builds do not convert, each with the reason.
    pub unsupported: Vec<(PathBuf, &'static str)>,
    /// The sources that fail before any job runs.
    pub errors: Vec<(PathBuf, Error)>,
}

/// Lists the textures that a build of `source_directory` writes, sorted by source. An image that
/// models use in several ways has a texture for each, of which the first has the image's own name.
///
/// # Errors
///
/// Fails if the directory cannot be read, or a `mipwave.toml` is invalid.
pub fn plan_textures(source_directory: impl AsRef<Path>) -> Result<Vec<PlannedTexture>, FileError> {
    let tree = SourceTree::scan(source_directory.as_ref(), None, None)?;
    let jobs = BuildPlan::from_tree(&tree, &Options::default()).jobs;
    let textures = jobs.into_iter().filter_map(|job| match job.kind {
        JobKind::Encode(texture) => Some(*texture),
        _ => None,
    });
    Ok(textures.collect())
}

impl BuildPlan {
    /// Plans a build in which `options` override those from `mipwave.toml` and the models.
    pub fn new(tree: &mut SourceTree, options: &Options) -> Self {
        let mut plan = Self::from_tree(tree, options);
        plan.errors.append(&mut tree.errors);
        plan.reject_shared_outputs();
        plan
    }

    fn from_tree(tree: &SourceTree, options: &Options) -> Self {
        let mut plan = Self::default();
        let models = plan.read_models(tree);
        let variants = collect_variants(tree, &models);
        let model_resources: BTreeSet<_> =
            models.iter().flat_map(|model| &model.resources).collect();
        let mut textures: Vec<_> =
            variants.values().flat_map(ImageVariants::plan_textures).collect();

        for (path, file) in &tree.files {
            let is_copied = file.kind == SourceKind::Copied
                || file.kind != SourceKind::Model && model_resources.contains(path);
            if file.kind == SourceKind::Image && !is_copied && !variants.contains_key(path) {
                let config_options = file.config.resolve_options(&tree.root.join(path));
                textures.push(PlannedTexture::new(path, config_options));
            }
            if is_copied {
                plan.jobs.push(Job {
                    source: path.clone(),
                    output: path.clone(),
                    kind: JobKind::Copy,
                });
            } else if let SourceKind::Unsupported { reason } = file.kind {
                plan.unsupported.push((path.clone(), reason));
            }
        }
        for mut texture in textures {
            texture.options = options.over(texture.options);
            plan.jobs.push(Job {
                source: texture.source_file().to_owned(),
                output: texture.output.clone(),
                kind: JobKind::Encode(texture.into()),
            });
        }
        for model in models {
            plan.add_model(model, &variants);
        }
        plan.jobs.sort_by(|a, b| a.source.cmp(&b.source));
        plan
    }

    fn add_model(&mut self, model: Model, variants: &BTreeMap<PathBuf, ImageVariants>) {
        let path = model.path.clone();
        for (output, parts) in model.buffer_files.clone() {
            self.jobs.push(Job { source: path.clone(), output, kind: JobKind::WriteBuffer(parts) });
        }
        let converted = ConvertedModel::new(model, |image, image_use| {
            variants[&image.source].find_output(image_use)
        });
        let kind = JobKind::WriteModel(converted.into());
        self.jobs.push(Job { source: path.clone(), output: path, kind });
    }

    fn read_models(&mut self, tree: &SourceTree) -> Vec<Model> {
        let mut models = Vec::new();
        for (path, _) in tree.files.iter().filter(|(_, file)| file.kind == SourceKind::Model) {
            match Model::read(tree, path) {
                Ok(model) => models.push(model),
                Err(error) => self.errors.push((path.clone(), error)),
            }
        }
        models
    }

    /// Fails every job whose output collides with another's on a case-insensitive file system.
    fn reject_shared_outputs(&mut self) {
        let to_key = |job: &Job| fold_case(&to_slash(&job.output));
        let mut sources_by_output: HashMap<String, Vec<PathBuf>> = HashMap::new();
        for job in &self.jobs {
            sources_by_output.entry(to_key(job)).or_default().push(job.source.clone());
        }
        self.jobs.retain(|job| {
            let other =
                sources_by_output[&to_key(job)].iter().find(|&source| *source != job.source);
            if let Some(other) = other {
                let error = BuildError::SharedOutput { other: to_slash(other) };
                self.errors.push((job.source.clone(), error.into()));
            }
            other.is_none()
        });
    }
}

fn collect_variants(tree: &SourceTree, models: &[Model]) -> BTreeMap<PathBuf, ImageVariants> {
    let mut uses_by_image: HashMap<&Path, (&ModelImage, Vec<ImageUse>)> = HashMap::new();
    for (image, image_use) in models.iter().flat_map(Model::image_uses) {
        uses_by_image.entry(&image.source).or_insert((image, Vec::new())).1.push(image_use);
    }
    let variants = uses_by_image.into_values().map(|(image, uses)| {
        let mut base = PlannedTexture::for_model_image(image);
        let config = &tree.files[base.source_file()].config;
        base.options = config.resolve_options(&tree.root.join(&image.source));
        (image.source.clone(), ImageVariants::new(&tree.root, base, uses))
    });
    variants.collect()
}
