//! One-call compression of a byte string.
//!
//! The data is a list of frames, each with its own code, and then a u16 of 0. A frame holds its
//! symbol count (u16), its packed code, its stream count (u8), each stream's length (u16) and the
//! streams. Integers are little-endian.

use crate::code::Code;
use crate::error::Error;
use crate::reader::StreamReader;
use crate::table::DecodeTable;

/// Compresses `data` with order-0 Huffman codes, one for each 64 KiB. There is no checksum.
#[cfg(feature = "encoder")]
pub fn compress(data: &[u8]) -> Vec<u8> {
    use crate::fit::histogram;
    use crate::writer::{EncodeTable, StreamWriter};

    let mut output = Vec::new();
    for frame in data.chunks(u16::MAX.into()) {
        let code = Code::fit(&histogram(frame));
        let mut writer = StreamWriter::for_symbols(frame.len());
        writer.write(&EncodeTable::new(&code), frame);
        let streams = writer.finish();

        output.extend((frame.len() as u16).to_le_bytes());
        output.extend(code.pack());
        output.push(streams.len() as u8);
        output.extend(streams.iter().flat_map(|stream| (stream.len() as u16).to_le_bytes()));
        output.extend(streams.concat());
    }
    output.extend([0, 0]);
    output
}

/// The inverse of `compress`. The result is at most 8 times as long as `compressed`.
///
/// # Errors
/// If `compressed` is truncated, has trailing bytes, or holds an invalid code or stream.
pub fn decompress(mut compressed: &[u8]) -> Result<Vec<u8>, Error> {
    let input = &mut compressed;
    let mut data = Vec::new();
    while let symbol_count @ 1.. = read_u16(input, "a symbol count")? {
        let (code, code_len) = Code::unpack(input)?;
        *input = &input[code_len..];
        let stream_count = read_bytes(input, 1, "a stream count")?[0];
        let lengths = (0..stream_count).map(|_| read_u16(input, "a stream length"));
        let lengths = lengths.collect::<Result<Vec<_>, _>>()?;
        let streams = read_bytes(input, lengths.iter().sum(), "the Huffman streams")?;

        let mut reader = StreamReader::new(streams, &lengths)?;
        let start = data.len();
        data.resize(start + symbol_count, 0);
        reader.read(&DecodeTable::new(&code), &mut data[start..]);
        reader.finish()?;
    }
    if input.is_empty() { Ok(data) } else { Err(Error::TrailingBytes { len: input.len() }) }
}

fn read_bytes<'a>(
    input: &mut &'a [u8],
    len: usize,
    field: &'static str,
) -> Result<&'a [u8], Error> {
    input.split_off(..len).ok_or(Error::Truncated { field })
}

fn read_u16(input: &mut &[u8], field: &'static str) -> Result<usize, Error> {
    read_bytes(input, 2, field).map(|bytes| u16::from_le_bytes([bytes[0], bytes[1]]).into())
}
