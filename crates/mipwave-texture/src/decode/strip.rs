//! Decoding of one strip, two rows at a time, so that the working set stays in cache.

use std::ops::Range;

use fearless_simd::{Level, dispatch, i16x8, i16x16, i16x32, prelude::*};
use mipwave_coefficients::BLOCK_HEIGHT;
use mipwave_haar::rows::SampleVector;
use mipwave_types::Extent;

use super::block_modes::ModeDecoder;
use super::fills::FillSweep;
use super::inverse_transform::RowPair;
use super::output_stage::OutputStage;
use super::residuals::{Quantization, ResidualReader};
use super::scratch::Scratch;
use crate::error::StripError;
use crate::format::{BlockGrid, LevelParams, Metadata, SUBBAND_COUNT};
use crate::output::{RowWriter, TargetRows};
use crate::planes::{PlaneLayout, Planes};

/// The state that the strips of a level share.
#[derive(Clone, Copy)]
pub struct LevelDecoder<'a> {
    pub simd: Level,
    pub metadata: &'a Metadata,
    pub width: u32,
    /// `None` for the 1x1 level.
    pub refinement: Option<Refinement<'a>>,
}

/// The decoded coarser level, and the parameters of this one.
pub type Refinement<'a> = (&'a Planes, &'a LevelParams);

/// The input and outputs of one strip.
pub struct StripJob<'a> {
    pub chunk: &'a [u8],
    pub rows: Range<usize>,
    /// The strip's rows of the level's planes, if a finer level will be predicted from them.
    pub samples: Option<&'a mut [i16]>,
    pub target: Option<TargetRows<'a>>,
}

impl LevelDecoder<'_> {
    pub fn decode_strip(&self, job: StripJob, scratch: &mut Scratch) -> Result<(), StripError> {
        let Some(refinement) = self.refinement else { return self.decode_root(job, scratch) };
        dispatch!(self.select_simd_level(), simd => self.decode_with_native_width(simd, refinement, job, scratch))
    }

    /// A narrow level would leave 512-bit vectors half empty, so it uses AVX2.
    fn select_simd_level(&self) -> Level {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        if self.layout().lane_count < crate::buffer::MAX_LANES {
            return self.simd.as_avx2().map_or(self.simd, Level::Avx2);
        }
        self.simd
    }

    #[inline(always)]
    fn decode_with_native_width<S: Simd>(
        &self,
        simd: S,
        refinement: Refinement,
        job: StripJob,
        scratch: &mut Scratch,
    ) -> Result<(), StripError> {
        match S::i16s::LEN {
            8 => self.decode_rows::<S, i16x8<S>>(simd, refinement, job, scratch),
            16 => self.decode_rows::<S, i16x16<S>>(simd, refinement, job, scratch),
            _ => self.decode_rows::<S, i16x32<S>>(simd, refinement, job, scratch),
        }
    }

    fn layout(&self) -> PlaneLayout {
        PlaneLayout::new(self.width, self.metadata.planes.count())
    }

    /// The 1x1 level stores three bytes for each plane: its sample, and its 8-bit output.
    fn decode_root(&self, job: StripJob, scratch: &mut Scratch) -> Result<(), StripError> {
        let layout = self.layout();
        let expected = 3 * layout.plane_count;
        if job.chunk.len() != expected {
            return Err(StripError::WrongRootLength { expected, found: job.chunk.len() });
        }
        let (planes, _) = job.chunk.as_chunks::<3>();
        if let Some(samples) = job.samples {
            for (line, &[low, high, _]) in samples.chunks_mut(layout.line_stride).zip(planes) {
                line.fill(i16::from_le_bytes([low, high]));
            }
        }
        if let Some(target) = job.target {
            let row: [[u8; 16]; 4] =
                std::array::from_fn(|plane| [planes.get(plane).map_or(0, |&[.., value]| value); _]);
            let mut writer = RowWriter::new(self.metadata, target, &mut scratch.output.staging)?;
            dispatch!(self.simd, simd => writer.write_row::<_, i16x8<_>>(simd, &row.map(bytemuck::cast)));
        }
        Ok(())
    }

    #[inline(always)]
    fn decode_rows<S: Simd, V: SampleVector<S>>(
        &self,
        simd: S,
        (parent, params): Refinement,
        job: StripJob,
        scratch: &mut Scratch,
    ) -> Result<(), StripError> {
        let metadata = self.metadata;
        let layout = self.layout();
        let height = job.rows.len();
        let parts = params.split_chunk(job.chunk)?;
        let grid = BlockGrid::for_coefficients(layout.width, height, layout.plane_count);
        let mut residuals = ResidualReader::<S, V, SUBBAND_COUNT>::new(
            simd,
            parts.coefficients,
            grid,
            Quantization::for_coefficients(metadata, params),
            &mut scratch.coefficients,
        )?;
        residuals.set_modes(ModeDecoder::new(self.simd, parts.modes, grid, &mut scratch.modes)?);
        let mut fills = FillSweep::new(
            self.simd,
            if job.target.is_some() { parts.fills } else { &[] },
            Extent::new(self.width, height as u32),
            layout.plane_count,
            params.max_fill_count.into(),
            &mut scratch.fills,
        )?;
        let mut output = match job.target {
            Some(target) => Some(OutputStage::<S, V>::new(
                simd,
                metadata,
                layout,
                params.correction.unwrap_or_default(),
                parts.corrections,
                target,
                &mut scratch.output,
            )?),
            None => None,
        };

        let mut samples = job.samples;
        for pair_index in 0..height.div_ceil(2) {
            if pair_index % BLOCK_HEIGHT == 0 {
                residuals.read_row(simd)?;
            }
            if let Some(output) = &mut output {
                output.read_corrections(simd)?;
            }
            let mut rows = samples
                .as_mut()
                .and_then(|samples| samples.split_off_mut(..2 * layout.row_stride()));
            for plane in 0..layout.plane_count {
                let row_pair = RowPair {
                    predictor: params.predictor,
                    parent,
                    parent_row: job.rows.start / 2 + pair_index,
                    plane,
                    residuals: residuals.tiles_mut(),
                    layout,
                };
                row_pair.inverse_transform(
                    simd,
                    rows.as_mut().map(|rows| layout.split_lines(rows, plane)),
                    output.as_mut().map(|output| output.row_pair_mut(plane)),
                );
            }
            while let Some(line) =
                rows.as_mut().and_then(|rows| rows.split_off_mut(..layout.line_stride))
            {
                layout.fill_border(line, metadata.description.wrap);
            }
            if let Some(output) = &mut output {
                if !fills.is_empty() {
                    apply_fills(&mut fills, 2 * pair_index, layout.plane_count, output);
                }
                output.write_rows(simd, height - 2 * pair_index);
            }
        }
        residuals.finish()?;
        Ok(output.as_ref().map_or(Ok(()), OutputStage::finish)?)
    }
}

/// Applies `fills` to rows `top` and `top + 1`, which `output` is about to write.
fn apply_fills<S: Simd, V: SampleVector<S>>(
    fills: &mut FillSweep,
    top: usize,
    plane_count: usize,
    output: &mut OutputStage<S, V>,
) {
    fills.advance_to(top);
    for plane in 0..plane_count {
        for (y, line) in (top..).zip(output.row_pair_mut(plane).lines) {
            fills.apply(y, plane, bytemuck::cast_slice_mut(line));
        }
    }
}
