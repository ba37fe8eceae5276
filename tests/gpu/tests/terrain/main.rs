//! Frames from `TerrainRenderer`: no cracks, lighting seams or pops, and agreement with the queries.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use mipwave_gpu_tests::gpu;
use mipwave_gpu_tests::terrain::{TerrainView, create_hills};
use mipwave_world::{
    Camera, Format, Limits, LodSettings, MipLevel, Options, Placement, Rect, Terrain, TileFormat,
    TileId,
};

const SIZE: u32 = 512;
/// Far enough from the origin that `f32` world positions would have steps of half a meter.
const PLACEMENT: Placement = Placement { origin: [5e6, -4e6], spacing: [1.0, 1.0] };

/// The normal's x and z, the height, and the level plus one.
type Pixel = [f32; 4];
const OUTPUT: &str = "vec4f(surface.normal.xz, surface.position.y, surface.level + 1.0)";

static FILE: LazyLock<Vec<u8>> = LazyLock::new(|| encode_hills(Format::Dense8));

fn encode_hills(block_format: Format) -> Vec<u8> {
    let options = Options { placement: PLACEMENT, block_format, ..Options::new(0.01) };
    mipwave_world::encode(create_hills(1100), &options).unwrap()
}

fn load(file: &[u8], format: TileFormat) -> Terrain {
    Terrain::from_bytes(file, format, &Limits::default()).unwrap()
}

fn create_view(terrain: &Terrain) -> TerrainView {
    TerrainView::new(terrain, [SIZE; 2], wgpu::TextureFormat::Rgba32Float, OUTPUT)
}

fn render(view: &mut TerrainView, terrain: &Terrain, camera: &Camera, seconds: f32) -> Vec<Pixel> {
    view.render(terrain, camera, seconds);
    gpu().read_texture(&view.color)
}

/// An orthographic view from above of the square of `width` meters around `center`, in samples.
/// Columns run along x and rows along z. Detail falls off around `center`.
fn look_down(center: [f64; 2], width: f32, focal_pixels: f32) -> Camera {
    let [x, z] = PLACEMENT.to_world(center);
    let scale = 2.0 / width;
    let view_projection = [
        [scale, 0.0, 0.0, 0.0],
        [0.0, 0.0, 1e-3, 0.0],
        [0.0, -scale, 0.0, 0.0],
        [0.0, 0.0, 0.5, 1.0],
    ];
    Camera { position: [x, 0.0, z], view_projection, focal_pixels }
}

/// The largest difference in `channel` between pixels that are adjacent in a row or a column.
fn measure_largest_step(pixels: &[Pixel], channel: usize) -> f32 {
    let rows = pixels.chunks(SIZE as usize).flat_map(|row| row.iter().zip(&row[1..]));
    let pairs = rows.chain(pixels.iter().zip(&pixels[SIZE as usize..]));
    pairs.map(|(a, b)| (a[channel] - b[channel]).abs()).fold(0.0, f32::max)
}

#[test]
fn full_detail_matches_the_queries_across_tile_edges() {
    for (format, tolerance) in [(TileFormat::Heights, 0.003), (TileFormat::Blocks, 0.02)] {
        let terrain = load(&FILE, format);
        let pixels = render(
            &mut create_view(&terrain),
            &terrain,
            &look_down([512.0, 256.0], 64.0, 2000.0),
            f32::INFINITY,
        );
        for (index, &[normal_x, normal_z, height, level]) in (0..).zip(&pixels) {
            let offset =
                [index % SIZE, index / SIZE].map(|pixel| (f64::from(pixel) + 0.5) / 8.0 - 32.0);
            let [x, z] = PLACEMENT.to_world([512.0 + offset[0], 256.0 + offset[1]]);
            let expected = terrain.normal_at(x, z);
            assert!((level - 1.0).abs() < 1e-4);
            assert!(
                (height - terrain.triangle_height_at(x, z)).abs() < tolerance,
                "{format:?} at {offset:?}"
            );
            assert!(
                (normal_x - expected[0]).hypot(normal_z - expected[2]) < 0.03,
                "{format:?} at {offset:?}"
            );
        }
    }
}

#[test]
fn heights_and_normals_are_continuous_between_levels_and_around_a_missing_tile() {
    // At 2 bits, each level's blocks differ visibly from the next level's.
    let mut terrain = load(&encode_hills(Format::Dense2), TileFormat::Blocks);
    terrain.remove(TileId::new(MipLevel::FULL, 1, 1));
    let mut view = create_view(&terrain);
    let mut levels = BTreeSet::new();
    for step in 0..16 {
        // At 16 pixels a meter, the steepest hill rises 0.11 m a pixel.
        let mut camera = look_down([200.0, 290.0], 32.0, 512.0);
        camera.view_projection[3][0] = -2.0 * (step as f32 - 4.3);
        let pixels = render(&mut view, &terrain, &camera, f32::INFINITY);
        let [normal_x, normal_z, height, level] =
            [0, 1, 2, 3].map(|channel| measure_largest_step(&pixels, channel));
        assert!(
            height < 0.11 && normal_x.max(normal_z) < 0.02 && level < 0.01,
            "{normal_x} {normal_z} {height} {level}"
        );
        levels.extend(pixels.iter().map(|pixel| pixel[3].round() as u32 - 1));
    }
    assert!(levels.is_superset(&[0, 1, 2].into()), "{levels:?}");
}

