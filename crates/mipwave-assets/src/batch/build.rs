//! The public entry point of a build.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use mipwave::io::Overwrite;

use super::error::BuildError;
use super::gltf::has_model_extension;
use super::orphans::{Cleanup, remove_stale_temp_files};
use super::output_directory::OutputDirectory;
use super::plan::BuildPlan;
use super::report::BuildReport;
use super::scan::SourceTree;
use super::scheduler::{Progress, Scheduler};
use super::selection::Selection;
use super::texture::{TEXTURE_EXTENSION, has_texture_extension};
use crate::error::At;
use crate::{FileError, Options};

/// Converts a directory of images and glTF models, or one model, writing only the outputs that are out of date.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Build {
    /// The directory to read, or a `.glb` or `.gltf` file.
    pub source: PathBuf,
    /// The directory to write. It is created if needed, and may be the source directory or lie
    /// inside it.
    pub output: PathBuf,
    /// Options that override those from `mipwave.toml` and the models.
    pub options: Options,
    /// Which files may be replaced, besides the unmodified outputs of earlier builds.
    pub overwrite: Overwrite,
    /// Whether to remove the unmodified outputs of sources that no longer exist.
    pub prune: bool,
    /// The number of worker threads, or 0 for one a core.
    pub threads: usize,
    /// The memory limit for all the images being encoded at once. A larger image runs alone.
    pub memory_bytes: u64,
}

impl Build {
    /// The default of [`memory_bytes`](Self::memory_bytes).
    pub const DEFAULT_MEMORY_BYTES: u64 = 4 << 30;

    /// Creates a build from the directory or model `source` to the directory `output`, with default settings.
    pub fn new(source: impl Into<PathBuf>, output: impl Into<PathBuf>) -> Self {
        Self {
            source: source.into(),
            output: output.into(),
            options: Options::default(),
            overwrite: Overwrite::default(),
            prune: false,
            threads: 0,
            memory_bytes: Self::DEFAULT_MEMORY_BYTES,
        }
    }

    /// Runs the build, after waiting for any other build with the same output directory.
    ///
    /// # Errors
    ///
    /// Fails if an option or a `mipwave.toml` is invalid, or if `source` or `output` cannot be used.
    /// An asset that fails does not stop the build: see [`BuildReport::errors`].
    pub fn run(&self) -> Result<BuildReport, FileError> {
        self.run_with(|_| ControlFlow::Continue(()))
    }

    /// Like [`run`](Self::run), and calls `on_progress` before and after each file. Once that
    /// returns [`ControlFlow::Break`], the running files are finished and the rest are cancelled.
    ///
    /// # Errors
    ///
    /// As for [`run`](Self::run).
    pub fn run_with(
        &self,
        on_progress: impl Fn(Progress) -> ControlFlow<()> + Sync,
    ) -> Result<BuildReport, FileError> {
        let start_time = SystemTime::now();
        self.options.validate().at(&self.source)?;
        if self.output.is_file() {
            return Err(BuildError::OutputIsFile).at(&self.output);
        }
        let (root, model) = self.split_source();
        if model.is_some() {
            self.check_model_output(root)?;
        }
        let scan = |output_directory, built_image_uses| {
            let selection = model.map(|model| Selection::new(root, model, built_image_uses));
            SourceTree::scan(
                root,
                output_directory,
                selection.transpose().at(&self.source)?.as_ref(),
            )
        };
        if !self.output.exists() {
            // An invalid source or mipwave.toml must not create the output directory.
            scan(None, Vec::new())?;
        }
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(self.threads).build().at(&self.source)?;

        let directory = &OutputDirectory::open(&self.output, root, self.overwrite)?;
        remove_stale_temp_files(&self.output, start_time);
        // Plan under the lock, so that a build that waited does not write outdated models.
        let mut tree = scan(Some(&self.output), directory.list_image_uses())?;
        let plan = BuildPlan::new(&mut tree, &self.options);
        let scheduler = Scheduler {
            directory,
            pool: &pool,
            memory_bytes: self.memory_bytes,
            on_progress: &on_progress,
        };
        let outcomes = scheduler.run_jobs(plan.jobs.iter().collect());
        let expected = &list_expected_outputs(&plan, directory);
        let cleanup = Cleanup { directory, tree: &tree, expected, prune: self.prune }.run()?;
        directory.manifest.commit()?;
        Ok(BuildReport::new(root, plan, outcomes, &cleanup))
    }

    /// The source directory, and the file name if `source` is a model.
    fn split_source(&self) -> (&Path, Option<&Path>) {
        if !has_model_extension(&self.source) || self.source.is_dir() {
            return (&self.source, None);
        }
        let parent = self.source.parent().filter(|parent| !parent.is_empty());
        (parent.unwrap_or(Path::new(".")), self.source.file_name().map(Path::new))
    }

    fn check_model_output(&self, source_directory: &Path) -> Result<(), FileError> {
        let Ok(output) = self.output.canonicalize() else {
            if has_model_extension(&self.output) || has_texture_extension(&self.output) {
                return Err(BuildError::OutputHasFileExtension).at(&self.output);
            }
            return Ok(());
        };
        if source_directory.canonicalize().is_ok_and(|directory| directory == output) {
            return Err(BuildError::OutputInSourceDirectory).at(&self.source);
        }
        Ok(())
    }
}

/// The outputs that are not orphans. They include the last good output of a source that now fails.
fn list_expected_outputs(plan: &BuildPlan, directory: &OutputDirectory) -> HashSet<PathBuf> {
    let mut expected: HashSet<_> = plan.jobs.iter().map(|job| job.output.clone()).collect();
    for (source, _) in &plan.errors {
        expected.insert(source.clone());
        if mipwave::io::has_image_extension(source) {
            expected.insert(source.with_extension(TEXTURE_EXTENSION));
        }
    }
    let resolved: Vec<_> =
        expected.iter().filter_map(|output| directory.resolve_output(output)).collect();
    expected.extend(resolved);
    expected
}
