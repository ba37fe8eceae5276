//! The inputs. They are procedural, so no code or table of the codec was fitted to them.

use anyhow::Result;
use mipwave_texture::{Channels, Extent, Image};

pub struct Case {
    label: &'static str,
    pub extent: Extent,
    channels: Channels,
    get_texel: fn(u32, u32) -> [u8; 4],
    pub is_lossless: bool,
}

const fn create_rgb_case(width: u32, height: u32) -> Case {
    let extent = Extent::new(width, height);
    Case { label: "", extent, channels: Channels::Rgb, get_texel: sample_stone, is_lossless: false }
}

const SQUARE: Case = create_rgb_case(1024, 1024);

pub const CASES: [Case; 11] = [
    create_rgb_case(16, 16),
    create_rgb_case(745, 513),
    create_rgb_case(16384, 8),
    create_rgb_case(8, 16384),
    SQUARE,
    create_rgb_case(3240, 3240),
    create_rgb_case(16384, 16384),
    Case { label: " noise", get_texel: |x, y| hash(x, y).to_le_bytes(), ..SQUARE },
    Case { label: " flat", get_texel: |_, _| [90, 120, 60, 255], ..SQUARE },
    Case { label: " alpha", channels: Channels::Rgba, ..SQUARE },
    Case { label: " lossless", is_lossless: true, ..SQUARE },
];

impl Case {
    pub fn name(&self) -> String {
        format!("{}{}", self.extent, self.label)
    }

    pub fn round_count(&self) -> usize {
        (32_000_000 / self.extent.area()).clamp(1, 12) as usize
    }

    pub fn generate_image(&self) -> Result<Image<'static>> {
        let Extent { width, height } = self.extent;
        let count = self.channels.count();
        let mut texels = Vec::with_capacity(self.extent.area() as usize * count);
        for y in 0..height {
            (0..width).for_each(|x| texels.extend_from_slice(&(self.get_texel)(x, y)[..count]));
        }
        Ok(Image::new(self.extent, self.channels, texels)?)
    }
}

/// Slow waves under patches and grain, with soft-edged holes in its alpha.
fn sample_stone(x: u32, y: u32) -> [u8; 4] {
    let wave = |phase: u32| (phase % 256).abs_diff(128);
    let patches = hash((x + y / 3) / 23, (y + x / 5) / 17) % 48;
    let luma = wave(x / 3 + y / 7) / 2 + patches + hash(x / 3, y / 3) % 16 + hash(x, y) % 12;
    let alpha = (wave(2 * x + y) + wave(3 * y)).saturating_sub(96) * 16;
    [luma + 70, luma + 30 + wave(y / 2) / 4, luma * 3 / 4 + 20, alpha.min(255)]
        .map(|value| value as u8)
}

fn hash(x: u32, y: u32) -> u32 {
    let mix = |value: u32| (value ^ value >> 15).wrapping_mul(0x2c1b_3c6d);
    let mixed = mix(mix(x.wrapping_mul(0x9e37_79b9) ^ y.wrapping_mul(0x85eb_ca6b)));
    mixed ^ mixed >> 16
}
