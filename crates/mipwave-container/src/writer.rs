//! Assembly of a file from its chunks.

use crate::checksum::crc32;
use crate::header::{CHECKSUM_LEN, FIXED_LEN, MAX_HEADER_LEN, MAX_LEVELS, TAGGED_VERSION};
use crate::tag::write_tags;
use crate::{Chunk, Error, Extent, FileKind, Limits, Tag, put_varint};

/// Builds a version 1 file. `levels[n]` lists the chunks of mip `n`; they are stored from coarse
/// to fine.
///
/// # Errors
/// If `extent`, the level count, a chunk or the header exceeds the format's limits.
pub fn write<C: AsRef<[u8]>>(
    kind: FileKind,
    extent: Extent,
    metadata: &[u8],
    levels: &[Vec<C>],
) -> Result<Vec<u8>, Error> {
    write_with_tags(kind, extent, metadata, &[], levels)
}

/// Like [`write()`], with tagged metadata. It writes the lowest version that holds the content.
///
/// # Errors
/// As for [`write()`], and if two `tags` have the same ID.
pub fn write_with_tags<C: AsRef<[u8]>>(
    kind: FileKind,
    extent: Extent,
    metadata: &[u8],
    tags: &[Tag],
    levels: &[Vec<C>],
) -> Result<Vec<u8>, Error> {
    let describe_level =
        |level: &Vec<C>| level.iter().map(|chunk| IndexEntry::new(chunk.as_ref())).collect();
    let index = levels.iter().map(describe_level).collect::<Result<Vec<_>, _>>()?;
    let mut file = write_header(kind, extent, metadata, tags, &index)?;
    let chunks = || levels.iter().rev().flatten().map(C::as_ref);
    file.reserve_exact(chunks().map(<[u8]>::len).sum());
    chunks().for_each(|chunk| file.extend_from_slice(chunk));
    Ok(file)
}

/// What the header records of one chunk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct IndexEntry {
    len: u32,
    checksum: u32,
}

impl IndexEntry {
    /// Measures and checksums `chunk`.
    ///
    /// # Errors
    /// If `chunk` has 4 GiB or more.
    pub fn new(chunk: &[u8]) -> Result<Self, Error> {
        Ok(Self { len: to_u32(chunk.len())?, checksum: crc32(chunk) })
    }
}

impl From<&Chunk> for IndexEntry {
    fn from(chunk: &Chunk) -> Self {
        Self { len: chunk.len, checksum: chunk.checksum }
    }
}

/// Builds only the header, for a file whose chunks do not fit in memory. `index[n]` describes the
/// chunks of mip `n`, which the caller appends from coarse to fine.
///
/// # Errors
/// As for [`write_with_tags`].
pub fn write_header(
    kind: FileKind,
    extent: Extent,
    metadata: &[u8],
    tags: &[Tag],
    index: &[Vec<IndexEntry>],
) -> Result<Vec<u8>, Error> {
    Limits::FORMAT.check(kind, extent)?;
    if !(1..=MAX_LEVELS).contains(&index.len()) || index.iter().any(Vec::is_empty) {
        return Err(Error::LimitExceeded("an empty level, no levels or more than 17"));
    }
    let version = if tags.is_empty() { 1 } else { TAGGED_VERSION };
    let body = encode_header_body(metadata, tags, index)?;
    let header_len = FIXED_LEN + body.len() + CHECKSUM_LEN;
    if header_len > MAX_HEADER_LEN {
        return Err(Error::LimitExceeded("a header of more than 16 MiB"));
    }

    let mut header = Vec::with_capacity(header_len);
    header.extend(kind.signature());
    header.extend([version, index.len() as u8]);
    header.extend([header_len as u32, extent.width, extent.height].map(u32::to_le_bytes).concat());
    header.extend(body);
    header.extend(crc32(&header).to_le_bytes());
    Ok(header)
}

/// The variable-length part of the header: metadata, tag list and index.
fn encode_header_body(
    metadata: &[u8],
    tags: &[Tag],
    index: &[Vec<IndexEntry>],
) -> Result<Vec<u8>, Error> {
    let mut body = Vec::new();
    put_varint(&mut body, to_u32(metadata.len())?);
    body.extend_from_slice(metadata);
    if !tags.is_empty() {
        write_tags(&mut body, tags)?;
    }
    for level in index.iter().rev() {
        put_varint(&mut body, to_u32(level.len())?);
        for entry in level {
            put_varint(&mut body, entry.len);
            body.extend(entry.checksum.to_le_bytes());
        }
    }
    Ok(body)
}

fn to_u32(len: usize) -> Result<u32, Error> {
    u32::try_from(len).or(Err(Error::LimitExceeded("a chunk of 4 GiB")))
}
