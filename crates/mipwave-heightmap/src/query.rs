//! Heights and normals at single positions, decoded directly from the blocks.

use crate::layout::Level;
use crate::{Error, Heightmap, MipLevel};

impl Heightmap {
    /// One sample of mip 0, or NaN for a hole. Coordinates are clamped to the edge.
    #[inline]
    pub fn sample(&self, x: u32, y: u32) -> f32 {
        self.decode_sample(&self.layout.levels[0], x, y)
    }

    /// Like [`sample`](Self::sample), with `x` and `y` in samples of mip `level`.
    ///
    /// # Errors
    /// If the map has no mip `level`.
    pub fn sample_mip(&self, level: MipLevel, x: u32, y: u32) -> Result<f32, Error> {
        Ok(self.decode_sample(self.layout.level(level)?, x, y))
    }

    /// The bilinear height at a position in samples, which is clamped to the map.
    ///
    /// It is NaN where a hole has nonzero weight.
    pub fn height_at(&self, x: f32, y: f32) -> f32 {
        let [x, y] = self.clamp_position([x, y]);
        let column = x as u32;
        let row = y as u32;
        let interpolate_row = |row| lerp(x - column as f32, |dx| self.sample(column + dx, row));
        lerp(y - row as f32, |dy| interpolate_row(row + dy))
    }

    /// The unit normal at a position, as (x, up, y), for samples that are `spacing` apart.
    ///
    /// It uses central differences, and one-sided differences next to an edge or a hole.
    pub fn normal_at(&self, x: f32, y: f32, spacing: f32) -> [f32; 3] {
        let center = self.clamp_position([x, y]);
        let slope = |axis: usize| {
            let [(start, start_height), (end, end_height)] = [-1.0, 1.0].map(|offset| {
                let mut neighbor = center;
                neighbor[axis] += offset;
                let neighbor = self.clamp_position(neighbor);
                match self.height_at(neighbor[0], neighbor[1]) {
                    height if height.is_nan() => (center[axis], self.height_at(x, y)),
                    height => (neighbor[axis], height),
                }
            });
            let difference = end_height - start_height;
            if end > start && !difference.is_nan() { difference / (end - start) } else { 0.0 }
        };
        let normal = [-slope(0), spacing, -slope(1)].map(f64::from);
        let length = normal.iter().map(|component| component * component).sum::<f64>().sqrt();
        normal.map(|component| (component / length) as f32)
    }

    #[inline]
    fn decode_sample(&self, level: &Level, x: u32, y: u32) -> f32 {
        let x = x.min(level.extent.width - 1);
        let y = y.min(level.extent.height - 1);
        let block = level.block;
        let index = level
            .block_index(x >> block.width.trailing_zeros(), y >> block.height.trailing_zeros());
        self.decoder().decode_sample(
            &self.blocks[index],
            x & (block.width - 1),
            y & (block.height - 1),
        )
    }

    /// Applies `max` before `min`, so that NaN becomes 0.
    fn clamp_position(&self, [x, y]: [f32; 2]) -> [f32; 2] {
        let extent = self.extent();
        [(x, extent.width), (y, extent.height)]
            .map(|(coordinate, length)| coordinate.max(0.0).min((length - 1) as f32))
    }
}

/// Interpolates from `endpoint(0)` to `endpoint(1)`, which is evaluated only if `weight` is positive.
fn lerp(weight: f32, endpoint: impl Fn(u32) -> f32) -> f32 {
    let first = endpoint(0);
    if weight > 0.0 { first + (endpoint(1) - first) * weight } else { first }
}
