//! The caller's output buffer.

use mipwave_types::{Extent, Format, SampleType};

use crate::error::Error;

/// The buffer for decoded texels. Bytes between and after the rows are not modified.
#[derive(Debug)]
pub struct Target<'a> {
    bytes: &'a mut [u8],
    format: Format,
    pitch: Option<usize>,
}

impl<'a> Target<'a> {
    /// Tightly packed rows, which take [`Format::image_bytes`].
    pub fn new(bytes: &'a mut [u8], format: Format) -> Self {
        Self { bytes, format: format.to_linear(), pitch: None }
    }

    /// Starts each row of texels or blocks `pitch` bytes after the previous one, as in mapped GPU memory.
    pub fn with_pitch(self, pitch: usize) -> Self {
        Self { pitch: Some(pitch), ..self }
    }

    /// Checks that the buffer can hold `extent`.
    pub(crate) fn into_rows(self, extent: Extent) -> Result<TargetRows<'a>, Error> {
        let Self { bytes, format, pitch } = self;
        if format.sample_type() != SampleType::Unorm8 {
            return Err(Error::UnsupportedFormat { format });
        }
        let row_bytes = format.row_bytes(extent.width as usize);
        let pitch = pitch.unwrap_or(row_bytes);
        let row_count = format.row_count(extent.height as usize);
        let needed = pitch.saturating_mul(row_count - 1).saturating_add(row_bytes);
        if pitch < row_bytes {
            Err(Error::PitchTooSmall { pitch, row_bytes })
        } else if bytes.len() < needed {
            Err(Error::WrongBufferSize { len: bytes.len(), needed })
        } else {
            Ok(TargetRows {
                bytes,
                format,
                pitch,
                width: extent.width as usize,
                height: extent.height as usize,
            })
        }
    }
}

/// A target that is known to hold `height` rows of `width` texels.
#[derive(Debug)]
pub struct TargetRows<'a> {
    pub bytes: &'a mut [u8],
    pub format: Format,
    pub pitch: usize,
    pub width: usize,
    pub height: usize,
}

impl TargetRows<'_> {
    /// Removes and returns the first `height` rows, which are whole blocks unless they are the last.
    #[inline]
    pub fn split_off(&mut self, height: usize) -> Self {
        let row_count = self.format.row_count(height);
        let len = self.pitch.saturating_mul(row_count).min(self.bytes.len());
        let (bytes, rest) = std::mem::take(&mut self.bytes).split_at_mut(len);
        self.bytes = rest;
        self.height -= height;
        Self { bytes, height, ..*self }
    }
}
