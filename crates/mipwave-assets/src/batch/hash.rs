//! The content hashes that decide whether an output is up to date.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;
use std::sync::LazyLock;

use mipwave::Extent;
use mipwave::texture::{Channels, Encoder, ExecutionOptions, Image, Settings};
use serde::Serialize;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

/// The hash and length of a file's content.
#[derive(Clone, Copy)]
pub struct FileDigest {
    pub hash: u64,
    pub len: u64,
}

pub fn hash_file(path: &Path) -> io::Result<FileDigest> {
    let mut hasher = Xxh3Default::new();
    let len = io::copy(&mut BufReader::with_capacity(1 << 16, File::open(path)?), &mut hasher)?;
    Ok(FileDigest { hash: hasher.digest(), len })
}

pub fn hash_bytes(bytes: &[u8]) -> u64 {
    xxh3_64(bytes)
}

/// Hashes everything that determines a texture: the encoder, the source file and its `settings`.
pub fn hash_texture_inputs(source_hash: u64, settings: impl Serialize) -> u64 {
    let inputs = (env!("CARGO_PKG_VERSION"), *ENCODER_HASH, source_hash, settings);
    hash_bytes(&serde_json::to_vec(&inputs).expect("settings serialize to JSON"))
}

/// The hash of an encoded sample image. It identifies the encoder, which can be upgraded without
/// a change in this crate's version.
static ENCODER_HASH: LazyLock<u64> = LazyLock::new(|| {
    let texels: Vec<u8> = (0..32 * 32 * 4_u32).map(|i| (i * i / 97) as u8).collect();
    let sample = Image::new(Extent::new(32, 32), Channels::Rgba, texels);
    // A rayon worker that blocked here could steal a job that needs this value, and deadlock.
    let encoder =
        Encoder::new(Settings::default()).with_execution(ExecutionOptions::single_threaded());
    let encoded = sample.map_err(Into::into).and_then(|sample| encoder.encode(&sample));
    hash_bytes(&encoded.expect("the sample is a valid image").bytes)
});
