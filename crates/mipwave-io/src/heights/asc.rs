//! Heights from Esri's ASCII grid: a header of keys and values, then the samples as text.

use std::fmt;
use std::io::{BufReader, Bytes, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use mipwave_types::{Channels, Extent};

use super::grid::Grid;
use super::options::HeightOptions;
use super::sample_type::SampleType;
use crate::Error;

/// The format's no-data value when the header has none.
const DEFAULT_NODATA: f32 = -9999.0;
/// The keys that georeference the grid, which heights do not need.
const GEOREFERENCE_KEYS: [&str; 7] =
    ["xllcorner", "yllcorner", "xllcenter", "yllcenter", "cellsize", "dx", "dy"];
/// Keys of the binary grid formats, which some exporters also write here. They mean nothing in text.
const BINARY_GRID_KEYS: [&str; 3] = ["byteorder", "nbits", "pixeltype"];
/// Enough for `DBL_MAX` without an exponent.
const MAX_TOKEN_LEN: usize = 400;

pub(super) fn read(
    source: impl Read,
    file_len: u64,
    options: &HeightOptions,
) -> Result<Grid, Error> {
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
    let mut tokenizer = Tokenizer::new(text);
    let (extent, nodata) = read_header(&mut tokenizer)?;
    options.extent_limit().check(extent)?;
    // Each sample takes at least a digit and a separator.
    let sample_count = extent.area();
    if sample_count * 2 > file_len {
        return Err(Error::Truncated);
    }
    let mut grid = Grid::new(extent, SampleType::F32, Channels::Gray, options)?;
    grid.nodata = Some(nodata);

    for (index, sample) in grid.samples.iter_mut().enumerate() {
        if tokenizer.is_at_end() {
            let reason = format_args!("it ends after {index} of {sample_count} heights");
            return Err(tokenizer.error(reason));
        }
        *sample = tokenizer.parse_float()?;
        tokenizer.advance()?;
    }
    if !tokenizer.is_at_end() {
        return Err(tokenizer.error(format_args!("there are more heights than {extent} holds")));
    }
    Ok(grid)
}

/// Returns the size and the no-data value, and leaves `tokenizer` at the first height.
fn read_header(tokenizer: &mut Tokenizer<impl Read>) -> Result<(Extent, f32), Error> {
    let mut width = None;
    let mut height = None;
    let mut nodata = DEFAULT_NODATA;
    for key_index in 0.. {
        let key = tokenizer.advance()?.token().to_ascii_lowercase();
        match key.as_str() {
            "ncols" => width = Some(tokenizer.advance()?.parse_integer()?),
            "nrows" => height = Some(tokenizer.advance()?.parse_integer()?),
            "nodata_value" | "nodata" => nodata = tokenizer.advance()?.parse_header_float()?,
            key if GEOREFERENCE_KEYS.contains(&key) => {
                tokenizer.advance()?.parse_header_float()?;
            }
            key if BINARY_GRID_KEYS.contains(&key) => {
                tokenizer.advance()?;
            }
            _ if key_index == 0 => return Err(Error::NotHeights),
            _ => break,
        }
    }
    let missing_key = |key| tokenizer.error(format_args!("the header ends without {key}"));
    let width = width.ok_or_else(|| missing_key("ncols"))?;
    let height = height.ok_or_else(|| missing_key("nrows"))?;
    Ok((Extent::new(width, height), nodata))
}

/// A cursor over whitespace-separated tokens. Line breaks mean nothing in the format.
struct Tokenizer<R> {
    bytes: Bytes<BufReader<R>>,
    token: Vec<u8>,
    token_line: u64,
    current_line: u64,
    /// ArcGIS writes numbers in the user's locale. Only in the header is a comma unambiguous.
    has_decimal_comma: bool,
}

impl<R: Read> Tokenizer<R> {
    fn new(text: R) -> Self {
        let bytes = BufReader::new(text).bytes();
        Self { bytes, token: Vec::new(), token_line: 1, current_line: 1, has_decimal_comma: false }
    }

    fn advance(&mut self) -> Result<&mut Self, Error> {
        self.token.clear();
        for byte in self.bytes.by_ref() {
            let byte = byte?;
            if byte.is_ascii_whitespace() {
                self.current_line += u64::from(byte == b'\n');
                if !self.token.is_empty() {
                    break;
                }
            } else if self.token.len() < MAX_TOKEN_LEN {
                self.token_line = self.current_line;
                self.token.push(byte);
            } else {
                // Make the truncated token invalid as a key and as a number.
                self.token.push(b'~');
                break;
            }
        }
        Ok(self)
    }

    fn is_at_end(&self) -> bool {
        self.token.is_empty()
    }

    fn token(&self) -> &str {
        str::from_utf8(&self.token).unwrap_or("\u{fffd}")
    }

    fn parse_integer(&self) -> Result<u32, Error> {
        self.token().parse().map_err(|_| self.unexpected_token("a whole number"))
    }

    fn parse_header_float(&mut self) -> Result<f32, Error> {
        self.has_decimal_comma |= self.token.contains(&b',');
        self.parse_float()
    }

    fn parse_float(&self) -> Result<f32, Error> {
        let value = if self.has_decimal_comma {
            self.token().replace(',', ".").parse()
        } else {
            self.token().parse()
        };
        value.map_err(|_| self.unexpected_token("a number like -12.5"))
    }

    fn unexpected_token(&self, expected: &str) -> Error {
        let prefix: String = self.token().chars().take(24).collect();
        self.error(format_args!("{prefix:?} is not {expected}"))
    }

    fn error(&self, reason: fmt::Arguments) -> Error {
        Error::invalid_data("ASC", format_args!("line {}: {reason}", self.token_line))
    }
}
