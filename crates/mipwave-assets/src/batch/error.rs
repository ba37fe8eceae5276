//! The errors that only builds of directories and models have.

/// Why a build, or one file in it, failed. Every message is one line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum BuildError {
    #[error("it is a file, but the output of a directory or model must be a directory")]
    OutputIsFile,
    #[error("a model converts to several files, so its output must be a directory")]
    OutputHasFileExtension,
    #[error("it would share its output with {other}; rename or exclude one of them")]
    SharedOutput { other: String },
    #[error("it would replace a file in the source directory; choose another output directory")]
    OutputInSourceDirectory,
    #[error("the symbolic link {link} leads outside the output directory")]
    SymlinkOutsideOutputDirectory { link: String },
    #[error("the build journal is not a regular file; delete it")]
    JournalNotRegularFile,
    #[error("it was modified after the build wrote it")]
    OutputModified,
    #[error("it exists, and no earlier build wrote it")]
    OutputNotInManifest,
    #[error("it is the output of {other}, which is in another source directory")]
    OutputOfOtherSource { other: String },

    #[error("cannot read the glTF data: {0}")]
    InvalidJson(serde_json::Error),
    #[error("not a glTF 2 model")]
    NotGltf2,
    #[error("not a GLB file: it does not start with `glTF`")]
    NotGlb,
    #[error("it is GLB version {version}, and only version 2 is supported")]
    UnsupportedGlbVersion { version: u32 },
    #[error("truncated GLB file: its {part} ends at byte {end}, but it has {file_len} bytes")]
    TruncatedGlb { part: &'static str, end: u64, file_len: u64 },
    #[error("invalid GLB file: its first chunk is not JSON")]
    MissingJsonChunk,
    #[error("the converted model would take {len} bytes, but a GLB file holds less than 4 GiB")]
    GlbTooLarge { len: usize },
    #[error("an image is stored in {pointer}, which is missing or has no data")]
    MissingData { pointer: String },
    #[error("{pointer} ends at byte {end}, but its data has {data_len} bytes")]
    OutOfBounds { pointer: String, end: u64, data_len: u64 },
    #[error("{pointer} has an invalid data URI: {reason}")]
    InvalidDataUri { pointer: String, reason: String },
    #[error("{pointer} must be a non-negative integer, not {value}")]
    InvalidIndex { pointer: String, value: String },
    #[error("it refers to `{uri}`, which is outside the source directory")]
    UriOutsideSourceDirectory { uri: String },
    #[error("it refers to `{uri}`, which is missing")]
    UriNotFound { uri: String },
    #[error("it refers to `{uri}`, which matches several files that differ only in letter case")]
    UriAmbiguous { uri: String },
    #[error("it refers to `{path}`, which mipwave.toml excludes")]
    UriExcluded { path: String },
    #[error("it refers to `{path}`, which is hidden: a name in that path starts with a dot")]
    UriHidden { path: String },
    #[error("it refers to `{path}`, which could not be built")]
    DependencyFailed { path: String },
}

impl BuildError {
    /// Whether [`Overwrite::AnyFile`](mipwave::io::Overwrite::AnyFile) would replace the output
    /// that this error protects.
    pub fn is_overwrite_conflict(&self) -> bool {
        matches!(
            self,
            Self::OutputModified | Self::OutputNotInManifest | Self::OutputOfOtherSource { .. }
        )
    }
}
