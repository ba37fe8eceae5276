//! Generated textures, and the check that a GPU texture samples like their decoded texels.

use mipwave::texture::{
    self, Channels, Decoder, Description, Effort, Format, Image, Kind, Settings, Target,
};
use mipwave::{Extent, MipLevel};
use mipwave_gpu_tests::gpu;
use wgpu::BindingResource;

use crate::probe::probe;

/// The largest number of points to compare along an axis. They include the first and the last texel.
const MAX_POINT_COUNT: u32 = 67;

pub struct Picture {
    pub file: Vec<u8>,
    extent: Extent,
    is_srgb: bool,
}

impl Picture {
    /// Encodes small tiles of distinct shades, so that an offset of one texel is detected.
    pub fn new(width: u32, height: u32, kind: Kind) -> Self {
        let extent = Extent::new(width, height);
        let texel = |index: u32| {
            let x = index % width;
            let y = index / width;
            let shade = (x / 3 + y / 5) % 3 * 30;
            [60 + shade + 60 * x / width, 60 + shade + 60 * y / height, 230]
                .map(|value| value as u8)
        };
        let texels: Vec<u8> = (0..width * height).flat_map(texel).collect();
        let description = Description { kind, ..Description::default() };
        let settings = Settings { description, effort: Effort::Fast, ..Settings::default() };
        let image = Image::new(extent, Channels::Rgb, texels).unwrap();
        Self {
            file: texture::encode(&image, &settings).unwrap().bytes,
            extent,
            is_srgb: kind == Kind::Color,
        }
    }

    /// Samples each mip of `view` by UV, and compares with a direct decode from `first_level` down.
    #[track_caller]
    pub fn check(&self, view: &wgpu::TextureView, first_level: MipLevel, format: Format) {
        let mut decoder = Decoder::new(&self.file).unwrap();
        for level in (first_level.0..self.extent.mip_count()).rev().map(MipLevel) {
            let extent = self.extent.mip(level);
            let mut bytes = vec![0; format.image_bytes(extent)];
            decoder.decode_mip(&self.file, level, Target::new(&mut bytes, format)).unwrap();
            let texels = mipwave_blocks::decode(format, extent, &bytes).unwrap();

            let grid =
                Extent::new(extent.width.min(MAX_POINT_COUNT), extent.height.min(MAX_POINT_COUNT));
            for (point, sampled) in
                (0..).zip(sample_level(view, level.0 - first_level.0, extent, grid))
            {
                let x = point % grid.width * (extent.width - 1) / (grid.width - 1).max(1);
                let y = point / grid.width * (extent.height - 1) / (grid.height - 1).max(1);
                let expected = texels[(y * extent.width + x) as usize];
                let sampled = self.scale_to_8_bits(sampled, format);
                // GPUs round the colors between a block's endpoints differently.
                let is_close =
                    expected.iter().zip(sampled).all(|(&a, b)| (f32::from(a) - b).abs() < 2.5);
                assert!(is_close, "{format:?} {extent} at {x}, {y}: {sampled:?}, not {expected:?}");
            }
        }
    }

    fn scale_to_8_bits(&self, [r, g, b, a]: [f32; 4], format: Format) -> [f32; 4] {
        let is_srgb = format.with_srgb(self.is_srgb).is_srgb();
        let encode =
            |value: f32| if is_srgb { 1.055 * value.powf(1.0 / 2.4) - 0.055 } else { value };
        [encode(r), encode(g), encode(b), a].map(|value| 255.0 * value.max(0.0))
    }
}

/// Samples a `grid` of texels from a mip of `extent`, row by row.
pub fn sample_level(
    view: &wgpu::TextureView,
    level: u8,
    extent: Extent,
    grid: Extent,
) -> Vec<[f32; 4]> {
    let source = "
        @group(0) @binding(1) var image: texture_2d<f32>;
        @group(0) @binding(2) var nearest: sampler;
        @group(0) @binding(3) var<uniform> mip: vec4u;
        fn probe(at: vec2u, size: vec2u) -> vec4f {
            let texel = at * (mip.xy - 1u) / max(size - 1u, vec2u(1u));
            return textureSampleLevel(image, nearest, (vec2f(texel) + 0.5) / vec2f(mip.xy), f32(mip.z));
        }";
    let sampler = gpu().device.create_sampler(&Default::default());
    let mip =
        gpu().buffer(wgpu::BufferUsages::UNIFORM, &[extent.width, extent.height, level.into(), 0]);
    probe(
        source,
        grid,
        &[
            BindingResource::TextureView(view),
            BindingResource::Sampler(&sampler),
            mip.as_entire_binding(),
        ],
    )
}
