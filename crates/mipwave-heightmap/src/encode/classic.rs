//! Encoding of the classic format.

use super::context::{BlockSamples, LevelContext, Rounding};
use crate::Error;
use crate::classic::MAX_INDEX;
use crate::format::Block;
use crate::grid::SampleGrid;

/// Fails with the position of the first hole in `source`, whose first sample is at `origin`.
pub(super) fn check_no_holes(source: SampleGrid<'_>, origin: (u32, u32)) -> Result<(), Error> {
    for y in 0..source.extent.height {
        if let Some(x) = source.raw_row(y).iter().position(|&raw| source.is_hole(raw)) {
            return Err(Error::HoleInClassic { x: origin.0 + x as u32, y: origin.1 + y });
        }
    }
    Ok(())
}

pub(super) fn encode_block(context: &LevelContext, samples: &BlockSamples) -> Block {
    let heights: &[f32; 16] = samples.heights.first_chunk().expect("a block has 16 samples");
    // Adding 0 turns -0 into 0, as the decoder's interpolation does.
    let min =
        heights.iter().fold(heights[0], |min, &height| if height < min { height } else { min })
            + 0.0;
    let max =
        heights.iter().fold(heights[0], |max, &height| if height > max { height } else { max })
            + 0.0;
    let range = if max > min { max - min } else { 1.0 };
    let mut indices = heights.map(|height| ((height - min) / range * MAX_INDEX as f32 + 0.5) as u8);
    if context.rounding != Rounding::Nearest {
        let direction = context.rounding as i8;
        let decoded = context.decoder.decode_block(pack_block(min, max, indices));
        for ((index, height), decoded) in indices.iter_mut().zip(heights).zip(decoded) {
            if (height - decoded) * f32::from(direction) > 0.0 {
                *index = index.saturating_add_signed(direction).min(MAX_INDEX as u8);
            }
        }
    }
    pack_block(min, max, indices)
}

fn pack_block(min: f32, max: f32, indices: [u8; 16]) -> Block {
    let indices = indices.iter().rfold(0, |bits, &index| bits << 4 | u64::from(index));
    let endpoints = u64::from(max.to_bits()) << 32 | u64::from(min.to_bits());
    (u128::from(indices) << 64 | u128::from(endpoints)).to_le_bytes()
}
