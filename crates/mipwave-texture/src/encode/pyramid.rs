//! The forward Haar transform of mip 0: the pyramid of means, and each level's coefficients.

use bytemuck::cast_slice;
use fearless_simd::{Simd, dispatch, i16x16};
use mipwave_coefficients::BLOCK_WIDTH;
use mipwave_haar::rows::Quads;
use mipwave_types::{Extent, MipLevel};

use super::reference::ReferenceChain;
use crate::error::Error;
use crate::execution::ExecutionOptions;
use crate::format::{BlockLine, LOSSY_FRACTION_BITS, SUBBAND_COUNT, StripLayout};
use crate::planes::Planes;

/// Constrained alphas of 0 and 255 are coded this far outside 0..=255, so that clamping removes
/// most of their error.
const ALPHA_OVERSHOOT: i16 = 6;

pub struct HaarPyramid<'a> {
    pub reference: &'a ReferenceChain<'a>,
    pub is_lossless: bool,
    pub execution: ExecutionOptions,
    /// From level 1.
    means: Vec<Planes>,
}

/// Reusable memory for transforming a pair of rows.
#[derive(Default)]
pub struct TransformBuffers {
    lines: [Vec<i16>; 2],
    /// The means of the last pair transformed.
    pub means: Vec<i16>,
}

impl<'a> HaarPyramid<'a> {
    pub fn new(
        reference: &'a ReferenceChain<'a>,
        is_lossless: bool,
        execution: ExecutionOptions,
    ) -> Result<Self, Error> {
        let mut pyramid = Self { reference, is_lossless, execution, means: Vec::new() };
        for level in (0..reference.extent.mip_count() - 1).map(MipLevel) {
            let means = pyramid.compute_means(level)?;
            pyramid.means.push(means);
        }
        Ok(pyramid)
    }

    /// The next coarser level after `level`.
    fn compute_means(&self, level: MipLevel) -> Result<Planes, Error> {
        let extent = self.reference.extent.mip(MipLevel(level.0 + 1));
        let mut planes = Planes::new(extent, self.reference.planes.count())?;
        let strips = StripLayout::new(extent);
        let layout = planes.layout;
        let jobs = planes.strips_mut(strips, 0..strips.strip_count()).enumerate();
        self.execution.map_jobs(
            jobs,
            &mut TransformBuffers::default(),
            |buffers, (strip, samples)| {
                let mut subbands = self.allocate_subbands(level);
                for (y, row) in
                    strips.row_range(strip).zip(samples.chunks_exact_mut(layout.row_stride()))
                {
                    for (plane, line) in row.chunks_exact_mut(layout.line_stride).enumerate() {
                        self.transform_row_pair(
                            level,
                            y,
                            plane,
                            buffers,
                            subbands.each_mut().map(Vec::as_mut_slice),
                        );
                        line[layout.lane_count..][..layout.width]
                            .copy_from_slice(&buffers.means[..layout.width]);
                    }
                }
            },
        );
        Ok(planes)
    }

    /// The sample of `plane` in the 1x1 level.
    pub fn root_sample(&self, plane: usize) -> i16 {
        let mut line = [0];
        self.load_line(MipLevel(self.means.len() as u8), 0, plane, &mut line);
        line[0]
    }

    /// Buffers for the coefficients of one pair of rows of `level`.
    fn allocate_subbands(&self, level: MipLevel) -> [Vec<BlockLine>; SUBBAND_COUNT] {
        let group_count =
            (self.reference.extent.mip(level).width as usize).div_ceil(2 * BLOCK_WIDTH);
        std::array::from_fn(|_| vec![[0; BLOCK_WIDTH]; group_count])
    }

    /// Transforms rows `2 * pair_index` and the next into `subbands` and `buffers.means`. For an
    /// odd size, the last row or column is repeated.
    #[inline(never)]
    pub fn transform_row_pair(
        &self,
        level: MipLevel,
        pair_index: usize,
        plane: usize,
        buffers: &mut TransformBuffers,
        subbands: [&mut [BlockLine]; SUBBAND_COUNT],
    ) {
        dispatch!(self.execution.simd, simd => self.transform_row_pair_simd(simd, level, pair_index, plane, buffers, subbands));
    }

    #[inline(always)]
    fn transform_row_pair_simd<S: Simd>(
        &self,
        simd: S,
        level: MipLevel,
        pair_index: usize,
        plane: usize,
        buffers: &mut TransformBuffers,
        [horizontal, vertical, diagonal]: [&mut [BlockLine]; SUBBAND_COUNT],
    ) {
        let Extent { width, height } = self.reference.extent.mip(level);
        let width = width as usize;
        let quad_count = horizontal.len() * BLOCK_WIDTH;
        for (y, line) in (2 * pair_index..).zip(&mut buffers.lines) {
            line.resize(2 * quad_count, 0);
            self.load_line(level, y.min(height as usize - 1), plane, &mut line[..width]);
            let last_sample = line[width - 1];
            line[width..].fill(last_sample);
        }
        buffers.means.resize(quad_count, 0);
        let [top, bottom] = &buffers.lines;
        let segments = cast_slice(top).iter().zip(cast_slice(bottom));
        for (group, ((top, bottom), mean)) in
            segments.zip(buffers.means.as_chunks_mut().0).enumerate()
        {
            let coefficients = Quads::<i16x16<S>>::load(simd, [top, bottom]).forward();
            *mean = *coefficients.mean;
            horizontal[group] = *coefficients.details[0];
            vertical[group] = *coefficients.details[1];
            diagonal[group] = *coefficients.details[2];
        }
    }

    #[inline(always)]
    fn load_line(&self, level: MipLevel, y: usize, plane: usize, line: &mut [i16]) {
        if let Some(index) = level.index().checked_sub(1) {
            return line.copy_from_slice(&self.means[index].line(y, plane)[..line.len()]);
        }
        let fraction_bits = if self.is_lossless { 0 } else { LOSSY_FRACTION_BITS };
        let has_overshoot = self.reference.is_constrained_alpha(plane) && !self.is_lossless;
        let overshoot = if has_overshoot { ALPHA_OVERSHOOT } else { 0 };
        for (sample, value) in line.iter_mut().zip(self.reference.line(level, y, plane)) {
            let direction = i16::from(value == 255) - i16::from(value == 0);
            *sample = (value + direction * overshoot) << fraction_bits;
        }
    }
}
