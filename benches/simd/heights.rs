//! The heightmap kernels.

use std::hint::black_box;

use criterion::Criterion;
use mipwave_heightmap::{Extent, Format, Heights, MipFilter, MipLevel, Options, encode};

use crate::levels;

const SIDE: u32 = 256;

pub fn bench(criterion: &mut Criterion) {
    let samples: Vec<f32> = (0..SIDE * SIDE).map(generate_height).collect();
    let source = Heights::new(Extent::new(SIDE, SIDE), &samples).unwrap();
    let sample_count = samples.len();
    let mut out = samples.clone();
    for format in Format::ALL {
        let options = Options { mip_filter: Some(MipFilter::None), ..format.into() };
        let mut map = encode(source, &options).unwrap();
        levels::bench(criterion, &format!("decode {format}"), sample_count, |level| {
            map.set_simd(level);
            map.decode_rect(MipLevel::FULL, source.extent().into(), &mut out).unwrap()
        });
        levels::bench(criterion, &format!("sample {format}"), 1024, |level| {
            map.set_simd(level);
            (0..1024).for_each(|index| {
                _ = black_box(map.sample(index * 97 % SIDE, index * 53 / 7 % SIDE))
            })
        });
        if format != Format::Classic {
            levels::bench(criterion, &format!("encode {format}"), sample_count, |simd| {
                encode(source, &Options { simd, ..options }).unwrap()
            });
        }
    }
}

/// Hills with low-amplitude noise.
fn generate_height(index: u32) -> f32 {
    let x = (index % SIDE) as f32;
    let y = (index / SIDE) as f32;
    let noise = index.wrapping_mul(0x9e37_79b1).wrapping_pow(3) >> 24;
    40.0 * (x / 23.0).sin() * (y / 31.0).cos() + 3.0 * ((x + y) / 4.0).sin() + noise as f32 / 2000.0
}
