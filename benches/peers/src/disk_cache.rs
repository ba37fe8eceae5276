//! Keeps slow, deterministic results between runs, in `peer-cache` beside the suite's executable.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::{env, fs};

use anyhow::Result;
use mipwave_types::Image;
use tempfile::NamedTempFile;

/// Returns the cached result for `operation` on `images`, or computes and stores it.
///
/// `operation` must name everything else that the result depends on: library, version and settings.
pub fn get_or_compute(
    operation: &str,
    images: &[&Image],
    compute: impl FnOnce() -> Result<Vec<u8>>,
) -> Result<Vec<u8>> {
    let mut hasher = DefaultHasher::new();
    operation.hash(&mut hasher);
    for image in images {
        (image.extent(), image.texels()).hash(&mut hasher);
    }
    let directory = env::current_exe()?.with_file_name("peer-cache");
    let path = directory.join(format!("{:016x}", hasher.finish()));
    if !path.exists() {
        let result = compute()?;
        fs::create_dir_all(&directory)?;
        let mut file = NamedTempFile::new_in(&directory)?;
        file.write_all(&result)?;
        file.persist(&path)?;
    }
    Ok(fs::read(path)?)
}
