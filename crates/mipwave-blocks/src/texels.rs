//! The encoders' input: borrowed rows of RGBA8.

use std::num::NonZeroU8;

use crate::error::{Error, check_rows};

/// The four texels of one row of a block.
pub(crate) type BlockRow = [u8; 16];

/// Rows of RGBA8 texels: a whole image, or a strip that starts on a multiple of four rows.
#[derive(Clone, Copy, Debug)]
pub struct Texels<'a> {
    bytes: &'a [u8],
    pub(crate) width: usize,
    pub(crate) height: usize,
    pitch: usize,
    pub(crate) alpha_cutoff: Option<NonZeroU8>,
    pub(crate) rms_error: f32,
    pub(crate) are_normals: bool,
}

impl<'a> Texels<'a> {
    /// `height` rows of `width` texels, which start `pitch` bytes apart.
    ///
    /// # Errors
    /// If `pitch` is less than `4 * width`, or `bytes` is too short.
    pub fn new(bytes: &'a [u8], width: usize, height: usize, pitch: usize) -> Result<Self, Error> {
        check_rows(bytes.len(), height, width.saturating_mul(4), pitch)?;
        Ok(Self {
            bytes,
            width,
            height,
            pitch,
            alpha_cutoff: None,
            rms_error: 0.0,
            are_normals: false,
        })
    }

    /// Declares that the texels are drawn with the alpha test `alpha >= cutoff`; 0 declares none.
    ///
    /// In every format with alpha, each texel then passes the test exactly if its source does.
    #[must_use]
    pub fn with_alpha_cutoff(self, cutoff: u8) -> Self {
        Self { alpha_cutoff: NonZeroU8::new(cutoff), ..self }
    }

    /// Declares that the texels already differ from their source by `rms_error` 8-bit values, as
    /// after lossy compression.
    ///
    /// The encoders then skip their slower modes for blocks whose own error is small beside that.
    #[must_use]
    pub fn with_rms_error(self, rms_error: f32) -> Self {
        Self { rms_error, ..self }
    }

    /// Declares whether R and G are the X and Y of unit normals.
    ///
    /// Two-channel formats then keep them within the unit disk, so `sqrt(1 - x² - y²)` is never NaN.
    #[must_use]
    pub fn with_normals(self, are_normals: bool) -> Self {
        Self { are_normals, ..self }
    }

    /// The first `width` texels of `row`, with the same declarations.
    pub(crate) fn with_row(self, row: &'a [u8], width: usize) -> Self {
        Self { bytes: row, width, height: 1, pitch: row.len(), ..self }
    }

    /// The rows of one row of blocks. The last row repeats past the bottom edge.
    pub(crate) fn strip(&self, block_y: usize) -> [&'a [u8]; 4] {
        std::array::from_fn(|y| {
            let y = (4 * block_y + y).min(self.height - 1);
            &self.bytes[y * self.pitch..][..4 * self.width]
        })
    }
}

/// One block's part of a row. The last texel repeats past the right edge.
#[inline]
pub(crate) fn load_block_row(row: &[u8], block_x: usize) -> BlockRow {
    let remaining = &row[16 * block_x..];
    remaining.first_chunk().copied().unwrap_or_else(|| {
        let (texels, _) = remaining.as_chunks::<4>();
        let mut padded = [0; 16];
        for (x, texel) in padded.as_chunks_mut().0.iter_mut().enumerate() {
            *texel = texels[x.min(texels.len() - 1)];
        }
        padded
    })
}
