//! Heights and errors as text.

use std::fmt;

use serde::Serialize;

/// `length` with its unit, to six significant digits.
pub fn format_meters(length: f64) -> String {
    let rounded: f64 = format!("{length:.5e}").parse().unwrap_or(length);
    format!("{rounded} m")
}

/// The heights that `height encode` and `info` report. Its text is one line.
#[derive(Serialize)]
pub struct Elevation {
    /// The lowest and highest sample; `None` if there are only holes or the samples are missing.
    pub height_range: Option<[f32; 2]>,
    pub sea_level: Option<f32>,
}

impl fmt::Display for Elevation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.height_range.map(|range| range.map(|height| format_meters(height.into()))) {
            Some([low, high]) => write!(f, "heights from {low} to {high}")?,
            None => write!(f, "no heights in mip 0")?,
        }
        match self.sea_level {
            Some(level) => write!(f, ", sea level {}", format_meters(level.into())),
            None => Ok(()),
        }
    }
}
