//! Level-of-detail selection: the morphed surface has no cracks in space and no jumps in time.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use mipwave_world::{Camera, LodSelector, LodSettings, MipLevel, Options, Patch, PatchId, Terrain};
use proptest::prelude::*;

use crate::support::*;

const WIDTH: u32 = 2049;
const HEIGHT: u32 = 600;

static FILE: LazyLock<Vec<u8>> =
    LazyLock::new(|| encode(&create_map(WIDTH, HEIGHT, get_hill_height), &Options::new(0.1)));
static TERRAIN: LazyLock<Terrain> = LazyLock::new(|| load(&FILE));

/// A camera that culls nothing, with a split distance of 3 patch widths.
fn create_camera(position: [f64; 3]) -> Camera {
    Camera { position, view_projection: [[0.0; 4]; 4], focal_pixels: 768.0 }
}

/// The surface that a renderer draws, computed as [`Patch`] documents.
struct Surface<'a> {
    terrain: &'a Terrain,
    patches: HashMap<PatchId, Patch>,
}

impl<'a> Surface<'a> {
    fn new(terrain: &'a Terrain, selector: &LodSelector) -> Self {
        Self {
            terrain,
            patches: selector.patches().iter().map(|patch| (patch.id, *patch)).collect(),
        }
    }

    /// The only patch that covers the cell at (`x`, `y`) of mip 0.
    fn find_patch(&self, x: u32, y: u32) -> &Patch {
        let get_id = |level: u8| PatchId {
            level: MipLevel(level),
            column: x >> (5 + level),
            row: y >> (5 + level),
        };
        let found: Vec<_> = (0..5).filter_map(|level| self.patches.get(&get_id(level))).collect();
        assert_eq!(found.len(), 1, "the patches at ({x}, {y})");
        found[0]
    }

    /// The height of `patch` at sample (`x`, `y`) of mip 0.
    fn get_height(&self, patch: &Patch, x: u32, y: u32) -> f32 {
        let level = patch.id.level;
        let get_vertex = |x: u32, y: u32| {
            let [left, top] = patch.id.origin();
            let [u, v] = [x - left, y - top].map(|offset| offset as f32 / 32.0);
            let [a, b, c, d] = patch.detail;
            let detail = (a + (b - a) * u) * (1.0 - v) + (c + (d - c) * u) * v;
            let coarse =
                interpolate(x, y, 1, |x, y| self.terrain.sample_mip(MipLevel(level.0 + 1), x, y));
            coarse + (self.terrain.sample_mip(level, x, y) - coarse) * detail
        };
        interpolate(x, y, level.0, get_vertex)
    }

    fn sample_everywhere(&self) -> Vec<f32> {
        let positions = (0..HEIGHT - 20)
            .step_by(23)
            .flat_map(|y| (0..WIDTH - 1).step_by(19).map(move |x| (x, y)));
        positions.map(|(x, y)| self.get_height(self.find_patch(x, y), x, y)).collect()
    }
}

/// Interpolates on the triangles of a grid whose vertices are 2^`shift` apart.
fn interpolate(x: u32, y: u32, shift: u8, get_vertex: impl Fn(u32, u32) -> f32) -> f32 {
    let [u, v] = [x, y].map(|coordinate| (coordinate % (1 << shift)) as f32 / (1 << shift) as f32);
    let weights = match u + v - 1.0 {
        excess @ ..=0.0 => [-excess, u, v, 0.0],
        excess => [0.0, 1.0 - v, 1.0 - u, excess],
    };
    let terms = (0..4).zip(weights).filter(|&(_, weight)| weight > 0.0);
    terms.map(|(i, weight)| weight * get_vertex((x >> shift) + i % 2, (y >> shift) + i / 2)).sum()
}

