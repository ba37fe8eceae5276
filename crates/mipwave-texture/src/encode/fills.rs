//! Makes constant areas exact, by covering their inexact texels with fills.
//!
//! Quantization error spreads from an edge into the constant area beside it. A few rectangles remove
//! it for far fewer bytes than finer coefficients or corrections would take.

use std::ops::Range;

use mipwave_types::MipLevel;

use super::reference::ReferenceChain;
use super::value_list::encode_value_list;
use crate::format::Fill;
use crate::texel::{ALPHA, Rgba};

/// A texel lies in a constant area if all texels within this distance in x and y equal it.
const RADIUS: usize = 2;
const WINDOW_SIZE: usize = 2 * RADIUS + 1;

/// The format's limit for one strip. It takes a fill for every 4 texels of the largest strip.
const MAX_FILL_COUNT: usize = i16::MAX as usize;

/// The constant areas that must decode exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExactAreas {
    All,
    Black,
}

/// What a texel of a strip still needs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Coverage {
    Optional,
    Required,
    Covered,
}

/// Finds the fills of one strip.
pub struct FillSearch<'a> {
    reference: &'a ReferenceChain<'a>,
    width: usize,
    /// The strip's reference texels.
    texels: &'a [Rgba],
    coverage: Vec<Coverage>,
}

impl<'a> FillSearch<'a> {
    /// `None` if no texel of `rows` lies in one of `areas`.
    #[inline(always)]
    pub fn new(
        reference: &'a ReferenceChain,
        level: MipLevel,
        rows: Range<usize>,
        areas: ExactAreas,
    ) -> Option<Self> {
        let extent = reference.extent.mip(level);
        let width = extent.width as usize;
        let get_row = |padded_y: usize| {
            reference.row(level, padded_y.saturating_sub(RADIUS).min(extent.height as usize - 1))
        };
        let texels = &reference.mips[level.index()][rows.start * width..rows.end * width];
        let is_eligible = |texel: Rgba| {
            let is_invisible = reference.constrains_alpha & (texel[ALPHA] == 0);
            !is_invisible & ((areas == ExactAreas::All) | (u32::from_le_bytes(texel) << 8 == 0))
        };
        if !texels.iter().fold(false, |any, &texel| any | is_eligible(texel)) {
            return None;
        }

        let mut coverage = Vec::with_capacity(texels.len());
        // Whether each texel of a row equals the next. The level's edges are extended.
        let mut is_repeated = vec![1u8; width + 2 * RADIUS];
        // For each column, the rows up to the current one in which its window has one value.
        let mut constant_heights = vec![0u8; width];
        for padded_y in rows.start..rows.end + 2 * RADIUS {
            let row = get_row(padded_y);
            for (is_repeated, (&left, &right)) in
                is_repeated[RADIUS..].iter_mut().zip(row.iter().zip(&row[1..]))
            {
                *is_repeated = u8::from(u32::from_le_bytes(left) == u32::from_le_bytes(right));
            }
            let pairs = row.iter().zip(get_row(padded_y.saturating_sub(1)));
            for ((height, window), (&texel, &above)) in constant_heights
                .iter_mut()
                .zip(is_repeated.array_windows::<{ 2 * RADIUS }>())
                .zip(pairs)
            {
                let continues = u8::from(u32::from_le_bytes(texel) == u32::from_le_bytes(above));
                let is_constant =
                    window.iter().fold(u8::from(is_eligible(texel)), |all, &flag| all & flag);
                *height = (*height * continues + 1).min(WINDOW_SIZE as u8) * is_constant;
            }
            if padded_y >= rows.start + 2 * RADIUS {
                let classify = |&height: &u8| {
                    if usize::from(height) == WINDOW_SIZE {
                        Coverage::Required
                    } else {
                        Coverage::Optional
                    }
                };
                coverage.extend(constant_heights.iter().map(classify));
            }
        }
        let has_area =
            coverage.iter().fold(false, |any, &coverage| any | (coverage == Coverage::Required));
        has_area.then_some(Self { reference, width, texels, coverage })
    }

