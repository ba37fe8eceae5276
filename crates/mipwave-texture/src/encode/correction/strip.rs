//! Codes the corrections of one strip, at given steps.

use std::ops::Range;

use mipwave_coefficients::{BLOCK_HEIGHT, BLOCK_WIDTH, Block, ScanOrder, SectionWriter};
use mipwave_types::MipLevel;

use super::constraint::{Constraint, ErrorBound, is_beside_outline};
use crate::encode::color_transform::project_block;
use crate::encode::context::PassContext;
use crate::encode::quantizer::RdoQuantizer;
use crate::encode::reconstruction::ReconstructionLevels;
use crate::format::{BlockGrid, BlockLine, CorrectionParams};
use crate::planes::Planes;

/// What must be added to `sample` to give the 8-bit `reference`. It is 0 for a sample that
/// clamping takes to a reference of 0 or 255.
#[inline(always)]
pub fn compute_residual(reference: i16, sample: i16, fraction_bits: u32) -> i16 {
    let residual = (reference << fraction_bits).saturating_sub(sample);
    if (reference == 0) & (residual > 0) | (reference == 255) & (residual < 0) {
        0
    } else {
        residual
    }
}

pub struct CorrectionEncoder<'a> {
    pub context: &'a PassContext<'a>,
    pub level: MipLevel,
    pub fraction_bits: u32,
    pub decoded: &'a Planes,
    pub params: CorrectionParams,
    /// See [`RdoQuantizer::distortion_weight`].
    pub distortion_weights: [f32; 4],
}

impl CorrectionEncoder<'_> {
    /// The correction section of the strip with `rows`. `residuals` is reusable memory.
    #[inline(always)]
    pub fn encode_strip(&self, rows: Range<usize>, residuals: &mut Vec<BlockLine>) -> Vec<u8> {
        let context = self.context;
        let layout = self.decoded.layout;
        let grid = BlockGrid::for_corrections(layout.width, rows.len(), layout.plane_count);
        let forward_matrix = context.color_transform.forward_matrix();
        // The coefficients already approximate mip 0, so it only has constraints to enforce.
        let has_residuals = self.level != MipLevel::FULL;
        let mut section = SectionWriter::new(context.execution.simd);
        for (block_row, y) in rows.clone().step_by(BLOCK_HEIGHT).enumerate() {
            let block_rows = y..rows.end.min(y + BLOCK_HEIGHT);
            if has_residuals {
                self.compute_residuals(grid, block_rows.clone(), residuals);
            }
            for (component, &step) in self.params.steps[..grid.component_count].iter().enumerate() {
                let quantizer = RdoQuantizer {
                    execution: context.execution,
                    levels: &ReconstructionLevels::UNIFORM,
                    distortion_weight: self.distortion_weights[component],
                    max_magnitude: i16::MAX / step,
                    effort: context.settings.effort,
                };
                let plane_weights =
                    forward_matrix[component].map(|weight| weight / f32::from(step));
                let constraint = Constraint::find(context, self.level, component);
                for column in 0..grid.column_count {
                    let position =
                        (block_row * grid.component_count + component) * grid.column_count + column;
                    let mut block = None;
                    if has_residuals {
                        let lines = project_block(residuals, grid, plane_weights, 0, column);
                        if quantizer.has_significant_coefficients(&lines) {
                            let values = ScanOrder::ColumnMajor.scan(&lines);
                            let zero_cost = quantizer.compute_distortion(&values);
                            block = quantizer
                                .quantize(&values, position, &section, zero_cost)
                                .map(|block| (block.indices, block.class));
                        }
                    }
                    if let Some(constraint) = constraint {
                        let mut indices = block.map_or([0; _], |(indices, _)| indices);
                        if self.enforce_constraint(
                            &mut indices,
                            constraint,
                            step,
                            block_rows.clone(),
                            column,
                        ) {
                            block =
                                Some((indices, section.rate_model().select_class(&indices).class));
                        }
                    }
                    if let Some((indices, class)) = block {
                        section.push(position, &indices, class, ScanOrder::ColumnMajor);
                    }
                }
            }
        }
        section.finish(context.table_policy())
    }

    /// Fills `buffer` with the row of blocks that covers `rows`.
    #[inline(always)]
    fn compute_residuals(&self, grid: BlockGrid, rows: Range<usize>, buffer: &mut Vec<BlockLine>) {
        let fraction_bits = self.fraction_bits;
        buffer.clear();
        buffer.resize(grid.row_buffer_len(), [0; BLOCK_WIDTH]);
        for (line, y) in rows.enumerate() {
            for (plane, &bias) in self.params.bias[..grid.component_count].iter().enumerate() {
                let residuals = buffer[grid.line_offset(plane, 0, line)..].as_flattened_mut();
                let pairs = self
                    .context
                    .reference
                    .line(self.level, y, plane)
                    .zip(self.decoded.line(y, plane));
                for (residual, (reference, &sample)) in residuals.iter_mut().zip(pairs) {
                    *residual =
                        compute_residual(reference, sample.saturating_add(bias), fraction_bits);
                }
            }
        }
    }

    /// Changes each of `indices` by the least amount that satisfies `constraint`, for the
    /// block at `rows` and `column`. Returns whether any changed.
    #[inline(always)]
    fn enforce_constraint(
        &self,
        indices: &mut Block,
        constraint: Constraint,
        step: i16,
        rows: Range<usize>,
        column: usize,
    ) -> bool {
        let step = i32::from(step);
        let plane = constraint.plane;
        let fraction_bits = self.fraction_bits;
        let channel = self.context.reference.planes.rgba_indices()[plane];
        // What the decoder adds to a sample before it discards the fractional bits.
        let offset = i32::from(self.params.bias[plane]) + (1 << self.fraction_bits >> 1);
        let x = column * BLOCK_WIDTH;
        let original = *indices;
        for (line, y) in rows.enumerate() {
            let texels = &self.context.reference.row(self.level, y)[x..];
            let pairs = texels.iter().zip(&self.decoded.line(y, plane)[x..]);
            let line_indices = indices[line..].iter_mut().step_by(BLOCK_HEIGHT);
            for (x, (index, (texel, &sample))) in (x..).zip(line_indices.zip(pairs)) {
                let reference = i16::from(texel[channel]);
                let corrected = i32::from(sample) + i32::from(*index) * step + offset;
                let value = (corrected >> fraction_bits).clamp(0, 255) as i16;
                let [min, max] = match constraint.bound {
                    Some(ErrorBound { max_error, has_exact_outline: true })
                        if value != reference
                            && is_beside_outline(self.context, plane, [x, y], max_error) =>
                    {
                        [reference; 2]
                    }
                    _ => constraint.get_range(reference),
                };
                if value < min {
                    *index -=
                        (corrected - (i32::from(min) << fraction_bits)).div_euclid(step) as i16;
                } else if value > max {
                    *index -= (corrected - (i32::from(max + 1) << fraction_bits)).div_euclid(step)
                        as i16
                        + 1;
                }
            }
        }
        *indices != original
    }
}
