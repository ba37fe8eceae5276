//! The result of a build, as text and as JSON.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::job::{Job, JobKind};
use super::orphans::CleanupResult;
use super::plan::BuildPlan;
use super::scheduler::JobOutcome;
use crate::files::to_slash;
use crate::{FileError, Summary};

/// The result of a [`Build`](crate::Build).
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct BuildReport {
    /// Every asset, sorted by source. A source with several outputs has an item for each.
    pub files: Vec<FileReport>,
    /// The remaining outputs that no source produces, relative to the output directory.
    pub orphans: Vec<String>,
    /// The outputs that this build removed, relative to the output directory.
    pub removed: Vec<String>,
}

/// The result for one asset.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FileReport {
    /// The asset's path, relative to the source directory.
    pub source: String,
    /// The output's path, relative to the output directory.
    pub output: Option<String>,
    /// What the build did with the asset.
    pub status: Status,
    /// The length of the output, if it is now up to date.
    pub bytes: Option<u64>,
    /// For a failed asset: the message of [`cause`](Self::cause).
    pub error: Option<String>,
    /// For a failed asset: the offending path and the reason.
    #[serde(skip)]
    pub cause: Option<Arc<FileError>>,
    /// What was left unconverted.
    pub note: Option<String>,
    /// For an image that was encoded in this run: its settings, size and quality.
    pub texture: Option<Summary>,
}

/// What a build did with an asset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// The image was encoded as a texture.
    Encoded,
    /// The model or its buffer was rewritten, or the file was copied.
    Mirrored,
    /// The output is intact and up to date.
    Skipped,
    /// The asset is in a format that builds do not convert, such as `.exr`.
    NotConverted,
    /// See [`FileReport::error`].
    Failed,
    /// The build was cancelled before the asset was started.
    Cancelled,
}

impl FileReport {
    fn new(source: &Path, status: Status) -> Self {
        let source = to_slash(source);
        Self {
            source,
            output: None,
            status,
            bytes: None,
            error: None,
            cause: None,
            note: None,
            texture: None,
        }
    }

    fn from_error(source: &Path, error: FileError) -> Self {
        Self {
            error: Some(error.to_string()),
            cause: Some(error.into()),
            ..Self::new(source, Status::Failed)
        }
    }

    fn from_outcome(job: &Job, outcome: JobOutcome) -> Self {
        let source = &job.source;
        let mut report = match outcome {
            JobOutcome::Written(output) => {
                let status =
                    if output.summary.is_some() { Status::Encoded } else { Status::Mirrored };
                Self {
                    bytes: Some(output.len),
                    texture: output.summary,
                    ..Self::new(source, status)
                }
            }
            JobOutcome::UpToDate { output_len } => {
                Self { bytes: Some(output_len), ..Self::new(source, Status::Skipped) }
            }
            JobOutcome::Failed(error) => Self::from_error(source, error),
            JobOutcome::Cancelled => Self::new(source, Status::Cancelled),
        };
        report.output = Some(to_slash(&job.output));
        if let JobKind::WriteModel(model) = &job.kind
            && let count @ 1.. = model.unconverted_image_count
        {
            report.note = Some(format!(
                "{count} of its images not converted: remote, in another format or in no material"
            ));
        }
        report
    }
}

impl BuildReport {
    pub(super) fn new(
        source_directory: &Path,
        plan: BuildPlan,
        mut outcomes: HashMap<PathBuf, JobOutcome>,
        cleanup: &CleanupResult,
    ) -> Self {
        let mut files = Vec::new();
        for job in &plan.jobs {
            let outcome = outcomes.remove(&job.output).unwrap_or(JobOutcome::Cancelled);
            files.push(FileReport::from_outcome(job, outcome));
        }
        for (source, reason) in plan.unsupported {
            let note = Some(format!("not converted; {reason}"));
            files.push(FileReport { note, ..FileReport::new(&source, Status::NotConverted) });
        }
        for (source, cause) in plan.errors {
            files.push(FileReport::from_error(
                &source,
                FileError { path: source_directory.join(&source), cause },
            ));
        }
        files.sort_by(|a, b| Path::new(&a.source).cmp(Path::new(&b.source)));
        let [orphans, removed] = [&cleanup.orphans, &cleanup.removed]
            .map(|paths| paths.iter().map(|path| to_slash(path)).collect());
        Self { files, orphans, removed }
    }

    /// The files that have `status`.
    pub fn with_status(&self, status: Status) -> impl Iterator<Item = &FileReport> {
        self.files.iter().filter(move |file| file.status == status)
    }

    /// The one-line error message of each file that failed.
    pub fn errors(&self) -> impl Iterator<Item = &str> {
        self.files.iter().filter_map(|file| file.error.as_deref())
    }
}

/// A line for each texture, note, removed output and orphan, then the totals. Errors are only counted.
impl fmt::Display for BuildReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sanitize = |path: &str| path.replace(char::is_control, "\u{fffd}");
        for same_source in self.files.chunk_by(|a, b| a.source == b.source) {
            for file in same_source {
                let label = match &file.output {
                    Some(output) if same_source.len() > 1 => {
                        sanitize(&format!("{} -> {output}", file.source))
                    }
                    _ => sanitize(&file.source),
                };
                if let Some(texture) = &file.texture {
                    writeln!(f, "{label}: {texture}")?;
                }
                if let Some(note) = &file.note {
                    writeln!(f, "{label}: {note}")?;
                }
            }
        }
        for output in &self.removed {
            writeln!(f, "{}: removed", sanitize(output))?;
        }
        for orphan in &self.orphans {
            writeln!(f, "{}: orphaned output, which no source produces", sanitize(orphan))?;
        }
        write!(f, "{} encoded", self.with_status(Status::Encoded).count())?;
        for (status, description) in [
            (Status::Mirrored, "mirrored"),
            (Status::Skipped, "skipped as up to date"),
            (Status::NotConverted, "not converted"),
            (Status::Failed, "failed"),
            (Status::Cancelled, "cancelled"),
        ] {
            match self.with_status(status).count() {
                0 => {}
                count => write!(f, ", {count} {description}")?,
            }
        }
        write!(f, "; {} bytes in all", self.files.iter().filter_map(|file| file.bytes).sum::<u64>())
    }
}
