//! The eight orientations of TIFF and EXIF, applied to samples of any type.

use mipwave_types::Extent;

use crate::Error;
use crate::memory::allocate_zeroed;

/// The transform from stored order to upright: the flips, and then the transposition.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Orientation {
    pub flip_x: bool,
    pub flip_y: bool,
    pub transpose: bool,
}

impl Orientation {
    /// From the value of the `Orientation` tag. An invalid value is the identity.
    pub fn from_tag(value: u16) -> Self {
        Self {
            flip_x: matches!(value, 2 | 3 | 7 | 8),
            flip_y: matches!(value, 3 | 4 | 6 | 7),
            transpose: matches!(value, 5..=8),
        }
    }

    pub fn from_exif(exif: Option<&[u8]>) -> Self {
        let parsed = exif.and_then(image::metadata::Orientation::from_exif_chunk);
        parsed.map(|orientation| Self::from_tag(orientation.to_exif().into())).unwrap_or_default()
    }

    /// Reorders `samples`, which fill `extent` with interleaved channels. Returns the new extent.
    pub fn apply<T: bytemuck::Pod>(
        self,
        extent: Extent,
        samples: &mut Vec<T>,
    ) -> Result<Extent, Error> {
        let width = extent.width as usize;
        let height = extent.height as usize;
        let row_len = samples.len() / height;
        let channel_count = row_len / width;
        if self.flip_x {
            for row in samples.chunks_exact_mut(row_len) {
                reverse_chunks(row, channel_count);
            }
        }
        if self.flip_y {
            reverse_chunks(samples, row_len);
        }
        if !self.transpose {
            return Ok(extent);
        }
        let mut transposed = allocate_zeroed(extent, channel_count)?;
        for (y, row) in samples.chunks_exact(row_len).enumerate() {
            let column = transposed.chunks_exact_mut(channel_count).skip(y).step_by(height);
            for (target, texel) in column.zip(row.chunks_exact(channel_count)) {
                target.copy_from_slice(texel);
            }
        }
        *samples = transposed;
        Ok(Extent::new(extent.height, extent.width))
    }
}

/// Reverses the order of the chunks of `chunk_len` samples, keeping the order within each.
fn reverse_chunks<T>(samples: &mut [T], chunk_len: usize) {
    let mut chunks = samples.chunks_exact_mut(chunk_len);
    while let (Some(first), Some(last)) = (chunks.next(), chunks.next_back()) {
        first.swap_with_slice(last);
    }
}
