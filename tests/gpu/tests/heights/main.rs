//! The heightmap shaders, run on a device and held against the CPU.

mod functions;
mod harness;
mod manual;

use mipwave_gpu_tests::gpu;
use mipwave_heightmap::{Carrier, Heightmap};

/// Uploads maps of one size and format as the layers of a texture.
fn upload(maps: &[Heightmap], carrier: Carrier, array: bool) -> wgpu::TextureView {
    let layout = maps[0].layout();
    let format = layout.texture_format(carrier).into();
    let (width, height) = (layout.texture_extent().width, layout.texture_extent().height);
    let size = wgpu::Extent3d { width, height, depth_or_array_layers: maps.len() as u32 };
    // Mesa compiles a shader again for each kind of size, so keep to one.
    let allocated_size = wgpu::Extent3d {
        width: 128,
        height: 512,
        depth_or_array_layers: if array { 16 } else { 1 },
    };
    let texture = gpu().texture(allocated_size, format, wgpu::TextureUsages::TEXTURE_BINDING);
    let bytes: Vec<u8> = maps.iter().flat_map(|map| map.texture().into_owned()).collect();
    let bytes_per_row = Some(width * layout.texel_size());
    let rows =
        wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: Some(height) };
    gpu().queue.write_texture(texture.as_image_copy(), &bytes, rows, size);
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(dimension(array)),
        ..Default::default()
    })
}

fn dimension(array: bool) -> wgpu::TextureViewDimension {
    if array { wgpu::TextureViewDimension::D2Array } else { wgpu::TextureViewDimension::D2 }
}

fn hill(x: u32, y: u32) -> f32 {
    let grain =
        (x.wrapping_mul(0x9e37_79b9) ^ y.wrapping_mul(0x85eb_ca6b)).wrapping_mul(0x2c1b_3c6d) >> 24;
    100.0
        + 30.0 * (x as f32 / 9.0).sin() * (y as f32 / 13.0).cos()
        + (grain * (x % 32)) as f32 / 2000.0
}
