//! Ray casts: a front-to-back walk of the bounds' quadtree, down to the triangles.
//!
//! The walk partitions the ray's parameter range, so no ridge can fall between two steps. It also
//! carries over whether the ray is above the surface, so rounding cannot open a gap at an edge.

use super::cell::Cell;
use super::query::slope_to_normal;
use super::resident::LEAF_SIZE_LOG2;
use super::{ResidentTile, Terrain};
use crate::{HeightBounds, MipLevel, TILE_SIZE, TileId};

const TILE_SIZE_LOG2: u32 = TILE_SIZE.ilog2();

/// A ray in world space, as (x, up, z).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: [f64; 3],
    /// Its direction, of any nonzero length.
    pub direction: [f64; 3],
    /// Its length in meters, which may be infinite.
    pub max_distance: f64,
}

/// Where a [`Ray`] meets the surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The meters from the ray's origin.
    pub distance: f64,
    /// The point on the ray.
    pub position: [f64; 3],
    /// The unit normal of the triangle.
    pub normal: [f32; 3],
    /// The level of the triangle. It is 0 wherever full detail is resident.
    pub level: MipLevel,
}

impl Terrain {
    /// The first point at which `ray` passes from above the triangles to below them.
    ///
    /// Rays pass through holes, and through the surface from below. A ray with a zero direction or
    /// a non-finite component hits nothing.
    pub fn cast_ray(&self, ray: &Ray) -> Option<Hit> {
        let [x, y, z] = ray.direction;
        let length = x.hypot(y).hypot(z);
        let direction = ray.direction.map(|component| component / length);
        if !ray.origin.iter().chain(&direction).all(|component| component.is_finite()) {
            return None;
        }
        let placement = self.placement();
        let step = [direction[0] / placement.spacing[0], direction[2] / placement.spacing[1]];
        let mut walk = Walk {
            terrain: self,
            origin: placement.to_samples([ray.origin[0], ray.origin[2]]),
            step,
            inverse_step: step.map(f64::recip),
            height: ray.origin[1],
            rise: direction[1],
            is_above: false,
        };
        let root = self.grid.root();
        let span = walk.clip_to_world(ray.max_distance, self.tile_bounds(root))?;
        let root_node = Node { size_log2: TILE_SIZE_LOG2 + u32::from(root.level.0), x: 0, y: 0 };
        let Crossing { distance, slope, level } = walk.visit(root_node, None, span)?;
        let cell_size = f64::from(1 << level.0);
        Some(Hit {
            distance,
            position: [0, 1, 2].map(|axis| ray.origin[axis] + direction[axis] * distance),
            normal: slope_to_normal([0, 1].map(|i| slope[i] / (placement.spacing[i] * cell_size))),
            level,
        })
    }
}

/// A square of 2^`size_log2` cells of mip 0, at column `x` and row `y` of such squares.
#[derive(Clone, Copy)]
struct Node {
    size_log2: u32,
    x: u32,
    y: u32,
}

/// The first and last distance along the ray.
type Span = [f64; 2];

struct Crossing {
    distance: f64,
    /// The rise across one cell of `level`.
    slope: [f64; 2],
    level: MipLevel,
}

/// A ray with x and z in samples of mip 0, parameterized by its distance in meters.
struct Walk<'a> {
    terrain: &'a Terrain,
    origin: [f64; 2],
    step: [f64; 2],
    inverse_step: [f64; 2],
    height: f64,
    rise: f64,
    /// Whether the ray is above the surface at the end of the spans visited so far.
    is_above: bool,
}

impl<'a> Walk<'a> {
    fn clip_to_world(&self, max_distance: f64, bounds: HeightBounds) -> Option<Span> {
        let extent = self.terrain.grid.extent();
        // The margin keeps a crossing at the lowest or highest point away from the span's ends.
        let bounds = bounds.widen(1.0);
        let slabs = [
            (self.origin[0], self.step[0], 0.0, f64::from(extent.width - 1)),
            (self.origin[1], self.step[1], 0.0, f64::from(extent.height - 1)),
            (self.height, self.rise, bounds.min.into(), bounds.max.into()),
        ];
        let mut span = [0.0, max_distance];
        for (origin, step, min, max) in slabs {
            if step != 0.0 {
                let [first, second] = [(min - origin) / step, (max - origin) / step];
                span = [first.min(second).max(span[0]), first.max(second).min(span[1])];
            } else if !(min..=max).contains(&origin) {
                return None;
            }
        }
        (max_distance >= 0.0 && span[0] <= span[1] && span[1].is_finite()).then_some(span)
    }

