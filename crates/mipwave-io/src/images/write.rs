//! The PNG writer.

use std::io::{self, Write};

use mipwave_types::{Channels, Extent, Image};
use png::{BitDepth, ColorType, Compression, Encoder, EncodingError};

use super::raster::to_channels;
use crate::Error;

const CHUNK_BYTES: usize = 1 << 17;

/// Writes 8-bit `texels` of 1 to 4 channels as a PNG, favoring speed over size.
///
/// # Errors
/// If `texels` does not fill `extent` exactly, or `writer` fails.
pub fn write_png(
    writer: impl Write,
    extent: Extent,
    channel_count: u8,
    texels: &[u8],
) -> Result<(), Error> {
    let image = Image::new(extent, to_channels(channel_count)?, texels)?;
    stream_png(writer, extent, image.channels(), BitDepth::Eight, |rows| rows.write_all(texels))
}

/// Writes a PNG whose samples, big-endian if they have 16 bits, come from `write_rows`.
pub(crate) fn stream_png(
    writer: impl Write,
    extent: Extent,
    channels: Channels,
    depth: BitDepth,
    write_rows: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let mut writer = DeferredErrorWriter { inner: writer, result: Ok(()) };
    let mut encoder = Encoder::new(&mut writer, extent.width, extent.height);
    encoder.set_color(match channels {
        Channels::Gray => ColorType::Grayscale,
        Channels::GrayAlpha => ColorType::GrayscaleAlpha,
        Channels::Rgb => ColorType::Rgb,
        Channels::Rgba => ColorType::Rgba,
    });
    encoder.set_depth(depth);
    encoder.set_compression(Compression::Fast);
    let encode = || -> Result<(), EncodingError> {
        let mut chunks = encoder.write_header()?;
        let mut rows = chunks.stream_writer_with_size(CHUNK_BYTES)?;
        write_rows(&mut rows)?;
        rows.finish()?;
        chunks.finish()
    };
    encode().map_err(io::Error::from)?;
    Ok(writer.result?)
}

/// Records the first error and reports success. The `png` crate's stream writer discards some I/O
/// errors, and panics on others.
struct DeferredErrorWriter<W> {
    inner: W,
    result: io::Result<()>,
}

impl<W: Write> Write for DeferredErrorWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.result.is_ok() {
            self.result = self.inner.write_all(bytes);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.result.is_ok() {
            self.result = self.inner.flush();
        }
        Ok(())
    }
}
