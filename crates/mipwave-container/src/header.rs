//! Parsing of the header and its index.

use std::io::{self, Read};

use crate::checksum::crc32;
use crate::tag::read_tags;
use crate::{Chunk, Error, Extent, FileKind, Limits, MipLevel, Reader, Tag, TagId};

/// The first format version that has a tag list.
pub(crate) const TAGGED_VERSION: u8 = 2;

/// Signature, version, level count, header length, width and height.
pub(crate) const FIXED_LEN: usize = 18;
pub(crate) const CHECKSUM_LEN: usize = 4;
pub(crate) const MAX_HEADER_LEN: usize = 16 << 20;
pub(crate) const MAX_LEVELS: usize = 17;

/// The verified start of a file: what it holds and where each chunk lies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    kind: FileKind,
    version: u8,
    extent: Extent,
    len: usize,
    metadata: Vec<u8>,
    tags: Vec<Tag>,
    /// In file order, so from coarse to fine.
    chunks: Vec<Chunk>,
}

impl Header {
    /// Parses the start of a file of either kind.
    ///
    /// On [`Error::NeedMoreBytes`], call again with that many more. It happens at most twice.
    pub fn parse(prefix: &[u8], limits: &Limits) -> Result<Self, Error> {
        let start = &prefix[..prefix.len().min(4)];
        let kind = FileKind::ALL
            .into_iter()
            .find(|kind| kind.signature().starts_with(start))
            .ok_or(Error::NotMipwave)?;
        let fixed = first(prefix, FIXED_LEN)?;
        let word = |at: usize| u32::from_le_bytes(std::array::from_fn(|i| fixed[at + i]));
        let (version, level_count, len) = (fixed[4], fixed[5], word(6) as usize);
        let extent = Extent::new(word(10), word(14));
        if version > kind.latest_version() {
            return Err(Error::NewerVersion { kind, found: version });
        }
        let require =
            |condition: bool, cause| condition.then_some(()).ok_or(Error::InvalidHeader(cause));
        require(version > 0, "gives format version 0")?;
        require((1..=MAX_LEVELS).contains(&level_count.into()), "gives no levels, or over 17")?;
        let lengths = FIXED_LEN + CHECKSUM_LEN..=MAX_HEADER_LEN;
        require(lengths.contains(&len), "gives an impossible length for itself")?;
        limits.check(kind, extent)?;

        let (body, checksum) = first(prefix, len)?.split_at(len - CHECKSUM_LEN);
        require(crc32(body).to_le_bytes() == checksum, "fails its checksum")?;
        let mut reader = Reader::new(&body[FIXED_LEN..]);
        let metadata = reader
            .read_length_prefixed()
            .ok_or(Error::InvalidHeader("has truncated metadata"))?
            .to_vec();
        let tags =
            if version >= TAGGED_VERSION { read_tags(&mut reader, kind)? } else { Vec::new() };
        let chunks = read_index(reader, level_count, len as u64)
            .ok_or(Error::InvalidHeader("has a malformed index"))?;
        Ok(Self { kind, version, extent, len, metadata, tags, chunks })
    }

    /// Reads exactly the header from `source`, and appends its bytes to `prefix`, which holds
    /// whatever has been read of the file already.
    ///
    /// # Errors
    /// The error of `source`, or one of kind `InvalidData` that wraps this crate's [`Error`].
    pub fn read_from(
        mut source: impl Read,
        prefix: &mut Vec<u8>,
        limits: &Limits,
    ) -> io::Result<Self> {
        loop {
            match Self::parse(prefix, limits) {
                Ok(header) => return Ok(header),
                Err(Error::NeedMoreBytes { missing })
                    if source.by_ref().take(missing).read_to_end(prefix)? > 0 => {}
                Err(error) => return Err(io::Error::new(io::ErrorKind::InvalidData, error)),
            }
        }
    }

    /// Like [`parse`](Self::parse), for a file that must be of the `expected` kind.
    pub fn parse_as(expected: FileKind, prefix: &[u8], limits: &Limits) -> Result<Self, Error> {
        match FileKind::sniff(prefix) {
            Some(found) if found != expected => Err(Error::WrongKind { expected, found }),
            _ => Self::parse(prefix, limits),
        }
    }

    /// Texture or heightmap.
    pub fn kind(&self) -> FileKind {
        self.kind
    }

    /// The format version that the file was written in.
    pub fn version(&self) -> u8 {
        self.version
    }

    /// The size of level 0.
    pub fn extent(&self) -> Extent {
        self.extent
    }

    /// The codec's own settings.
    pub fn metadata(&self) -> &[u8] {
        &self.metadata
    }

    /// The tagged metadata, in ascending order of ID. A version 1 file has none.
    pub fn tags(&self) -> &[Tag] {
        &self.tags
    }

    /// The value of the tag with `id`, if the file has it.
    pub fn tag(&self, id: TagId) -> Option<&[u8]> {
        self.tags.iter().find(|tag| tag.id == id).map(|tag| tag.value.as_slice())
    }

    /// The smallest level, which is stored first.
    pub fn coarsest(&self) -> MipLevel {
        self.chunks[0].level
    }

    /// The number of levels.
    pub fn level_count(&self) -> u8 {
        self.coarsest().0 + 1
    }

    /// The chunks of one level, in file order. There is at least one.
    pub fn chunks(&self, level: MipLevel) -> Result<&[Chunk], Error> {
        if level > self.coarsest() {
            return Err(Error::NoSuchLevel { level, coarsest: self.coarsest() });
        }
        let start = self.chunks.partition_point(|chunk| chunk.level > level);
        let end = self.chunks.partition_point(|chunk| chunk.level >= level);
        Ok(&self.chunks[start..end])
    }

    /// The bytes that the header itself takes.
    pub fn header_len(&self) -> usize {
        self.len
    }

    /// The bytes from the start of the file to the end of `level`.
    pub fn prefix_len(&self, level: MipLevel) -> Result<u64, Error> {
        self.chunks(level).map(end_of)
    }

    /// The length of the whole file.
    pub fn file_len(&self) -> u64 {
        end_of(&self.chunks)
    }

    /// The heap memory that this value holds.
    pub fn heap_bytes(&self) -> usize {
        let tag_bytes: usize = self.tags.iter().map(|tag| tag.value.capacity()).sum();
        tag_bytes
            + self.tags.capacity() * size_of::<Tag>()
            + self.metadata.capacity()
            + self.chunks.capacity() * size_of::<Chunk>()
    }
}

fn first(prefix: &[u8], len: usize) -> Result<&[u8], Error> {
    prefix.get(..len).ok_or_else(|| Error::NeedMoreBytes { missing: (len - prefix.len()) as u64 })
}

fn end_of(chunks: &[Chunk]) -> u64 {
    chunks.last().map_or(0, |chunk| chunk.range().end)
}

fn read_index(mut reader: Reader<'_>, level_count: u8, mut offset: u64) -> Option<Vec<Chunk>> {
    let mut chunks = Vec::with_capacity(reader.remaining().len() / (1 + CHECKSUM_LEN));
    for level in (0..level_count).rev().map(MipLevel) {
        for _ in 0..reader.read_varint().filter(|&count| count > 0)? {
            let len = reader.read_varint()?;
            let checksum = u32::from_le_bytes(reader.read_array()?);
            chunks.push(Chunk { level, offset, len, checksum });
            offset += u64::from(len);
        }
    }
    reader.remaining().is_empty().then_some(chunks)
}
