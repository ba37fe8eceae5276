//! Writes decoded rows to the target, directly or through a block encoder.

use fearless_simd::{Level, Simd};
use mipwave_blocks::Texels;
use mipwave_haar::rows::SampleVector;
use mipwave_types::{Channels, Format};

use super::normals::clamp_normal_row;
use super::pack::interleave_row;
use super::rounding::Unorm8Segment;
use super::target::TargetRows;
use crate::buffer::reuse_buffer;
use crate::description::{Cutoff, Kind};
use crate::error::AllocationError;
use crate::format::Metadata;

/// The texels passed to the block encoder at once: enough to fill its vectors, and few enough to
/// stay in cache.
const STAGING_TEXELS: usize = 16384;

/// Receives the rows of a strip, top first.
pub struct RowWriter<'a> {
    planes: Channels,
    /// The rows that have not been written yet.
    target: TargetRows<'a>,
    /// `None` if the target is uncompressed.
    block_format: Option<Format>,
    /// Whether a shader will rebuild Z from X and Y, which must then stay in the unit disk.
    clamps_normals: bool,
    /// The lowest alpha that is drawn, or 0 without an alpha test.
    alpha_cutoff: u8,
    /// The estimated error of the decoded texels, in 8-bit values.
    rms_error: f32,
    /// RGBA rows for the block encoder.
    staging: &'a mut [u8],
    staged_row_count: usize,
}

impl<'a> RowWriter<'a> {
    pub fn new(
        metadata: &Metadata,
        target: TargetRows<'a>,
        staging: &'a mut Vec<u8>,
    ) -> Result<Self, AllocationError> {
        let description = metadata.description;
        Ok(Self {
            planes: metadata.planes,
            block_format: match target.format {
                Format::Bc1 if !description.alpha_is_coverage() => Some(Format::Bc1Opaque),
                format => format.is_compressed().then_some(format),
            },
            clamps_normals: description.kind == Kind::Normal && target.format.channel_count() == 2,
            alpha_cutoff: description.cutoff.map_or(0, Cutoff::to_u8),
            rms_error: metadata.rms_error,
            staging: reuse_buffer(
                staging,
                Self::staging_bytes(target.format, target.width, target.height),
            )?,
            staged_row_count: 0,
            target,
        })
    }

    /// The size of the staging buffer for a strip of `width` by `height` texels in `format`.
    pub fn staging_bytes(format: Format, width: usize, height: usize) -> usize {
        if !format.is_compressed() {
            return 0;
        }
        let row_count =
            (STAGING_TEXELS / width).max(1).next_multiple_of(format.block_dimension() as usize);
        4 * width * height.min(row_count)
    }

    /// The memory that the RGBA8 of the row `rows_ahead` after the next will go to, for prefetching.
    #[inline(always)]
    pub fn peek_destination(&self, rows_ahead: usize) -> &[u8] {
        match self.target.format {
            Format::Rgba8 => {
                self.target.bytes.get(rows_ahead * self.target.pitch..).unwrap_or(self.target.bytes)
            }
            _ if self.block_format.is_some() => self.staging,
            _ => self.target.bytes,
        }
    }

    /// Writes the next `row`, which has a line for each plane.
    #[inline(always)]
    pub fn write_row<S: Simd, V: SampleVector<S>>(&mut self, simd: S, row: &[Unorm8Segment<S, V>]) {
        let width = self.target.width;
        let format = self.target.format;
        let (output, texel_bytes) = match self.block_format {
            Some(_) => (&mut self.staging[self.staged_row_count * 4 * width..], 4),
            None => (self.target.split_off(1).bytes, format.block_bytes()),
        };
        let output = &mut output[..width * texel_bytes];
        interleave_row::<S, V>(simd, self.planes, row, texel_bytes, output);
        if let Some(block_format) = self.block_format {
            self.staged_row_count += 1;
            let is_full = self.staged_row_count * 4 * width == self.staging.len();
            if is_full || self.staged_row_count == self.target.height {
                self.encode_staged_rows(simd.level(), block_format);
            }
        } else if self.clamps_normals {
            clamp_normal_row(output);
        }
    }

    fn encode_staged_rows(&mut self, simd: Level, format: Format) {
        let rows = self.target.split_off(std::mem::take(&mut self.staged_row_count));
        Texels::new(self.staging, rows.width, rows.height, 4 * rows.width)
            .map(|texels| {
                texels.with_alpha_cutoff(self.alpha_cutoff).with_rms_error(self.rms_error)
            })
            .map(|texels| texels.with_normals(self.clamps_normals))
            .and_then(|texels| mipwave_blocks::encode(simd, format, texels, rows.bytes, rows.pitch))
            .expect("both buffers were sized for these rows");
    }
}