#[test]
fn no_background_shows_through_in_perspective() {
    let terrain = load(&FILE, TileFormat::Blocks);
    let mut view = create_view(&terrain);
    view.selector.settings = LodSettings { max_cell_pixels: 12.0, ..LodSettings::default() };
    for frame in 0..24 {
        let [x, z] = PLACEMENT.to_world([300.0 + 7.3 * f64::from(frame), 400.0]);
        let heading = 0.04 * frame as f32;
        let camera = Camera::perspective(
            [x, 110.0, z],
            [heading.cos(), -1.0, heading.sin()],
            0.9,
            [SIZE; 2],
            0.5,
        );
        let pixels = render(&mut view, &terrain, &camera, 0.1);
        assert_eq!(pixels.iter().filter(|pixel| pixel[3] == 0.0).count(), 0, "frame {frame}");
    }
    assert!(
        view.selector
            .patches()
            .iter()
            .any(|patch| patch.id.level != view.selector.patches()[0].id.level)
    );
}

#[test]
fn detail_fades_in_without_a_pop_and_each_patch_is_decoded_once() {
    let terrain = load(&FILE, TileFormat::Blocks);
    let mut view = create_view(&terrain);
    let camera = look_down([500.0, 500.0], 100.0, 1000.0);
    let measure_change = |before: &[Pixel], after: &[Pixel]| {
        before.iter().zip(after).map(|(a, b)| (a[2] - b[2]).abs()).fold(0.0, f32::max)
    };
    let first = render(&mut view, &terrain, &camera, 0.0);
    let mut previous = first.clone();
    let mut largest_change = 0.0f32;
    for _ in 0..60 {
        let pixels = render(&mut view, &terrain, &camera, 1.0 / 60.0);
        largest_change = largest_change.max(measure_change(&previous, &pixels));
        previous = pixels;
    }
    assert!(first[0][3] > 3.99 && previous[(SIZE * SIZE / 2 + SIZE / 2) as usize][3] < 1.01);
    assert!(largest_change < measure_change(&first, &previous) / 10.0, "{largest_change}");
    let decoded_count = view.renderer.decoded_patch_count();
    render(&mut view, &terrain, &camera, 0.0);
    assert_eq!(view.renderer.decoded_patch_count(), decoded_count);
}

#[test]
fn edits_and_holes_appear_in_the_next_frame() {
    let mut terrain = load(&FILE, TileFormat::Blocks);
    let mut view = create_view(&terrain);
    let camera = look_down([256.0, 256.0], 64.0, 2000.0);
    render(&mut view, &terrain, &camera, f32::INFINITY);
    terrain.edit(Rect::new(248, 248, 16, 16), &[70.0; 256]).unwrap();
    terrain.edit(Rect::new(272, 256, 1, 1), &[f32::NAN]).unwrap();
    let pixels = render(&mut view, &terrain, &camera, 0.0);
    assert!((pixels[(SIZE * SIZE / 2 + SIZE / 2) as usize][2] - 70.0).abs() < 0.01);
    // A hole removes the six triangles around it, which cover three cells of 8x8 pixels.
    // The fill rule decides the 8 pixels on each of its two diagonal edges.
    assert!(pixels.iter().filter(|pixel| pixel[3] == 0.0).count().abs_diff(3 * 64) <= 8);
}

#[test]
fn more_tiles_than_layers_are_decoded_in_batches() {
    let options = Options { placement: PLACEMENT, ..Options::new(0.01) };
    let extent = mipwave_world::Extent::new(24_000, 9);
    let get_height = |x: f64| (x / 300.0).sin() as f32 * 20.0;
    let samples: Vec<_> =
        (0..extent.area()).map(|index| get_height((index % 24_000) as f64)).collect();
    let file =
        mipwave_world::encode(mipwave_world::Heights::new(extent, samples).unwrap(), &options);
    let terrain = load(&file.unwrap(), TileFormat::Heights);
    let mut camera = look_down([12_000.0, 4.0], 23_552.0, 1e9);
    camera.view_projection[2][1] = -0.5;
    let mut view = create_view(&terrain);
    let pixels = render(&mut view, &terrain, &camera, f32::INFINITY);
    for (column, pixel) in (0..SIZE).zip(&pixels) {
        let x = 12_000.0 + (f64::from(column) - 255.5) * 46.0;
        assert!((pixel[2] - get_height(x)).abs() < 0.05, "at {x}: {pixel:?}");
    }
}
