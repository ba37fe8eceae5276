//! A procedural world, and frames of it from `TerrainRenderer`.

use mipwave_wgpu::{TerrainMaterial, TerrainRenderer};
use mipwave_world::{Camera, Extent, Heights, LodSelector, Terrain};
use wgpu::TextureFormat;

use crate::{draw, gpu};

/// Rolling hills from about -45 to 45 m, with slopes of up to 60 degrees and detail at every scale.
pub fn create_hills(side: u32) -> Heights {
    let get_height = |index: u32| {
        let [x, y] = [index % side, index / side].map(|sample| sample as f32);
        let get_octave =
            |period: f32| ((x + 0.4 * y) / period).sin() * ((y - 0.3 * x) / period + period).sin();
        [90.0, 31.0, 11.0, 3.7].map(|period| 0.33 * period * get_octave(period)).iter().sum()
    };
    Heights::new(Extent::new(side, side), (0..side * side).map(get_height).collect()).unwrap()
}

/// A renderer with its selector and its targets.
pub struct TerrainView {
    /// The renderer.
    pub renderer: TerrainRenderer,
    /// The selector, which [`render`](Self::render) updates.
    pub selector: LodSelector,
    /// The last frame. It is 0 where no terrain is drawn.
    pub color: wgpu::Texture,
    depth: wgpu::Texture,
}

impl TerrainView {
    /// A view of `size` pixels, where `color` is a WGSL expression of `surface`.
    pub fn new(terrain: &Terrain, size: [u32; 2], format: TextureFormat, color: &str) -> Self {
        let shader =
            format!("fn shade_terrain(surface: TerrainSurface) -> vec4f {{ return {color}; }}");
        let material = TerrainMaterial::new(&shader, format);
        Self {
            renderer: TerrainRenderer::new(&gpu().device, &gpu().queue, terrain, &material),
            selector: LodSelector::default(),
            color: draw::target(size[0], size[1], format),
            depth: draw::target(size[0], size[1], material.depth_format),
        }
    }

    /// Selects patches, draws them and waits for the GPU.
    pub fn render(&mut self, terrain: &Terrain, camera: &Camera, elapsed_seconds: f32) {
        self.selector.update(terrain, camera, elapsed_seconds);
        self.renderer.prepare(terrain, camera, self.selector.patches());
        let mut encoder = gpu().device.create_command_encoder(&Default::default());
        self.renderer.draw(&mut draw::begin_pass(&mut encoder, &self.depth, Some(&self.color)));
        gpu().queue.submit([encoder.finish()]);
        gpu().device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    }
}
