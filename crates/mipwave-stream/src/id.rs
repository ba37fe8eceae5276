//! The handles of a cache's resources.

use std::fmt;

use slotmap::{Key, KeyData};

slotmap::new_key_type! {
    /// Identifies a resource in a scheduler.
    pub struct ResourceKey;
}

/// Identifies a texture in the [`Cache`](crate::Cache) that added it. It is not reused after removal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextureId(u64);

impl TextureId {
    /// The id as a nonzero integer, for other languages.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// The inverse of [`to_bits`](Self::to_bits). The cache rejects the id of any other integer.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    pub(crate) fn from_key(key: ResourceKey) -> Self {
        Self(key.data().as_ffi())
    }

    #[inline]
    pub(crate) fn to_key(self) -> ResourceKey {
        // `from_ffi` normalizes its argument, so an invalid integer could alias a valid key.
        let data = KeyData::from_ffi(self.0);
        if data.as_ffi() == self.0 { data.into() } else { ResourceKey::null() }
    }
}

/// Writes the slot's index, and its version unless this is the slot's first texture.
impl fmt::Display for TextureId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let index = self.0 as u32;
        match self.0 >> 32 {
            1 => write!(f, "texture {index}"),
            version => write!(f, "texture {index}v{version}"),
        }
    }
}
