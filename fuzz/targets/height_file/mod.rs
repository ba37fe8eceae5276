//! Passes bytes to the height readers, which take only paths.

use std::sync::LazyLock;

use mipwave_io::{HeightOptions, read_heights};
use tempfile::TempDir;

/// The signatures of PNG, TIFF, EXR, BMP, JPEG and WebP files, which other crates parse.
const SIGNATURES: [&[u8]; 7] = [b"\x89PNG", b"II", b"MM", b"v/1", b"BM", b"\xff\xd8", b"RIFF"];

/// The bits of each height, or `None` for a file that is refused. Checks every reader's invariants.
pub fn read(name: &str, file: &[u8], options: &HeightOptions) -> Option<Vec<u32>> {
    static DIRECTORY: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());
    let is_tga = matches!(file, [_, 0 | 1, 1..=3 | 9..=11, ..]);
    if is_tga || SIGNATURES.iter().any(|signature| file.starts_with(signature)) {
        return None;
    }
    let path = DIRECTORY.path().join(name);
    std::fs::write(&path, file).unwrap();
    let result = read_heights(&path, options);
    std::fs::remove_file(&path).unwrap();

    let heights = result.inspect_err(|error| assert!(!error.to_string().contains('\n'))).ok()?;
    assert_eq!(heights.samples.len() as u64, heights.extent.area());
    assert!(!heights.samples.iter().any(|height| height.is_infinite()));
    Some(heights.samples.iter().map(|height| height.to_bits()).collect())
}
