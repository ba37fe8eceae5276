//! One output of a build: how to check that it is up to date, and how to write it.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

use mipwave::io::Output;

use super::gltf::{Blob, ConvertedModel, Dependency, concatenate};
use super::hash::{FileDigest, hash_bytes, hash_file, hash_texture_inputs};
use super::output_directory::OutputDirectory;
use super::texture::PlannedTexture;
use crate::error::{At, IoError};
use crate::files::to_slash;
use crate::{FileError, Summary};

/// The encoder's working memory, including the decoded source.
const BYTES_PER_TEXEL: u64 = 36;

pub struct Job {
    /// Relative to the source directory.
    pub source: PathBuf,
    /// Relative to the output directory.
    pub output: PathBuf,
    pub kind: JobKind,
}

pub enum JobKind {
    Encode(Box<PlannedTexture>),
    WriteModel(Box<ConvertedModel>),
    /// Writes the parts of a model's buffer file that remain without its images.
    WriteBuffer(Vec<Blob>),
    Copy,
}

pub enum Freshness {
    UpToDate { output_len: u64 },
    Stale { input_hash: u64, memory_bytes: u64 },
}

/// An output that a job has written.
pub struct BuildOutput {
    pub len: u64,
    /// For a texture.
    pub summary: Option<Summary>,
}

impl Job {
    /// The outputs that must be up to date before this one is written.
    pub fn dependencies(&self) -> &[Dependency] {
        match &self.kind {
            JobKind::WriteModel(model) => &model.dependencies,
            JobKind::Encode(_) | JobKind::WriteBuffer(_) | JobKind::Copy => &[],
        }
    }

    /// Compares content hashes, so that a checkout which changes only timestamps rebuilds nothing.
    pub fn check_freshness(&self, directory: &OutputDirectory) -> Result<Freshness, FileError> {
        let source_path = directory.source_directory.join(&self.source);
        let output_path = directory.path.join(&self.output);
        let input_hash = match &self.kind {
            JobKind::Encode(texture) => {
                let source_hash = texture.hash_source(&directory.source_directory)?;
                hash_texture_inputs(source_hash, texture.settings())
            }
            JobKind::WriteModel(model) => {
                hash_bytes(&model.serialize(&directory.path).at(&source_path)?)
            }
            JobKind::WriteBuffer(parts) => hash_bytes(&concatenate(parts).at(&source_path)?),
            JobKind::Copy => hash_file(&source_path).at(&source_path)?.hash,
        };
        let expected_hash = match self.kind {
            JobKind::Encode(_) => {
                let entry = directory.manifest.get(&self.output);
                entry
                    .filter(|entry| entry.input_hash == Some(input_hash))
                    .map(|entry| entry.output_hash)
            }
            JobKind::WriteModel(_) | JobKind::WriteBuffer(_) | JobKind::Copy => Some(input_hash),
        };
        if let Some(expected_hash) = expected_hash
            && output_path.is_file()
            && let Ok(digest) = hash_file(&output_path)
            && digest.hash == expected_hash
        {
            // Recording a file makes it this build's to replace and remove.
            if !directory.is_source_file(&self.source, &self.output)
                && directory.find_other_source(&self.output).is_none()
            {
                self.record_output(directory, input_hash, digest)?;
            }
            return Ok(Freshness::UpToDate { output_len: digest.len });
        }
        let texel_count = match &self.kind {
            JobKind::Encode(texture) => texture.count_texels(&directory.source_directory)?,
            JobKind::WriteModel(_) | JobKind::WriteBuffer(_) | JobKind::Copy => 0,
        };
        Ok(Freshness::Stale {
            input_hash,
            memory_bytes: texel_count.saturating_mul(BYTES_PER_TEXEL),
        })
    }

    /// Writes the output and records it in the manifest.
    pub fn run(
        &self,
        directory: &OutputDirectory,
        input_hash: u64,
    ) -> Result<BuildOutput, FileError> {
        let source_path = directory.source_directory.join(&self.source);
        let output_path = directory.path.join(&self.output);
        let overwrite = directory.authorize_write(&self.source, &self.output).at(&output_path)?;
        output_path.parent().map_or(Ok(()), fs::create_dir_all).at(&output_path)?;
        let output =
            Output::new(&output_path, overwrite, &[&source_path]).map_err(IoError::widen)?;

        let (written, summary) = match &self.kind {
            JobKind::Encode(texture) => {
                let source = texture.read_source(&directory.source_directory)?;
                let (bytes, summary) = source.encode(&texture.options)?;
                (output.write_bytes(&bytes), Some(summary))
            }
            JobKind::WriteModel(model) => {
                (output.write_bytes(&model.serialize(&directory.path).at(&source_path)?), None)
            }
            JobKind::WriteBuffer(parts) => {
                (output.write_bytes(&concatenate(parts).at(&source_path)?), None)
            }
            JobKind::Copy => {
                let mut source = File::open(&source_path).at(&source_path)?;
                (output.write(|file| Ok(io::copy(&mut source, file).map(drop)?)), None)
            }
        };
        written.map_err(IoError::widen)?;
        let digest = hash_file(&output_path).at(&output_path)?;
        self.record_output(directory, input_hash, digest)?;
        Ok(BuildOutput { len: digest.len, summary })
    }

    fn record_output(
        &self,
        directory: &OutputDirectory,
        input_hash: u64,
        digest: FileDigest,
    ) -> Result<(), FileError> {
        let mut entry = directory.create_entry(&self.source, input_hash, digest.hash);
        entry
            .dependencies
            .extend(self.dependencies().iter().map(|dependency| to_slash(&dependency.output)));
        directory.manifest.insert(&self.output, entry)
    }
}
