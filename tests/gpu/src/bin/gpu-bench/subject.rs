//! One terrain in each texture format, with the WGSL functions that read it.

use mipwave_gpu_tests::gpu;
use mipwave_heightmap::{Carrier, Extent, Format, Heights, Language, Shader, encode};
use wgpu::util::DeviceExt;

/// The width and height of the terrain, in samples.
pub const MAP_SIZE: u32 = 513;

/// A texture, and source that defines `blocks` and the `mw_` functions for it.
pub struct Subject {
    pub name: String,
    pub view: wgpu::TextureView,
    pub constants: [i32; 4],
    pub source: String,
}

impl Subject {
    /// R32F first, as the baseline.
    pub fn create_all() -> Vec<Self> {
        let samples: Vec<f32> = (0..MAP_SIZE.pow(2))
            .map(|index| generate_height(index % MAP_SIZE, index / MAP_SIZE))
            .collect();
        let quantized: Vec<u16> = samples.iter().map(|height| (height * 64.0) as u16).collect();
        let mut subjects = vec![
            Self::plain("R32F", wgpu::TextureFormat::R32Float, bytemuck::cast_slice(&samples)),
            Self::plain("R16", wgpu::TextureFormat::R16Uint, bytemuck::cast_slice(&quantized)),
        ];
        subjects.extend(Format::ALL.map(|format| Self::compressed(&samples, format, true)));
        subjects.push(Self::compressed(&samples, Format::Dense8, false));
        subjects
    }

    fn plain(name: &str, format: wgpu::TextureFormat, bytes: &[u8]) -> Self {
        let (sample_type, scale) = if format == wgpu::TextureFormat::R32Float {
            ("f32", "1.0")
        } else {
            ("u32", "1.0 / 64.0")
        };
        let source = format!(
            "alias Blocks = texture_2d<{sample_type}>;\nconst SCALE = {scale};\n{}",
            include_str!("plain.wgsl")
        );
        let view = upload(Extent::new(MAP_SIZE, MAP_SIZE), format, bytes);
        Self {
            name: name.to_owned(),
            view,
            constants: [MAP_SIZE as i32, MAP_SIZE as i32, 0, 0],
            source,
        }
    }

    fn compressed(samples: &[f32], format: Format, is_specialized: bool) -> Self {
        let heights = Heights::new(Extent::new(MAP_SIZE, MAP_SIZE), samples)
            .expect("the samples fill the extent");
        let map = encode(heights, &format.into()).expect("the terrain has no holes");
        let layout = map.layout();
        let shader =
            Shader { format: is_specialized.then_some(format), ..Shader::new(Language::Wgsl) };
        Self {
            name: format!(
                "{format}{}",
                if is_specialized { "" } else { ", shader for any format" }
            ),
            view: upload(
                layout.texture_extent(),
                layout.texture_format(Carrier::Integer).into(),
                &map.texture(),
            ),
            constants: layout.shader_constants(),
            source: format!("alias Blocks = {};\n{shader}", shader.texture_type()),
        }
    }
}

/// Eight octaves of waves with noise, from 0 to 1000 m, so that neighboring blocks differ in profile.
fn generate_height(x: u32, y: u32) -> f32 {
    let wave = |octave: i32| {
        let frequency = 0.006 * 2.1_f32.powi(octave);
        let (sin, cos) = (octave as f32 * 1.3).sin_cos();
        let along = (x as f32 * cos + y as f32 * sin) * frequency;
        let across = (y as f32 * cos - x as f32 * sin) * frequency;
        250.0 * 0.45_f32.powi(octave) * (along + across.sin()).sin()
    };
    let noise =
        (x.wrapping_mul(0x9e37_79b9) ^ y.wrapping_mul(0x85eb_ca6b)).wrapping_mul(0x2c1b_3c6d) >> 24;
    500.0 + (0..8).map(wave).sum::<f32>() + noise as f32 / 1024.0
}

fn upload(
    Extent { width, height }: Extent,
    format: wgpu::TextureFormat,
    bytes: &[u8],
) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let texture =
        gpu().device.create_texture_with_data(&gpu().queue, &descriptor, Default::default(), bytes);
    texture.create_view(&Default::default())
}
