//! The block encoders.

use criterion::Criterion;
use mipwave_blocks::{Format, Texels, encode};

use crate::levels;

const SIDE: usize = 256;

pub fn bench(criterion: &mut Criterion) {
    let rgba: Vec<u8> = (0..SIDE * SIDE).flat_map(|i| texel(i % SIDE, i / SIDE)).collect();
    let texels = Texels::new(&rgba, SIDE, SIDE, 4 * SIDE).unwrap();
    for format in Format::texture_formats().filter(|format| format.is_compressed()) {
        let pitch = format.row_bytes(SIDE);
        let mut blocks = vec![0; pitch * SIDE / 4];
        levels::bench(criterion, &format!("encode {format}"), SIDE * SIDE, |level| {
            encode(level, format, texels, &mut blocks, pitch).unwrap()
        });
    }
}

/// Grainy shading. A quarter of it has noise of its own in green, which takes BC7's slower modes.
fn texel(x: usize, y: usize) -> [u8; 4] {
    let noise = ((y * SIDE + x) as u32).wrapping_mul(0x9e37_79b1).to_be_bytes();
    let shade = (x + y) as u8 / 2 + noise[0] / 8;
    let tint = if (x / 8 + y / 8).is_multiple_of(4) { noise[1] / 4 } else { 0 };
    [shade + 40, shade + tint, shade / 2, 255]
}
