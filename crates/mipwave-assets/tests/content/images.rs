//! Generated images with the statistics of each class of texture.

use mipwave::Extent;
use mipwave::texture::{Channels, Image};

const SIZE: u32 = 128;

pub fn generate<const N: usize>(
    width: u32,
    height: u32,
    texel: impl Fn(u32, u32) -> [u8; N],
) -> Image<'static> {
    let texels: Vec<u8> = (0..width * height).flat_map(|i| texel(i % width, i / width)).collect();
    let channels = Channels::from_count(N as u8).unwrap();
    Image::new(Extent::new(width, height), channels, texels).unwrap()
}

pub fn hash(seed: u32, x: u32, y: u32) -> u32 {
    xxhash_rust::xxh3::xxh3_64([seed, x, y].map(u32::to_le_bytes).as_flattened()) as u32
}

/// Fractal value noise from 0 to 1.
pub fn noise(seed: u32, x: u32, y: u32) -> f32 {
    let octave = |period: u32| {
        let corner =
            |dx, dy| f32::from(hash(seed * 64 + period, x / period + dx, y / period + dy) as u8);
        let lerp = |a: f32, b: f32, position: u32| {
            a + (b - a) * (position % period) as f32 / period as f32
        };
        lerp(lerp(corner(0, 0), corner(1, 0), x), lerp(corner(0, 1), corner(1, 1), x), y) / 255.0
    };
    0.5 * octave(32) + 0.3 * octave(8) + 0.2 * octave(2)
}

fn to_u8(value: f32) -> u8 {
    (value * 255.0).round() as u8
}

fn encode_vector(vector: [f32; 3]) -> [u8; 3] {
    let length = vector.iter().map(|component| component * component).sum::<f32>().sqrt();
    vector.map(|component| to_u8(0.5 + 0.5 * component / length))
}

/// A slowly changing hue under detailed shading.
pub fn picture_texel(seed: u32, x: u32, y: u32) -> [u8; 3] {
    let shading = 0.2 + noise(seed, x, y);
    [1, 2, 3].map(|channel| to_u8(shading * (0.15 + noise(seed + channel, x / 4, y / 4))))
}

fn normal_texel(seed: u32, x: u32, y: u32) -> [u8; 3] {
    let slope = |dx, dy| 8.0 * (noise(seed, x, y) - noise(seed, x + dx, y + dy));
    encode_vector([slope(1, 0), slope(0, 1), 1.0])
}

#[derive(Clone, Copy, Debug, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Texels {
    Picture,
    /// A picture with transparent areas.
    Sprite,
    /// A brown whose RGB has unit length as a vector.
    Wood,
    Gray,
    /// Three unrelated properties.
    Packed,
    /// Occlusion and roughness, with a metalness of 0.
    Dielectric,
    /// Four channels that add up to 255.
    Weights,
    Normals,
    ObjectNormals,
    /// X and Y, with a blue of 0.
    XyNormals,
    /// X and Y, with occlusion in blue.
    PackedNormals,
}

impl Texels {
    pub fn generate(self, seed: u32) -> Image<'static> {
        let property = |channel, x, y| to_u8(noise(seed + channel, x, y));
        let with_blue = |[r, g, _]: [u8; 3], blue| [r, g, blue];
        match self {
            Self::Picture => generate(SIZE, SIZE, |x, y| picture_texel(seed, x, y)),
            Self::Sprite => generate(SIZE, SIZE, |x, y| {
                let [r, g, b] = picture_texel(seed, x, y);
                [r, g, b, to_u8(8.0 * noise(seed + 4, x, y) - 3.5)]
            }),
            Self::Wood => generate(SIZE, SIZE, |x, y| {
                [0.72, 0.34, 0.13].map(|value| to_u8(value * (0.8 + 0.4 * noise(seed, x, y))))
            }),
            Self::Gray => generate(SIZE, SIZE, |x, y| [property(0, x, y)]),
            Self::Packed => generate(SIZE, SIZE, |x, y| [0, 1, 2].map(|c| property(c, x, y))),
            Self::Dielectric => {
                generate(SIZE, SIZE, |x, y| [property(0, x, y), property(1, x, y), 0])
            }
            Self::Weights => generate(SIZE, SIZE, |x, y| {
                let weights = [0, 1, 2, 3].map(|c| noise(seed + c, x, y).powi(6));
                weights.map(|weight| to_u8(weight / weights.iter().sum::<f32>()))
            }),
            Self::Normals => generate(SIZE, SIZE, |x, y| normal_texel(seed, x, y)),
            Self::ObjectNormals => generate(SIZE, SIZE, |x, y| {
                encode_vector([0, 1, 2].map(|c| noise(seed + c, x, y) - 0.5))
            }),
            Self::XyNormals => generate(SIZE, SIZE, |x, y| with_blue(normal_texel(seed, x, y), 0)),
            Self::PackedNormals => {
                generate(SIZE, SIZE, |x, y| with_blue(normal_texel(seed, x, y), property(1, x, y)))
            }
        }
    }
}
