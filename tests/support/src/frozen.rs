//! The files of `fixtures/v1`, which every release must decode to the same bytes.

use std::fs;
use std::path::Path;

use sha2::{Digest, Sha256};

const LIST: &str = "DECODED.sha256";

pub struct Frozen {
    pub name: String,
    pub bytes: Vec<u8>,
    decoded_hash: String,
}

/// Every file of one directory. None may be missing from its list, or from the directory.
pub fn files(directory: &str) -> Vec<Frozen> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/v1").join(directory);
    let read = |line: &str| {
        let (hash, name) = line.split_once("  ").unwrap();
        let bytes = fs::read(directory.join(name)).unwrap();
        Frozen { name: name.into(), bytes, decoded_hash: hash.into() }
    };
    let files: Vec<_> =
        fs::read_to_string(directory.join(LIST)).unwrap().lines().map(read).collect();
    assert_eq!(files.len() + 1, fs::read_dir(&directory).unwrap().count(), "{LIST} lacks a file");
    files
}

impl Frozen {
    #[track_caller]
    pub fn assert_decodes_to(&self, mips: &[u8], decoder: &str) {
        let hash: String = Sha256::digest(mips).iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(hash, self.decoded_hash, "{} with {decoder}", self.name);
    }
}
