//! The picture of a comparison: a panel each for the reference, the decoded mips and the difference.

use mipwave::Extent;

use super::mip_pair::{MipPair, Rgba};

const MARGIN: usize = 4;
const BACKGROUND: [u8; 3] = [64; 3];
const DIFFERENCE_GAIN: u8 = 8;
const PANEL_COUNT: usize = 3;

/// The positions of the mips within a panel: mip 0 on top, and the others in a row beneath it.
struct PanelLayout {
    width: usize,
    height: usize,
    /// The left and top of each mip.
    origins: Vec<[usize; 2]>,
}

impl PanelLayout {
    fn new(mips: &[MipPair]) -> Self {
        let mut layout = Self { width: 0, height: 0, origins: Vec::new() };
        let mut left = MARGIN;
        let mut top = MARGIN;
        for (level, pair) in mips.iter().enumerate() {
            let right = left + pair.extent.width as usize + MARGIN;
            let bottom = top + pair.extent.height as usize + MARGIN;
            layout.origins.push([left, top]);
            layout.width = layout.width.max(right);
            layout.height = layout.height.max(bottom);
            if level == 0 { top = bottom } else { left = right }
        }
        layout
    }
}

/// Returns the extent and the RGB texels.
pub fn draw_sheet(mips: &[MipPair], is_transparent: bool) -> (Extent, Vec<u8>) {
    let layout = PanelLayout::new(mips);
    let width = PANEL_COUNT * layout.width;
    let mut sheet = vec![BACKGROUND; width * layout.height];
    for (pair, [left, top]) in mips.iter().zip(layout.origins) {
        for (index, (reference, decoded)) in pair.texels().enumerate() {
            let x = index % pair.extent.width as usize;
            let y = index / pair.extent.width as usize;
            let alpha_error = reference[3].abs_diff(decoded[3]);
            let [reference, decoded] = [reference, decoded].map(|texel @ [r, g, b, _]| {
                if is_transparent { blend_over_checkerboard(texel, x, y) } else { [r, g, b] }
            });
            let difference = std::array::from_fn(|c| {
                reference[c].abs_diff(decoded[c]).max(alpha_error).saturating_mul(DIFFERENCE_GAIN)
            });
            for (panel, color) in [reference, decoded, difference].into_iter().enumerate() {
                sheet[(top + y) * width + panel * layout.width + left + x] = color;
            }
        }
    }
    (Extent::new(width as u32, layout.height as u32), sheet.into_flattened())
}

fn blend_over_checkerboard([r, g, b, alpha]: Rgba, x: usize, y: usize) -> [u8; 3] {
    let alpha = u32::from(alpha);
    let checker = [150, 200][(x / 8 + y / 8) % 2];
    [r, g, b].map(|value| ((u32::from(value) * alpha + checker * (255 - alpha) + 127) / 255) as u8)
}
