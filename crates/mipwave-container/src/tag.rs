//! Tagged metadata, which version 2 of the container adds.

use crate::{Error, FileKind, Reader, put_varint};

/// Identifies a [`Tag`]. An odd ID is required: a reader that does not know it must refuse the
/// file. An even ID is optional, and such a reader ignores it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TagId(pub u32);

impl TagId {
    /// In a texture, with an empty value: the GPU format must hold R, G and B.
    pub const SAMPLES_RGB: Self = Self(1);
    /// In a texture, as one byte: no value of mip 0 differs from the source by more than this.
    pub const MAX_ERROR: Self = Self(2);
    /// In a heightmap: the sea level, which decodes exactly.
    pub const SEA_LEVEL: Self = Self(3);
    /// In a texture, with an empty value: some level has flags that version 1 lacks.
    pub const LEVEL_FLAGS: Self = Self(5);

    /// Whether this release can decode a `kind` of file that has the tag.
    fn is_supported(self, kind: FileKind) -> bool {
        let required_ids: &[Self] = match kind {
            FileKind::Texture => &[Self::SAMPLES_RGB, Self::LEVEL_FLAGS],
            FileKind::Heightmap => &[Self::SEA_LEVEL],
        };
        self.0.is_multiple_of(2) || required_ids.contains(&self)
    }
}

/// One entry of a header's tagged metadata.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tag {
    /// What the value means.
    pub id: TagId,
    /// The value, whose encoding the codec defines.
    pub value: Vec<u8>,
}

/// Reads the tag list: a count, then each ID and value in ascending order of ID.
pub(crate) fn read_tags(reader: &mut Reader<'_>, kind: FileKind) -> Result<Vec<Tag>, Error> {
    const TRUNCATED: Error = Error::InvalidHeader("has a truncated tag list");
    let mut tags: Vec<Tag> = Vec::new();
    for _ in 0..reader.read_varint().ok_or(TRUNCATED)? {
        let id = TagId(reader.read_varint().ok_or(TRUNCATED)?);
        let value = reader.read_length_prefixed().ok_or(TRUNCATED)?.to_vec();
        if tags.last().is_some_and(|previous| previous.id >= id) {
            return Err(Error::InvalidHeader("has tag IDs that are not in ascending order"));
        }
        if !id.is_supported(kind) {
            return Err(Error::UnsupportedTag { id: id.0 });
        }
        tags.push(Tag { id, value });
    }
    Ok(tags)
}

/// Appends the tag list that [`read_tags`] reads. The caller limits the header's length.
pub(crate) fn write_tags(out: &mut Vec<u8>, tags: &[Tag]) -> Result<(), Error> {
    let mut sorted: Vec<&Tag> = tags.iter().collect();
    sorted.sort_by_key(|tag| tag.id);
    if sorted.array_windows().any(|[first, second]| first.id == second.id) {
        return Err(Error::LimitExceeded("two tags with the same ID"));
    }
    put_varint(out, sorted.len() as u32);
    for tag in sorted {
        put_varint(out, tag.id.0);
        put_varint(out, tag.value.len() as u32);
        out.extend_from_slice(&tag.value);
    }
    Ok(())
}
