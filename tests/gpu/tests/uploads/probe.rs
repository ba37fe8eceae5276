//! Runs a WGSL expression at each point of a grid.

use mipwave::Extent;
use mipwave_gpu_tests::{draw, gpu};
use wgpu::{BindingResource, BufferUsages, TextureFormat};

/// `source` defines `fn probe(at: vec2u, size: vec2u) -> vec4f`, over `resources` from binding 1.
///
/// It runs in a fragment shader, as SwiftShader decompresses textures only for draw calls.
pub fn probe(source: &str, grid: Extent, resources: &[BindingResource]) -> Vec<[f32; 4]> {
    let module = gpu().wgsl(&format!(
        "{source}
        @group(0) @binding(0) var<uniform> grid: vec2u;
        @vertex fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {{
            return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
        }}
        @fragment fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {{
            return probe(min(vec2u(position.xy), grid - 1u), grid);
        }}"
    ));
    let format = TextureFormat::Rgba32Float;
    let entry_points = [(&module, "cover"), (&module, "main")];
    let pipeline = draw::pipeline(None, entry_points, &[], &[Some(format.into())]);
    let size = gpu().buffer(BufferUsages::UNIFORM, &[grid.width, grid.height]);
    let resources = [&[size.as_entire_binding()], resources].concat();

    // A row that is read back must be a multiple of 256 bytes.
    let padded_width = grid.width.next_multiple_of(16);
    let target = draw::target(padded_width, grid.height, format);
    let depth = draw::target(padded_width, grid.height, TextureFormat::Depth32Float);
    let mut encoder = gpu().device.create_command_encoder(&Default::default());
    let mut pass = draw::begin_pass(&mut encoder, &depth, Some(&target));
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &gpu().bind(&pipeline.get_bind_group_layout(0), &resources), &[]);
    pass.draw(0..3, 0..1);
    drop(pass);
    gpu().queue.submit([encoder.finish()]);

    let texels: Vec<[f32; 4]> = gpu().read_texture(&target);
    texels
        .chunks(padded_width as usize)
        .flat_map(|row| &row[..grid.width as usize])
        .copied()
        .collect()
}
