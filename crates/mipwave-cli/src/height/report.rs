//! What `mipwave height encode` prints, as text or JSON.

use std::fmt;

use mipwave::Extent;
use mipwave::heightmap::ErrorStats;
use serde::Serialize;

use super::meters::{Elevation, format_meters};

#[derive(Serialize)]
pub struct Report {
    pub source: String,
    /// One file, or one for each region.
    pub outputs: Vec<String>,
    pub width: u32,
    pub height: u32,
    /// The width and height of a region, with `--tile`.
    pub region_size: Option<u32>,
    pub format: &'static str,
    pub mip_filter: &'static str,
    pub bytes: u64,
    /// Of the source.
    #[serde(flatten)]
    pub elevation: Elevation,
    /// Whether the source seems to run from 0 to 1 in place of meters.
    pub normalized: bool,
    #[serde(flatten)]
    pub error: MipError,
    /// From mip 0, which repeats `error`.
    pub mips: Vec<MipError>,
    /// Region files of an earlier run that this one did not write.
    pub orphans: Vec<String>,
    /// Whether the orphans were removed.
    pub pruned: bool,
}

/// The error of one mip against its reference, which is the source downsampled.
#[derive(Clone, Copy, Serialize)]
pub struct MipError {
    max_error: f64,
    mean_error: f64,
    rms_error: f64,
    holes: u64,
    max_error_beside_holes: f64,
}

impl From<&ErrorStats> for MipError {
    fn from(stats: &ErrorStats) -> Self {
        Self {
            max_error: stats.max,
            mean_error: stats.mean,
            rms_error: stats.rms,
            holes: stats.holes,
            max_error_beside_holes: stats.max_beside_holes,
        }
    }
}

impl MipError {
    fn format_errors(&self) -> [String; 3] {
        [self.max_error, self.mean_error, self.rms_error].map(format_meters)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { format, mip_filter, bytes, .. } = self;
        let extent = Extent::new(self.width, self.height);
        match &self.outputs[..] {
            [first, .., last] => write!(f, "{first} to {last}: {extent}")?,
            only => write!(f, "{}: {extent}", only.concat())?,
        }
        if let Some(size) = self.region_size {
            write!(f, " in {} regions of {}", self.outputs.len(), Extent::new(size, size))?;
        }
        let percent = 100.0 * *bytes as f64 / (4 * extent.area()) as f64;
        writeln!(f, ", {format}, mip filter {mip_filter}, {bytes} bytes ({percent:.1}% of f32)")?;

        let [max, mean, rms] = self.error.format_errors();
        writeln!(f, "max error {max}, mean {mean}, RMS {rms}")?;
        if self.error.holes > 0 {
            let max = format_meters(self.error.max_error_beside_holes);
            writeln!(f, "{} holes, with a max error of {max} beside them", self.error.holes)?;
        }
        write!(f, "{}", self.elevation)?;
        if self.normalized {
            write!(f, "\nThe heights look normalized; use --range LO:HI to scale them to meters.")?;
        }
        if self.mips.len() > 1 {
            write!(f, "\n\nmip {:>14} {:>14} {:>14}", "max error", "mean", "RMS")?;
            for (level, error) in self.mips.iter().enumerate() {
                let [max, mean, rms] = error.format_errors();
                write!(f, "\n{level:>3} {max:>14} {mean:>14} {rms:>14}")?;
            }
        }
        if !self.orphans.is_empty() {
            let action = if self.pruned { "removed" } else { "--prune removes them" };
            write!(f, "\n\n{} orphans from an earlier run ({action}):", self.orphans.len())?;
            self.orphans.iter().try_for_each(|orphan| write!(f, "\n  {orphan}"))?;
        }
        Ok(())
    }
}