    /// The fills that make the areas exact in the strip's `decoded` texels. They do not overlap.
    pub fn find_fills(mut self, decoded: &[Rgba]) -> Vec<Fill> {
        for (coverage, (decoded, reference)) in
            self.coverage.iter_mut().zip(decoded.iter().zip(self.texels))
        {
            *coverage = if decoded == reference { Coverage::Optional } else { *coverage };
        }
        let mut fills = Vec::new();
        for index in 0..self.coverage.len() {
            if self.coverage[index] == Coverage::Required && fills.len() < MAX_FILL_COUNT {
                let fill = self.grow_fill(index % self.width, index / self.width);
                for y in usize::from(fill.top)..usize::from(fill.top + fill.height) {
                    self.coverage[y * self.width + usize::from(fill.left)..][..fill.width.into()]
                        .fill(Coverage::Covered);
                }
                fills.push(fill);
            }
        }
        fills
    }

    /// Among the rectangles whose top row has the texel at `x` and `top`, the one that covers the most
    /// required texels.
    fn grow_fill(&self, x: usize, top: usize) -> Fill {
        let texel = self.texels[top * self.width + x];
        let mut columns = 0..self.width;
        let mut required_count = 0;
        let mut best = (0, top, columns.clone());
        for y in top..self.coverage.len() / self.width {
            let is_blocked = |&x: &usize| {
                self.texels[y * self.width + x] != texel
                    || self.coverage[y * self.width + x] == Coverage::Covered
            };
            // Stopping soon after the best height keeps the search linear in the covered area.
            if is_blocked(&x) || y - top > 2 * (best.1 - top) + 2 * WINDOW_SIZE {
                break;
            }
            let start = (columns.start..x).rfind(is_blocked).map_or(columns.start, |x| x + 1);
            let end = (x..columns.end).find(is_blocked).unwrap_or(columns.end);
            required_count -= self.count_required(columns.start..start, top..y)
                + self.count_required(end..columns.end, top..y);
            columns = start..end;
            required_count += self.count_required(columns.clone(), y..y + 1);
            if required_count > best.0 {
                best = (required_count, y, columns.clone());
            }
        }
        let (_, bottom, columns) = best;
        // A rectangle that is no wider than it needs to be blocks fewer later ones.
        let is_needed = |&x: &usize| self.count_required(x..x + 1, top..bottom + 1) > 0;
        let left = columns.clone().find(is_needed).unwrap_or(x);
        let right = columns.clone().rfind(is_needed).unwrap_or(x);
        let channels = self.reference.planes.rgba_indices();
        Fill {
            top: top as u16,
            left: left as u16,
            height: (bottom + 1 - top) as u16,
            width: (right + 1 - left) as u16,
            values: std::array::from_fn(|plane| {
                channels.get(plane).map_or(0, |&channel| texel[channel])
            }),
        }
    }

    fn count_required(&self, columns: Range<usize>, rows: Range<usize>) -> usize {
        let lines = rows.map(|y| &self.coverage[y * self.width..][columns.clone()]);
        lines
            .map(|line| line.iter().filter(|&&coverage| coverage == Coverage::Required).count())
            .sum()
    }
}

/// The fill list of a strip: each field of every fill, and then the next field.
pub fn encode_fills(fills: &[Fill], plane_count: usize) -> Vec<u8> {
    let previous_fills = std::iter::once(Fill::default()).chain(fills.iter().copied());
    let records: Vec<_> =
        fills.iter().zip(previous_fills).map(|(fill, previous)| fill.to_fields(previous)).collect();
    let list_field = |field: usize| records.iter().map(move |record| record[field]);
    let values: Vec<i16> =
        (0..Fill::GEOMETRY_FIELD_COUNT + plane_count).flat_map(list_field).collect();
    if values.is_empty() { Vec::new() } else { encode_value_list(&values) }
}
