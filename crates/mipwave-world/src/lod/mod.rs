//! Level-of-detail selection: a quadtree of patches that morph, so that nothing cracks or pops.
//!
//! Each node has a continuous *split* value. At 0 it is drawn. Above 0 its children are, and they
//! morph from its shape to their own as the value reaches 1. A patch corner takes the lowest value
//! among the parents that touch it, so neighbors agree along every edge. A node can split only once
//! all its own corners exceed 1, so adjacent patches differ by at most one level.

mod camera;
mod patch;

use std::cmp::Reverse;
use std::mem;

use rustc_hash::FxHashMap;

pub use self::camera::Camera;
use self::camera::Frustum;
pub use self::patch::{PATCH_CELLS, Patch, PatchId};
use crate::{Terrain, TileId};

/// The share of a node's split distance over which its children morph.
const MORPH_RANGE: f64 = 0.25;
/// How steeply a node's split value may rise as its corners' values exceed 1.
const CORNER_GAIN: f32 = 4.0;
/// The largest split value. With [`CORNER_GAIN`], it leaves children unconstrained.
const MAX_SPLIT: f32 = 1.5;
/// Tiles are requested at this multiple of the distance at which they are needed.
const PREFETCH_FACTOR: f64 = 1.2;
/// The priority of a tile outside the view, relative to one at the same distance inside it.
const OUT_OF_VIEW_PRIORITY: f32 = 0.125;

/// The trade-offs of a [`LodSelector`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LodSettings {
    /// A level is refined where its cells would be wider than this on screen. Patches and resident
    /// tiles grow with its inverse square. The split distance stays within 2 to 32 patch widths.
    pub max_cell_pixels: f32,
    /// The time over which detail fades in when its tile arrives late.
    pub fade_seconds: f32,
}

impl Default for LodSettings {
    /// 8 pixels and 0.25 s.
    fn default() -> Self {
        Self { max_cell_pixels: 8.0, fade_seconds: 0.25 }
    }
}

/// A tile that the camera needs, or soon will.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TileRequest {
    /// The tile to load or to keep.
    pub tile: TileId,
    /// Its importance, from 0 to 1. It grows with the size of its patches on screen.
    pub priority: f32,
}

/// Selects the patches to draw and the tiles to stream for one camera, for any renderer.
#[derive(Clone, Debug, Default)]
pub struct LodSelector {
    /// The settings of the next [`update`](Self::update).
    pub settings: LodSettings,
    /// The positive split values of the last update.
    splits: FxHashMap<PatchId, f32>,
    patches: Vec<Patch>,
    requests: Vec<TileRequest>,
}

/// The inputs of one update.
struct View<'a> {
    terrain: &'a Terrain,
    frustum: Frustum,
    /// A node of mip 0 would split at this distance, and one of mip `n` at 2ⁿ times it.
    base_distance: f64,
}

impl LodSelector {
    /// A selector that starts from the coarsest level.
    pub fn new(settings: LodSettings) -> Self {
        Self { settings, ..Self::default() }
    }

    /// The visible patches of the last update, from near to far.
    pub fn patches(&self) -> &[Patch] {
        &self.patches
    }

    /// The tiles to request. They surround the camera, so that turning it loads nothing.
    pub fn requests(&self) -> &[TileRequest] {
        &self.requests
    }

