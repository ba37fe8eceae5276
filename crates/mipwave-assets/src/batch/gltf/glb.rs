//! The GLB container: a header, a JSON chunk, and usually a binary chunk.

use super::blob::Blob;
use crate::Error;
use crate::batch::error::BuildError;

const MAGIC: u32 = u32::from_le_bytes(*b"glTF");
const VERSION: u32 = 2;
const JSON_CHUNK: u32 = u32::from_le_bytes(*b"JSON");
const BINARY_CHUNK: u32 = u32::from_le_bytes(*b"BIN\0");
const HEADER_LEN: u64 = 12;
const CHUNK_HEADER_LEN: u64 = 8;
pub const CHUNK_ALIGNMENT: usize = 4;

/// The chunks of a GLB file.
pub struct Glb {
    pub json: Blob,
    pub binary: Option<Blob>,
    /// The chunks that extensions define, with their headers.
    pub extension_chunks: Blob,
}

impl Glb {
    /// Reads only the headers.
    pub fn parse(file: &Blob) -> Result<Self, Error> {
        let [magic, version, len] = read_words(&get_range(file, "header", 0, HEADER_LEN)?)?;
        if magic != MAGIC {
            return Err(BuildError::NotGlb.into());
        }
        if version != VERSION {
            return Err(BuildError::UnsupportedGlbVersion { version }.into());
        }
        let file = &get_range(file, "content", 0, len.into())?;

        let (JSON_CHUNK, json) = read_chunk(file, "JSON chunk", HEADER_LEN)? else {
            return Err(BuildError::MissingJsonChunk.into());
        };
        let mut offset = HEADER_LEN + CHUNK_HEADER_LEN + json.len();
        let mut binary = None;
        if offset < file.len()
            && let (BINARY_CHUNK, chunk) = read_chunk(file, "second chunk", offset)?
        {
            offset += CHUNK_HEADER_LEN + chunk.len();
            binary = Some(chunk);
        }
        let extension_chunks = file.slice(offset, file.len() - offset).expect("chunks are in file");
        Ok(Self { json, binary, extension_chunks })
    }
}

/// Assembles a GLB file, padding `json` with spaces and `binary` with zeros.
pub fn serialize_glb(
    json: &[u8],
    binary: Option<&[u8]>,
    extension_chunks: &[u8],
) -> Result<Vec<u8>, BuildError> {
    let to_word = |len: usize| u32::try_from(len).or(Err(BuildError::GlbTooLarge { len }));
    let mut file = [MAGIC, VERSION, 0].map(u32::to_le_bytes).concat();
    for (chunk_type, data, padding) in [(JSON_CHUNK, Some(json), b' '), (BINARY_CHUNK, binary, 0)] {
        let Some(data) = data else { continue };
        let padded_len = data.len().next_multiple_of(CHUNK_ALIGNMENT);
        file.extend([to_word(padded_len)?, chunk_type].map(u32::to_le_bytes).concat());
        file.extend_from_slice(data);
        file.resize(file.len().next_multiple_of(CHUNK_ALIGNMENT), padding);
    }
    file.extend_from_slice(extension_chunks);
    let len = to_word(file.len())?;
    file[8..12].copy_from_slice(&len.to_le_bytes());
    Ok(file)
}

/// The type and data of the chunk at `offset`.
fn read_chunk(file: &Blob, part: &'static str, offset: u64) -> Result<(u32, Blob), Error> {
    let [len, chunk_type] = read_words(&get_range(file, part, offset, CHUNK_HEADER_LEN)?)?;
    Ok((chunk_type, get_range(file, part, offset + CHUNK_HEADER_LEN, len.into())?))
}

fn get_range(file: &Blob, part: &'static str, offset: u64, len: u64) -> Result<Blob, BuildError> {
    let error = BuildError::TruncatedGlb { part, end: offset + len, file_len: file.len() };
    file.slice(offset, len).ok_or(error)
}

fn read_words<const N: usize>(blob: &Blob) -> Result<[u32; N], Error> {
    let bytes = blob.read()?;
    let (words, _) = bytes.as_chunks();
    Ok(std::array::from_fn(|index| u32::from_le_bytes(words[index])))
}
