//! The two file types and their signatures.

use std::fmt;

/// What a mipwave file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FileKind {
    /// A `.mwt` file.
    Texture,
    /// A `.mwh` file.
    Heightmap,
}

impl FileKind {
    pub(crate) const ALL: [Self; 2] = [Self::Texture, Self::Heightmap];

    /// The kind of a file that starts with `bytes`, judged by its first four alone.
    pub fn sniff(bytes: &[u8]) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| bytes.starts_with(&kind.signature()))
    }

    /// The newest format version of this file type that this release reads.
    pub const fn latest_version(self) -> u8 {
        match self {
            Self::Texture => 2,
            Self::Heightmap => 2,
        }
    }

    pub(crate) const fn signature(self) -> [u8; 4] {
        match self {
            Self::Texture => *b"\x89MWT",
            Self::Heightmap => *b"\x89MWH",
        }
    }
}

impl fmt::Display for FileKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Texture => "texture",
            Self::Heightmap => "heightmap",
        })
    }
}