    /// `tile` is the finest resident tile over `node`, or `None` above the tiles of mip 0.
    fn visit(
        &mut self,
        node: Node,
        mut tile: Option<&'a ResidentTile>,
        span: Span,
    ) -> Option<Crossing> {
        if let Some(level) = node.size_log2.checked_sub(TILE_SIZE_LOG2) {
            let id = TileId::new(MipLevel(level as u8), node.x, node.y);
            if self.can_skip(self.terrain.tile_bounds(id), span) {
                return None;
            }
            if level == 0 {
                let [x, y] = id.origin();
                let Some(finest) = self.terrain.find_finest_tile(MipLevel::FULL, x, y) else {
                    self.is_above = false;
                    return None;
                };
                tile = Some(finest);
            }
        }
        if let Some(tile) = tile {
            let cells_log2 = node.size_log2 - u32::from(tile.id().level.0);
            if cells_log2 == 0 {
                return self.intersect_cell(node, tile, span);
            }
            let mask = (TILE_SIZE >> cells_log2) - 1;
            if let Some(tier) = cells_log2.checked_sub(LEAF_SIZE_LOG2)
                && self.can_skip(tile.bounds.get(tier as usize, node.x & mask, node.y & mask), span)
            {
                return None;
            }
        }
        self.visit_children(node, tile, span)
    }

    #[inline]
    fn visit_children(
        &mut self,
        node: Node,
        tile: Option<&'a ResidentTile>,
        [mut start, end]: Span,
    ) -> Option<Crossing> {
        let size_log2 = node.size_log2 - 1;
        let (mut x, mut x_crossing) = self.split_axis(0, node.x, size_log2, start);
        let (mut y, mut y_crossing) = self.split_axis(1, node.y, size_log2, start);
        loop {
            let next = if x_crossing < y_crossing { x_crossing } else { y_crossing };
            if next >= end {
                return self.visit(Node { size_log2, x, y }, tile, [start, end]);
            }
            if let Some(crossing) = self.visit(Node { size_log2, x, y }, tile, [start, next]) {
                return Some(crossing);
            }
            if next == x_crossing {
                x ^= 1;
                x_crossing = f64::INFINITY;
            } else {
                y ^= 1;
                y_crossing = f64::INFINITY;
            }
            start = next;
        }
    }

    /// The child of node `index` that the ray is in at `start`, and the distance at which it enters
    /// the other child, which is infinite if it never does.
    #[inline]
    fn split_axis(&self, axis: usize, index: u32, child_size_log2: u32, start: f64) -> (u32, f64) {
        let offset = f64::from((2 * index + 1) << child_size_log2) - self.origin[axis];
        if self.inverse_step[axis].is_infinite() {
            return (2 * index + u32::from(offset <= 0.0), f64::INFINITY);
        }
        let crossing = offset * self.inverse_step[axis];
        let is_ahead = crossing > start;
        let is_in_second = is_ahead == (self.step[axis] < 0.0);
        (2 * index + u32::from(is_in_second), if is_ahead { crossing } else { f64::INFINITY })
    }

    /// Whether the ray stays clear of `bounds` during `span`.
    #[inline]
    fn can_skip(&mut self, bounds: HeightBounds, span: Span) -> bool {
        let [first, last] = span.map(|distance| self.height + self.rise * distance);
        if first > bounds.max.into() && last > bounds.max.into() {
            self.is_above = true;
            return true;
        }
        !self.is_above && first < bounds.min.into() && last < bounds.min.into()
    }

    fn intersect_cell(&mut self, node: Node, tile: &ResidentTile, span: Span) -> Option<Crossing> {
        let cell = Cell::load(tile, node.x, node.y);
        let scale = f64::from(1 << node.size_log2).recip();
        let Self { origin, step, height, rise, .. } = *self;
        let to_cell = |distance: f64| {
            let [x, y] = [0, 1].map(|axis| (origin[axis] + step[axis] * distance) * scale);
            [x - f64::from(node.x), y - f64::from(node.y)]
        };
        let [start, end] = span;
        let [start_side, end_side] = span.map(to_cell).map(|[x, y]| x + y - 1.0);
        let diagonal = (start_side * end_side < 0.0)
            .then(|| start + (end - start) * start_side / (start_side - end_side));
        let pieces = [Some([start, diagonal.unwrap_or(end)]), diagonal.map(|split| [split, end])];

        for [start, end] in pieces.into_iter().flatten() {
            let triangle = cell.get_triangle(to_cell(start.midpoint(end)));
            // In a hole both clearances are NaN, which fails every comparison below.
            let [first, last] = [start, end]
                .map(|distance| height + rise * distance - triangle.get_height(to_cell(distance)));
            let distance = if first >= 0.0 && last <= 0.0 && first > last {
                start + (end - start) * first / (first - last)
            } else if self.is_above && first < 0.0 {
                start
            } else {
                self.is_above = last > 0.0;
                continue;
            };
            return Some(Crossing { distance, slope: triangle.slope, level: tile.id().level });
        }
        None
    }
}