    /// Selects patches from the resident tiles of `terrain`. Call it once a frame, after streaming.
    ///
    /// `elapsed_seconds` is the time since the last call. Pass infinity after a cut, to skip fading.
    pub fn update(&mut self, terrain: &Terrain, camera: &Camera, elapsed_seconds: f32) {
        let [x_spacing, z_spacing] = terrain.placement().spacing;
        let patch_widths =
            camera.focal_pixels / (self.settings.max_cell_pixels * PATCH_CELLS as f32);
        let patch_widths = if patch_widths.is_nan() { 2.0 } else { patch_widths.clamp(2.0, 32.0) };
        let base_distance = f64::from(patch_widths * PATCH_CELLS as f32) * x_spacing.max(z_spacing);
        let view = View { terrain, frustum: Frustum::new(camera), base_distance };

        let mut priorities = FxHashMap::from_iter([(terrain.grid().root(), 1.0)]);
        PatchId::roots(terrain.grid())
            .for_each(|node| view.collect_requests(node, &mut priorities));
        self.requests.clear();
        let requests = priorities.into_iter();
        self.requests.extend(requests.map(|(tile, priority)| TileRequest { tile, priority }));
        self.requests.sort_unstable_by_key(|request| Reverse(request.tile));

        let fade_seconds = self.settings.fade_seconds;
        let max_rise =
            if fade_seconds > 0.0 { (elapsed_seconds / fade_seconds).max(0.0) } else { MAX_SPLIT };
        self.select_patches(&view, max_rise);
    }

    fn select_patches(&mut self, view: &View<'_>, max_rise: f32) {
        let grid = view.terrain.grid();
        let previous_splits = mem::take(&mut self.splits);
        self.splits.reserve(previous_splits.len());
        self.patches.clear();
        if view.terrain.tile(grid.root()).is_none() {
            return;
        }
        // Breadth first, as a node's corners depend on every parent around it.
        let mut nodes: Vec<_> = PatchId::roots(grid).collect();
        let mut index = 0;
        while let Some(&node) = nodes.get(index) {
            index += 1;
            let bounds = node.world_bounds(view.terrain);
            let distance = view.frustum.distance_to(&bounds);
            let is_visible = view.frustum.intersects(&bounds);
            if !is_visible && (node.level.0 == 0 || distance >= view.split_distance(node)) {
                continue;
            }
            let corners = [[0, 0], [1, 0], [0, 1], [1, 1]].map(|corner| {
                let parents = node.find_parents_at_corner(grid, corner);
                let get_split = |parent| self.splits.get(&parent).copied().unwrap_or(0.0);
                parents.map(get_split).fold(MAX_SPLIT, f32::min)
            });
            let limits = [
                ((1.0 - distance / view.split_distance(node)) / MORPH_RANGE) as f32,
                CORNER_GAIN * (corners.into_iter().fold(MAX_SPLIT, f32::min) - 1.0),
                previous_splits.get(&node).unwrap_or(&0.0) + max_rise,
            ];
            let split = limits.into_iter().fold(MAX_SPLIT, f32::min);
            let has_finer_tiles = || {
                node.level.0 > 0
                    && node.finer_tiles(grid).all(|tile| view.terrain.tile(tile).is_some())
            };
            if split > 0.0 && has_finer_tiles() {
                self.splits.insert(node, split);
                nodes.extend(node.children(grid));
            } else if is_visible {
                let detail = corners.map(|split| split.min(1.0));
                self.patches.push(Patch { id: node, detail, distance: distance as f32 });
            }
        }
        self.patches.sort_by(|left, right| left.distance.total_cmp(&right.distance));
    }
}

impl View<'_> {
    fn split_distance(&self, node: PatchId) -> f64 {
        self.base_distance * f64::from(1 << node.level.0)
    }

    /// Adds the tiles below `node` that are within reach, whatever is resident.
    fn collect_requests(&self, node: PatchId, priorities: &mut FxHashMap<TileId, f32>) {
        let bounds = node.world_bounds(self.terrain);
        let relative_distance = self.frustum.distance_to(&bounds) / self.split_distance(node);
        if node.level.0 == 0 || relative_distance >= PREFETCH_FACTOR {
            return;
        }
        let visibility = if self.frustum.intersects(&bounds) { 1.0 } else { OUT_OF_VIEW_PRIORITY };
        let priority = visibility / (1.0 + relative_distance as f32).powi(2);
        let grid = self.terrain.grid();
        for tile in node.finer_tiles(grid) {
            let highest = priorities.entry(tile).or_default();
            *highest = highest.max(priority);
        }
        if node.level.0 > 1 {
            node.children(grid).for_each(|child| self.collect_requests(child, priorities));
        }
    }
}
