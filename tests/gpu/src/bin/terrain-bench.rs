//! Times frames of one flight with tiles as blocks and as R32F, and prints a Markdown table.

use std::time::Instant;

use cpu_time::ProcessTime;
use mipwave_gpu_tests::gpu;
use mipwave_gpu_tests::terrain::{TerrainView, create_hills};
use mipwave_world::{Camera, Format, Limits, Options, Terrain, TileFormat};

const SIDE: u32 = 2048;
const SCREEN: [u32; 2] = [1280, 720];
const FRAME_COUNT: u32 = 20;
/// The camera moves 2 samples and turns 1 degree a frame, so every frame has new patches.
const METERS_PER_FRAME: f64 = 2.0;
const SHADING: &str = "vec4f(vec3f(max(dot(surface.normal, vec3f(0.6, 0.8, 0.0)), 0.0)), 1.0)";

struct Subject {
    name: &'static str,
    terrain: Terrain,
    view: TerrainView,
    seconds: f64,
}

fn main() {
    let info = &gpu().info;
    let heights = create_hills(SIDE);
    let mut subjects = [
        ("R32F", TileFormat::Heights, Format::Dense8),
        ("8 bits", TileFormat::Blocks, Format::Dense8),
        ("4 bits", TileFormat::Blocks, Format::Dense4),
        ("2 bits", TileFormat::Blocks, Format::Dense2),
    ]
    .map(|(name, format, block_format)| {
        let options = Options { block_format, ..Options::new(0.01) };
        let file = mipwave_world::encode(heights.as_view(), &options).unwrap();
        let terrain = Terrain::from_bytes(&file, format, &Limits::default()).unwrap();
        let view = TerrainView::new(&terrain, SCREEN, wgpu::TextureFormat::Rgba8Unorm, SHADING);
        Subject { name, terrain, view, seconds: 0.0 }
    });

    // Frame 0 compiles the pipelines and decodes every patch, and is not counted.
    let mut initial_count = 0;
    for frame in 0..=FRAME_COUNT {
        let heading = (30.0 + frame as f32).to_radians();
        let position = [200.0 + METERS_PER_FRAME * f64::from(frame), 70.0, 300.0];
        let camera =
            Camera::perspective(position, [heading.cos(), -0.25, heading.sin()], 0.9, SCREEN, 0.5);
        for Subject { terrain, view, seconds, .. } in &mut subjects {
            let wall_start = Instant::now();
            let cpu_start = ProcessTime::now();
            view.render(terrain, &camera, f32::INFINITY);
            let is_software = info.device_type == wgpu::DeviceType::Cpu;
            let elapsed = if is_software { cpu_start.elapsed() } else { wall_start.elapsed() };
            if frame == 0 {
                initial_count = view.renderer.decoded_patch_count();
            } else {
                *seconds += elapsed.as_secs_f64() / f64::from(FRAME_COUNT);
            }
        }
    }

    println!("## Terrain on {} ({} {})\n", info.name, info.driver, info.driver_info);
    println!("| Tiles | Frame ms | Over R32F | Patches | New patches a frame | GPU MiB |");
    println!("|---|--:|--:|--:|--:|--:|");
    for Subject { name, view, seconds, .. } in &subjects {
        println!(
            "| {name} | {:.2} | {:.2} | {} | {:.1} | {:.1} |",
            seconds * 1e3,
            seconds / subjects[0].seconds,
            view.selector.patches().len(),
            (view.renderer.decoded_patch_count() - initial_count) as f64 / f64::from(FRAME_COUNT),
            view.renderer.memory_bytes() as f64 / f64::from(1 << 20),
        );
    }
}
