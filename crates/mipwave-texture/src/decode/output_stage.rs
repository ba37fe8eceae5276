//! The state of a strip that is decoded to texels: its corrections, rounding and row writer.

use fearless_simd::Simd;
use mipwave_coefficients::Error as SectionError;
use mipwave_haar::rows::SampleVector;

use super::inverse_transform::OutputRowPair;
use super::prefetch::PrefetchAddress;
use super::residuals::{Quantization, ResidualReader};
use super::scratch::OutputBuffers;
use crate::error::StripError;
use crate::format::{BlockGrid, CorrectionParams, Metadata};
use crate::output::{Rounding, RowWriter, TargetRows, Unorm8Segment};
use crate::planes::PlaneLayout;

pub struct OutputStage<'a, S: Simd, V: SampleVector<S>> {
    corrections: Option<ResidualReader<'a, S, V, 1>>,
    plane_roundings: [Rounding; 4],
    /// The top and the bottom row. Each has a line of `group_count` segments for every plane.
    rows: [&'a mut [Unorm8Segment<S, V>]; 2],
    group_count: usize,
    writer: RowWriter<'a>,
}

impl<'a, S: Simd, V: SampleVector<S>> OutputStage<'a, S, V> {
    #[inline(always)]
    pub fn new(
        simd: S,
        metadata: &Metadata,
        layout: PlaneLayout,
        correction: CorrectionParams,
        correction_section: &'a [u8],
        target: TargetRows<'a>,
        buffers: &'a mut OutputBuffers,
    ) -> Result<Self, StripError> {
        let corrections = if correction_section.is_empty() {
            None
        } else {
            let grid = BlockGrid::for_corrections(layout.width, target.height, layout.plane_count);
            let quantization = Quantization::for_corrections(metadata, &correction);
            Some(ResidualReader::new(
                simd,
                correction_section,
                grid,
                quantization,
                &mut buffers.corrections,
            )?)
        };
        let group_count = layout.group_count(V::LEN);
        let segments_per_row = layout.plane_count * group_count;
        let rows = buffers.rounded_rows.reuse(2 * segments_per_row * V::LEN)?;
        Ok(Self {
            corrections,
            plane_roundings: correction
                .bias
                .map(|bias| Rounding::new(metadata.fraction_bits(), bias)),
            rows: bytemuck::cast_slice_mut(rows).split_at_mut(segments_per_row).into(),
            group_count,
            writer: RowWriter::new(metadata, target, &mut buffers.staging)?,
        })
    }

    /// Reads the corrections of the next pair of rows.
    #[inline(always)]
    pub fn read_corrections(&mut self, simd: S) -> Result<(), SectionError> {
        match &mut self.corrections {
            Some(corrections) => corrections.read_row(simd),
            None => Ok(()),
        }
    }

    /// The kernel's output for `plane` of the current pair of rows.
    #[inline(always)]
    pub fn row_pair_mut(&mut self, plane: usize) -> OutputRowPair<'_, S, V> {
        let [top, bottom] = &mut self.rows;
        OutputRowPair {
            corrections: self.corrections.as_mut().map(ResidualReader::tiles_mut),
            rounding: self.plane_roundings[plane],
            lines: [&mut top[plane * self.group_count..], &mut bottom[plane * self.group_count..]],
            destination: PrefetchAddress::new(self.writer.peek_destination(plane.min(1)), 0),
        }
    }

    /// Writes up to `row_count` rows of the pair to the target. Call it after the last plane.
    #[inline(always)]
    pub fn write_rows(&mut self, simd: S, row_count: usize) {
        for row in self.rows.iter().take(row_count) {
            self.writer.write_row::<S, V>(simd, row);
        }
    }

    /// Checks that the whole correction section has been read.
    pub fn finish(&self) -> Result<(), SectionError> {
        self.corrections.as_ref().map_or(Ok(()), ResidualReader::finish)
    }
}
