//! The images that the page may tune, with IDs that stay the same as files come and go.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mipwave_assets::{Config, Options, PlannedTexture, Source, plan_textures};

use super::protocol::{ImageEntry, ImageId};

pub struct Catalog {
    /// The directory that image paths are relative to, and in which a new `mipwave.toml` goes.
    root: PathBuf,
    /// The only image, if the command was given a file.
    single_image: Option<PathBuf>,
    /// Every image that a scan has found, indexed by ID. Records are never removed.
    records: Vec<Record>,
    ids: HashMap<PathBuf, ImageId>,
}

struct Record {
    input: ImageInput,
    revision: u64,
    is_listed: bool,
}

/// Everything that decides what `mipwave encode` writes for an image.
#[derive(Clone, PartialEq)]
pub struct ImageInput {
    pub file: ImageFile,
    saved_options: Options,
    /// The layer of options below `mipwave.toml`.
    model_options: Options,
}

/// One version of an image file, and how to read it.
#[derive(Clone, PartialEq)]
pub struct ImageFile {
    root: PathBuf,
    relative_path: PathBuf,
    pub fingerprint: u64,
    /// `None` outside a directory build.
    plan: Option<PlannedTexture>,
}

impl Catalog {
    /// Scans `input`, an image or a directory, and fails unless there is an image to tune.
    pub fn open(input: &Path) -> Result<Self> {
        let (root, single_image) = if input.is_dir() {
            (input.to_owned(), None)
        } else {
            Source::read(input)?;
            (input.with_file_name("."), input.file_name().map(PathBuf::from))
        };
        let mut catalog = Self { root, single_image, records: Vec::new(), ids: HashMap::new() };
        let is_empty = catalog.rescan()?.is_empty();
        ensure!(!is_empty, "{}: the directory has no images to encode", input.display());
        Ok(catalog)
    }

    /// Reads the file list, the models and `mipwave.toml` again, and returns the current images.
    pub fn rescan(&mut self) -> Result<Vec<ImageEntry>> {
        let inputs = self.scan()?;
        for record in &mut self.records {
            record.is_listed = false;
        }
        Ok(inputs.into_iter().map(|input| self.update_record(input)).collect())
    }

    /// Returns an image of the last scan, with its file's current fingerprint, and its revision.
    pub fn get(&self, id: ImageId) -> Result<(ImageInput, u64)> {
        let record = self.records.get(id).with_context(|| format!("no image has the ID {id}"))?;
        let mut input = record.input.clone();
        let path = input.file.path();
        ensure!(record.is_listed, "{}: the image has been deleted or excluded", path.display());
        input.file.fingerprint = input.file.compute_fingerprint();
        Ok((input, record.revision))
    }

    fn scan(&self) -> Result<Vec<ImageInput>> {
        match &self.single_image {
            Some(name) if !self.root.join(name).exists() => Ok(Vec::new()),
            Some(name) => Ok(vec![ImageInput {
                file: ImageFile::new(&self.root, name.clone(), None),
                saved_options: Config::load_options(self.root.join(name))?,
                model_options: Options::default(),
            }]),
            None => {
                let mut textures = plan_textures(&self.root)?;
                // An image with several uses has an output for each; the first is the main one.
                textures.dedup_by(|texture, previous| texture.source == previous.source);
                let to_input = |texture: PlannedTexture| ImageInput {
                    saved_options: texture.options,
                    model_options: texture.model_options,
                    file: ImageFile::new(&self.root, texture.source.clone(), Some(texture)),
                };
                Ok(textures.into_iter().map(to_input).collect())
            }
        }
    }

    fn update_record(&mut self, input: ImageInput) -> ImageEntry {
        let relative_path = &input.file.relative_path;
        let name = relative_path.display().to_string();
        let id = *self.ids.entry(relative_path.clone()).or_insert_with(|| {
            self.records.push(Record { input: input.clone(), revision: 0, is_listed: true });
            self.records.len() - 1
        });
        let record = &mut self.records[id];
        let revision = record.revision + u64::from(record.input != input);
        *record = Record { input, revision, is_listed: true };
        ImageEntry { id, name, revision }
    }
}

impl ImageInput {
    /// The options that `mipwave encode` would use once `changes` were saved.
    pub fn resolve_options(&self, changes: &Options) -> Result<Options> {
        Ok(Config::options_with_changes(&self.file.path(), changes)?.over(self.model_options))
    }

    /// Saves `changes` to `mipwave.toml`, and returns that file's path.
    pub fn save_changes(&self, changes: &Options) -> Result<PathBuf> {
        Ok(Config::save(&self.file.path(), changes, &self.file.root)?)
    }
}

impl ImageFile {
    fn new(root: &Path, relative_path: PathBuf, plan: Option<PlannedTexture>) -> Self {
        let file = Self { root: root.to_owned(), relative_path, fingerprint: 0, plan };
        Self { fingerprint: file.compute_fingerprint(), ..file }
    }

    /// Of the model, for an image that is embedded in one.
    fn compute_fingerprint(&self) -> u64 {
        let path =
            self.plan.as_ref().map_or(self.relative_path.as_path(), PlannedTexture::source_file);
        compute_fingerprint(&self.root.join(path))
    }

    /// Reads the image as `mipwave encode` does.
    pub fn read(&self) -> Result<Source> {
        Ok(match &self.plan {
            Some(plan) => plan.read_source(&self.root)?,
            None => Source::read(&self.path())?,
        })
    }

    fn path(&self) -> PathBuf {
        self.root.join(&self.relative_path)
    }
}

/// Hashes the metadata that changes when the file at `path` is rewritten or removed.
fn compute_fingerprint(path: &Path) -> u64 {
    let mut hasher = DefaultHasher::new();
    if let Ok(metadata) = path.metadata() {
        (metadata.len(), metadata.modified().ok()).hash(&mut hasher);
        // Tools that preserve the modification time cannot preserve the status change time.
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            (metadata.ctime(), metadata.ctime_nsec()).hash(&mut hasher);
        }
    }
    hasher.finish()
}
