//! Repairs the container of a mutated file, so that fuzzing reaches the codecs behind its checksums.

use mipwave_container::{Extent, FileKind, Reader, Tag, TagId};

const CHECKSUM_LEN: usize = 4;
/// The first container version that has a tag list.
const TAGGED_VERSION: u8 = 2;

/// The valid container that is closest to `mutated`, with its lengths and checksums recomputed.
pub fn repaired(mutated: &[u8]) -> Option<Vec<u8>> {
    Contents::parse_leniently(mutated)?.to_file()
}

/// A file's contents, without its lengths and checksums.
#[derive(Debug, PartialEq, Eq)]
pub struct Contents<'a> {
    pub kind: FileKind,
    pub extent: Extent,
    pub metadata: &'a [u8],
    /// In ascending order of ID.
    pub tags: Vec<Tag>,
    /// The chunks of each level, from mip 0.
    pub levels: Vec<Vec<&'a [u8]>>,
}

impl<'a> Contents<'a> {
    /// Parses a file, ignoring its header length and every checksum.
    ///
    /// A chunk that runs past the end is truncated, and the last chunk takes any remaining bytes,
    /// so that mutations that insert or delete bytes still give a file.
    pub fn parse_leniently(file: &'a [u8]) -> Option<Self> {
        let mut reader = Reader::new(file);
        let kind = FileKind::sniff(reader.read_bytes(4)?)?;
        let [version, level_count] = reader.read_array()?;
        let mut read_u32 = || reader.read_array().map(u32::from_le_bytes);
        let _header_len = read_u32()?;
        let extent = Extent::new(read_u32()?, read_u32()?);
        let metadata = reader.read_length_prefixed()?;

        let mut tags = Vec::new();
        if version >= TAGGED_VERSION {
            for _ in 0..reader.read_varint()? {
                let id = TagId(reader.read_varint()?);
                tags.push(Tag { id, value: reader.read_length_prefixed()?.to_vec() });
            }
            tags.sort_by_key(|tag| tag.id);
        }

        let mut lengths = vec![Vec::new(); level_count.into()];
        for level in &mut lengths {
            for _ in 0..reader.read_varint()? {
                level.push(reader.read_varint()? as usize);
                reader.read_bytes(CHECKSUM_LEN)?;
            }
        }
        reader.read_bytes(CHECKSUM_LEN)?;
        *lengths.last_mut()?.last_mut()? = usize::MAX;

        let mut read_chunk = |&len: &usize| reader.read_bytes(len.min(reader.remaining().len()));
        let levels = lengths.iter().map(|level| level.iter().map(&mut read_chunk).collect());
        let mut levels = levels.collect::<Option<Vec<_>>>()?;
        levels.reverse();
        Some(Self { kind, extent, metadata, tags, levels })
    }

    /// Returns `None` if the contents exceed the container's limits.
    pub fn to_file(&self) -> Option<Vec<u8>> {
        let Self { kind, extent, metadata, tags, levels } = self;
        mipwave_container::write_with_tags(*kind, *extent, metadata, tags, levels).ok()
    }
}