proptest! {
    #![proptest_config(proptest_config(12))]

    #[test]
    fn patches_meet_exactly_whatever_is_resident(
        position in [0.0..2048.0, 0.0..200.0, 0.0..600.0],
        seed: u32,
        frame_count in 3..40,
    ) {
        let terrain = load_partly(&FILE, |tile| hash(tile.column, 9 * tile.row + u32::from(tile.level.0), seed) < 0.9);
        let mut selector = LodSelector::default();
        (0..frame_count).for_each(|_| selector.update(&terrain, &create_camera(position), 0.05));
        let surface = Surface::new(&terrain, &selector);
        let vertical_edges = (32..WIDTH - 1).step_by(32).flat_map(|x| (0..HEIGHT - 1).step_by(7).map(move |y| ([x, y], [x - 1, y])));
        let horizontal_edges = (32..HEIGHT).step_by(32).flat_map(|y| (0..WIDTH - 1).step_by(7).map(move |x| ([x, y], [x, y - 1])));
        for ([x, y], neighbor) in vertical_edges.chain(horizontal_edges) {
            let patches = [surface.find_patch(x, y), surface.find_patch(neighbor[0], neighbor[1])];
            let [own, other] = patches.map(|patch| surface.get_height(patch, x, y));
            prop_assert!((own - other).abs() < 1e-3, "a crack at ({}, {}): {:?}", x, y, patches);
        }
    }
}

#[test]
fn the_surface_changes_gradually_as_the_camera_moves_and_detail_fades_in() {
    let mut selector =
        LodSelector::new(LodSettings { fade_seconds: 0.5, ..LodSettings::default() });
    let mut surfaces = Vec::new();
    for frame in 0..260 {
        selector.update(
            &TERRAIN,
            &create_camera([700.0 + 0.5 * f64::from(frame), 80.0, 300.0]),
            1.0 / 60.0,
        );
        surfaces.push(Surface::new(&TERRAIN, &selector).sample_everywhere());
    }
    let total_change = measure_max_error(&surfaces[0], &surfaces[259]);
    let largest_step =
        surfaces.array_windows().map(|[a, b]| measure_max_error(a, b)).fold(0.0, f64::max);
    assert!(
        total_change > 2.0 && largest_step < total_change / 15.0,
        "{largest_step} of {total_change}"
    );
    assert_eq!(selector.patches()[0].id.level, MipLevel::FULL);
    assert_eq!(selector.patches()[0].detail, [1.0; 4]);
}

#[test]
fn the_requested_tiles_are_all_that_the_camera_needs() {
    let camera = create_camera([250.0, 60.0, 260.0]);
    let mut complete = LodSelector::default();
    complete.update(&TERRAIN, &camera, f32::INFINITY);
    let requested: BTreeSet<_> = complete.requests().iter().map(|request| request.tile).collect();
    assert!(requested.len() < TERRAIN.tiles().count() / 2);

    let mut streamed = LodSelector::default();
    streamed.update(&load_partly(&FILE, |tile| requested.contains(&tile)), &camera, f32::INFINITY);
    assert_eq!(streamed.patches(), complete.patches());
}

#[test]
fn culling_keeps_exactly_the_patches_near_the_view() {
    let camera =
        Camera::perspective([1000.0, 150.0, 300.0], [1.0, -0.3, 0.1], 0.9, [1280, 720], 0.5);
    let [mut culled, mut complete] = [(); 2].map(|()| LodSelector::default());
    culled.update(&TERRAIN, &camera, f32::INFINITY);
    complete.update(&TERRAIN, &Camera { view_projection: [[0.0; 4]; 4], ..camera }, f32::INFINITY);
    assert!(culled.patches().len() < complete.patches().len() / 2);
    for patch in complete.patches().iter().filter(|patch| !culled.patches().contains(patch)) {
        let [x, y] = patch.id.origin().map(|origin| (origin + 16) << patch.id.level.0);
        let offset = [x as f32 - 1000.0, TERRAIN.sample(x, y) - 150.0, y as f32 - 300.0, 1.0];
        let [x, y, w] = [0, 1, 3]
            .map(|row| (0..4).map(|i| camera.view_projection[i][row] * offset[i]).sum::<f32>());
        assert!(x.abs().max(y.abs()) > w, "{patch:?} is visible");
    }
}
