//! Intervals of heights, and the minimum and maximum pyramid over a grid of them.

use crate::Extent;

/// A closed interval of heights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HeightBounds {
    /// The lowest height.
    pub min: f32,
    /// The highest height.
    pub max: f32,
}

impl HeightBounds {
    /// The bounds of an area that has only holes.
    pub const EMPTY: Self = Self { min: f32::INFINITY, max: f32::NEG_INFINITY };

    /// The bounds of `heights`, ignoring NaN.
    #[inline]
    pub fn from_heights(heights: &[f32]) -> Self {
        // Independent lanes let the loop vectorize.
        let mut mins = [f32::INFINITY; 8];
        let mut maxes = [f32::NEG_INFINITY; 8];
        let (groups, remainder) = heights.as_chunks::<8>();
        for group in groups {
            for (lane, &height) in group.iter().enumerate() {
                mins[lane] = if height < mins[lane] { height } else { mins[lane] };
                maxes[lane] = if height > maxes[lane] { height } else { maxes[lane] };
            }
        }
        let lanes = mins.into_iter().zip(maxes).map(|(min, max)| Self { min, max });
        lanes.chain(remainder.iter().copied().map(Self::from)).fold(Self::EMPTY, Self::union)
    }

    /// Whether the interval holds no height.
    pub fn is_empty(self) -> bool {
        self.min > self.max
    }

    /// The smallest interval that covers both. A NaN in `other` is ignored.
    #[inline]
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self {
            min: if other.min < self.min { other.min } else { self.min },
            max: if other.max > self.max { other.max } else { self.max },
        }
    }

    /// Extends both ends by at least `margin`.
    #[must_use]
    pub fn widen(self, margin: f32) -> Self {
        if margin == 0.0 || self.is_empty() {
            return self;
        }
        Self { min: (self.min - margin).next_down(), max: (self.max + margin).next_up() }
    }
}

impl From<f32> for HeightBounds {
    #[inline]
    fn from(height: f32) -> Self {
        Self { min: height, max: height }
    }
}

/// A quadtree of bounds. Tier 0 holds the leaves, and each further tier the unions of 2x2 nodes.
#[derive(Clone, Debug, PartialEq)]
pub struct BoundsPyramid {
    nodes: Vec<HeightBounds>,
    /// The index of each tier's first node, and the tier's size.
    tiers: Vec<(usize, Extent)>,
}

impl BoundsPyramid {
    /// Builds the pyramid over the row-major `leaves`.
    ///
    /// # Panics
    /// Unless there are `extent.area()` leaves, and at least one.
    pub fn new(mut extent: Extent, leaves: Vec<HeightBounds>) -> Self {
        assert!(!leaves.is_empty() && leaves.len() as u64 == extent.area());
        let mut tiers = vec![(0, extent)];
        let mut node_count = leaves.len();
        while extent.area() > 1 {
            extent = Extent::new(extent.width.div_ceil(2), extent.height.div_ceil(2));
            tiers.push((node_count, extent));
            node_count += extent.area() as usize;
        }
        let mut pyramid = Self { nodes: leaves, tiers };
        pyramid.nodes.reserve_exact(node_count - pyramid.nodes.len());
        for tier in 1..pyramid.tiers.len() {
            let Extent { width, height } = pyramid.tiers[tier].1;
            for row in 0..height {
                for column in 0..width {
                    pyramid.nodes.push(pyramid.unite_children(tier, column, row));
                }
            }
        }
        pyramid
    }

    /// The bounds of a node, which are empty outside the grid. Tiers above the top repeat it.
    #[inline]
    pub fn get(&self, tier: usize, column: u32, row: u32) -> HeightBounds {
        let (start, Extent { width, height }) = self.tiers[tier.min(self.tiers.len() - 1)];
        if column < width && row < height {
            self.nodes[start + (row * width + column) as usize]
        } else {
            HeightBounds::EMPTY
        }
    }

    /// The union of all leaves.
    pub fn total(&self) -> HeightBounds {
        self.get(usize::MAX, 0, 0)
    }

    /// The leaves, in row-major order.
    pub fn leaves(&self) -> &[HeightBounds] {
        &self.nodes[..self.tiers[0].1.area() as usize]
    }

    /// Replaces a leaf, which must lie within the grid, and updates the nodes above it.
    pub fn set_leaf(&mut self, column: u32, row: u32, bounds: HeightBounds) {
        self.nodes[(row * self.tiers[0].1.width + column) as usize] = bounds;
        for tier in 1..self.tiers.len() {
            let (start, extent) = self.tiers[tier];
            let [column, row] = [column >> tier, row >> tier];
            self.nodes[start + (row * extent.width + column) as usize] =
                self.unite_children(tier, column, row);
        }
    }

    /// The heap memory that this value holds.
    pub fn heap_bytes(&self) -> usize {
        self.nodes.capacity() * size_of::<HeightBounds>()
            + self.tiers.capacity() * size_of::<(usize, Extent)>()
    }

    fn unite_children(&self, tier: usize, column: u32, row: u32) -> HeightBounds {
        let get_child = |x, y| self.get(tier - 1, 2 * column + x, 2 * row + y);
        get_child(0, 0).union(get_child(1, 0)).union(get_child(0, 1).union(get_child(1, 1)))
    }
}
