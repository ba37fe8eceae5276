//! ASTC, ETC2 and EAC, which Mesa's software device lacks. `cargo xtask gpu` uses SwiftShader for them.

use mipwave::texture::Kind;
use mipwave::types::{Capabilities, Extent, Format};
use mipwave_blocks::Texels;
use mipwave_gpu_tests::gpu;
use wgpu::util::DeviceExt;

use crate::picture::sample_level;
use crate::streaming::grow_and_shrink;

const EXTENT: Extent = Extent::new(128, 128);
const CUTOFF: u8 = 100;

/// Blocks of every kind that has its own mode: solid, gray, opaque or not, and smooth to noisy.
fn generate_texels() -> Vec<[u8; 4]> {
    let hash = |seed: u32| {
        let mixed = seed.wrapping_mul(0x9e37_79b9);
        (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b).to_be_bytes()
    };
    let generate_texel = |index: u32| {
        let (x, y) = (index % EXTENT.width, index / EXTENT.width);
        let block = y / 4 * EXTENT.width + x / 4;
        let [kind, noise_shift, x_slope, y_slope] = hash(!block).map(u32::from);
        let side = u32::from(kind & 1 == 1 && x % 4 * x_slope + y % 4 * y_slope > 300);
        let (base, noise) = (hash(2 * block + side), hash(index + 0x10_0000));
        let [r, g, b, a] =
            [0, 1, 2, 3].map(|c| base[c] ^ (u32::from(noise[c]) >> (noise_shift % 9)) as u8);
        match kind / 2 % 4 {
            0 => [r, r, r, 255],
            1 => [r, g, b, 255],
            2 => [r, g, b, a],
            _ => [r, g, b, if a < 128 { 0 } else { 255 }],
        }
    };
    (0..EXTENT.area() as u32).map(generate_texel).collect()
}

fn upload(format: Format, blocks: &[u8]) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width: EXTENT.width,
            height: EXTENT.height,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: format.into(),
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let texture = gpu().device.create_texture_with_data(
        &gpu().queue,
        &descriptor,
        Default::default(),
        blocks,
    );
    texture.create_view(&Default::default())
}

#[test]
#[ignore = "needs a device with ASTC and ETC2"]
fn every_mode_samples_like_the_reference_decoder_and_keeps_the_cutoff() {
    let source = generate_texels();
    let (width, height) = (EXTENT.width as usize, EXTENT.height as usize);
    let texels = Texels::new(source.as_flattened(), width, height, 4 * width).unwrap();
    for format in Format::texture_formats().filter(|format| !format.is_supported(Capabilities::BC))
    {
        let blocks =
            mipwave_blocks::encode_to_vec(format, texels.with_alpha_cutoff(CUTOFF)).unwrap();
        let decoded = mipwave_blocks::decode(format, EXTENT, &blocks).unwrap();
        let sampled = sample_level(&upload(format, &blocks), 0, EXTENT, EXTENT);
        for ((source, expected), sampled) in source.iter().zip(decoded).zip(sampled) {
            let sampled = sampled.map(|value| 255.0 * value);
            let is_close =
                expected.iter().zip(sampled).all(|(&a, b)| (f32::from(a) - b).abs() < 1.01);
            assert!(is_close, "{format}: {sampled:?}, not {expected:?}");
            if format.channel_count() == 4 {
                assert_eq!(sampled[3] > f32::from(CUTOFF) - 0.5, source[3] >= CUTOFF, "{format}");
            }
        }
    }
}

#[test]
#[ignore = "needs a device with ASTC and ETC2"]
fn every_format_streams() {
    use Format::{Astc, EacR11, EacRg11, Etc2, Etc2Rgba};
    let color = [Astc, Etc2, Etc2Rgba].map(|format| (format, Kind::Color));
    let others =
        [(Astc, Kind::Data), (EacR11, Kind::Data), (Astc, Kind::Normal), (EacRg11, Kind::Normal)];
    assert!(gpu().device.features().contains(wgpu::Features::TEXTURE_COMPRESSION_ASTC));
    for (format, kind) in [&color[..], &others].concat() {
        assert_eq!(grow_and_shrink(64, 48, kind, format), [16, 32, 64, 32, 16], "{format}");
    }
}
