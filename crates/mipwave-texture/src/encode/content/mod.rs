//! Measures what a texture's averages hide, so that its quantizer steps can adapt to it.
//!
//! `tile` samples mip 0. `contrast` finds textures whose detail is too faint for the usual step, and
//! `smooth_areas` finds the gradients in which that step would show as stairs.
//! `color_samples` collects what the color transform is fitted to.

mod color_samples;
mod contrast;
mod smooth_areas;
mod tile;

pub use self::color_samples::ColorSamples;
pub use self::contrast::Contrast;
pub use self::smooth_areas::SmoothAreas;
use self::smooth_areas::SmoothnessCounts;
use self::tile::sample_tiles;
use super::reference::ReferenceChain;

/// No channel of a dark texel exceeds this.
const MAX_DARK_VALUE: u8 = 16;

pub struct Content {
    pub color_samples: ColorSamples,
    pub contrast: Contrast,
    pub smooth_areas: SmoothAreas,
    /// The fraction of mip 0 that is constant.
    pub constant_fraction: f32,
    /// The fraction of mip 0 that is constant and dark, as most of an emissive map is.
    pub unlit_fraction: f32,
}

impl Content {
    pub fn measure(reference: &ReferenceChain) -> Self {
        let mut color_samples = ColorSamples::new();
        let mut contrast = Contrast::new();
        let mut smoothness = SmoothnessCounts::new(reference.extent);
        let mut tile_count = 0u32;
        let mut constant_count = 0u32;
        let mut unlit_count = 0u32;
        for tile in sample_tiles(reference) {
            tile_count += 1;
            if tile.is_constant() {
                constant_count += 1;
                unlit_count += u32::from(tile.find_max_value() <= MAX_DARK_VALUE);
            } else {
                if reference.planes.has_color() {
                    color_samples.add_tile(&tile);
                }
                contrast.add_tile(&tile);
                smoothness.add_tile(&tile);
            }
        }
        let [constant_fraction, unlit_fraction] =
            [constant_count, unlit_count].map(|count| count as f32 / tile_count.max(1) as f32);
        Self {
            color_samples,
            contrast,
            smooth_areas: smoothness.into_areas(),
            constant_fraction,
            unlit_fraction,
        }
    }
}
