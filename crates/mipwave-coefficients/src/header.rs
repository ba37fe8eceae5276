//! The fields of a section that precede its Huffman streams.

use mipwave_container::Reader;
use mipwave_entropy::STREAM_COUNT;

use crate::built_in::TOKEN_CODES;
use crate::error::Error;

/// The bits of the modes byte.
const TOKEN_CODE_MASK: u8 = 7;
const INTERLEAVED: u8 = 8;
const HAS_CUSTOM_CODES: u8 = 16;
const HAS_EMPTY_BLOCKS: u8 = 32;

pub struct SectionHeader<'a> {
    pub token_count: usize,
    /// The index of the tokens' built-in code, or `None` if they have a custom one.
    pub token_code: Option<usize>,
    /// Whether the blocks of [`EMPTY_CLASS`](crate::class::EMPTY_CLASS) have no symbols.
    pub has_empty_blocks: bool,
    /// Bit `c` is set if class `c` has a custom code.
    pub custom_class_mask: u32,
    /// The packed custom codes, in the order of their use.
    pub custom_codes: &'a [u8],
    /// 1 or [`STREAM_COUNT`].
    pub stream_count: usize,
    /// In bytes; 0 beyond `stream_count`.
    pub stream_lengths: [usize; STREAM_COUNT],
}

impl<'a> SectionHeader<'a> {
    pub fn read(reader: &mut Reader<'a>) -> Result<Self, Error> {
        let invalid = |field| Error::InvalidField { field };
        let token_count = reader.read_varint().ok_or(invalid("token count"))? as usize;
        let modes = reader.read_u8().ok_or(invalid("modes byte"))?;
        let token_code_offset = usize::from(modes & TOKEN_CODE_MASK);
        if token_code_offset > TOKEN_CODES.len() || modes >= 2 * HAS_EMPTY_BLOCKS {
            return Err(Error::InvalidModes { modes });
        }
        let mut header = Self {
            token_count,
            token_code: TOKEN_CODES.clone().nth(token_code_offset),
            has_empty_blocks: modes & HAS_EMPTY_BLOCKS != 0,
            custom_class_mask: 0,
            custom_codes: &[],
            stream_count: if modes & INTERLEAVED == 0 { 1 } else { STREAM_COUNT },
            stream_lengths: [0; STREAM_COUNT],
        };
        if modes & HAS_CUSTOM_CODES != 0 {
            header.custom_class_mask = reader.read_varint().ok_or(invalid("custom class mask"))?;
            header.custom_codes =
                reader.read_length_prefixed().ok_or(invalid("custom code list"))?;
        }
        for length in &mut header.stream_lengths[..header.stream_count] {
            *length = reader.read_varint().ok_or(invalid("stream length"))? as usize;
        }
        Ok(header)
    }

    #[cfg(feature = "encoder")]
    pub fn write(&self, output: &mut Vec<u8>) {
        use mipwave_container::put_varint;

        let has_custom_codes = !self.custom_codes.is_empty();
        let token_code_offset = self.token_code.unwrap_or(TOKEN_CODES.end) - TOKEN_CODES.start;
        put_varint(output, self.token_count as u32);
        output.push(
            token_code_offset as u8
                + u8::from(self.stream_count > 1) * INTERLEAVED
                + u8::from(has_custom_codes) * HAS_CUSTOM_CODES
                + u8::from(self.has_empty_blocks) * HAS_EMPTY_BLOCKS,
        );
        if has_custom_codes {
            put_varint(output, self.custom_class_mask);
            put_varint(output, self.custom_codes.len() as u32);
            output.extend_from_slice(self.custom_codes);
        }
        for &length in &self.stream_lengths[..self.stream_count] {
            put_varint(output, length as u32);
        }
    }
}
