//! A rendered frame, and its comparison with another.

use std::path::Path;

use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;

/// Rows of this many pixels are read back without padding.
pub const FRAME_SIZE: u32 = 256;
pub const FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;
/// The mean error that lossy coding and block compression may add. A missing mip adds far more.
pub const MAX_CODING_ERROR: f64 = 4.0;

#[derive(Resource, Clone, Default)]
pub struct Frame(pub Vec<u8>);

impl Frame {
    pub fn pixels(&self) -> &[[u8; 4]] {
        self.0.as_chunks().0
    }

    /// Counts the pixels that are not the black of the background.
    pub fn count_covered(&self) -> usize {
        self.pixels().iter().filter(|pixel| pixel[..3] != [0; 3]).count()
    }

    /// The mean absolute difference of an 8-bit channel, for each pixel that this frame covers.
    pub fn measure_error(&self, other: &Self) -> f64 {
        assert!(self.count_covered() > 0, "the frame is empty");
        let sum: u32 = self.0.iter().zip(&other.0).map(|(a, &b)| u32::from(a.abs_diff(b))).sum();
        f64::from(sum) / (3 * self.count_covered()) as f64
    }

    #[track_caller]
    pub fn assert_near(&self, expected: &Self, max_error: f64, label: &str) {
        let error = self.measure_error(expected);
        println!("{label}: mean error {error:.2}");
        assert!(error <= max_error, "{label}: mean error {error:.2} exceeds {max_error}");
    }

    pub fn save(&self, path: &Path) {
        let mut image = Image::new_target_texture(FRAME_SIZE, FRAME_SIZE, FORMAT, None);
        image.data = Some(self.0.clone());
        image.try_into_dynamic().unwrap().save(path).unwrap();
    }
}
