//! The report of a comparison, as text and as JSON.

use std::fmt;

use mipwave::Extent;
use serde::Serialize;

use super::local_metrics::WorstRegion;
use crate::Usage;

/// The scores of a whole texture.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Scores {
    /// The usage that the file records.
    #[serde(flatten)]
    pub usage: Usage,
    /// The format that the texture was decoded to.
    pub format: &'static str,
    /// The length of the file.
    pub bytes: u64,
    /// The scores of each mip, from mip 0.
    pub levels: Vec<MipScores>,
}

/// The scores of one mip.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MipScores {
    /// The mip's width.
    pub width: u32,
    /// The mip's height.
    pub height: u32,
    /// The bytes that this mip adds to the next smaller one's prefix.
    pub bytes: u64,
    /// The length of the prefix that decodes to this mip.
    pub prefix_bytes: u64,
    /// The PSNR over all channels in decibels. Infinite if exact, which is `null` in JSON.
    pub psnr: f64,
    /// The largest difference of an 8-bit value.
    pub max_error: u8,
    /// The region with the highest RMS error.
    pub worst_region: WorstRegion,
    /// The fraction of the reference's finest detail that the decoded mip has, unless there is none.
    pub detail_kept: Option<f64>,
    /// The SSIMULACRA2 score, up to 100, for mips from 8 texels a side to 4096x4096 in area.
    pub ssimulacra2: Option<f64>,
    /// For a normal map, the mean angular error in degrees.
    pub mean_angle: Option<f64>,
    /// For a normal map, the largest angular error in degrees.
    pub max_angle: Option<f64>,
    /// For a cutout, the fraction of the reference mip that passes the alpha test.
    pub source_coverage: Option<f64>,
    /// For a cutout, the fraction of the decoded mip that passes the alpha test.
    pub coverage: Option<f64>,
}

impl fmt::Display for Scores {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}; {} bytes, decoded to {}\n", self.usage, self.bytes, self.format)?;
        write!(
            f,
            "mip         size      bytes     PSNR  max error  worst region  detail kept  SSIMULACRA2"
        )?;
        if self.levels.iter().any(|mip| mip.mean_angle.is_some()) {
            write!(f, "  mean angle  max angle")?;
        }
        if self.levels.iter().any(|mip| mip.coverage.is_some()) {
            write!(f, "  source coverage  coverage")?;
        }
        self.levels.iter().enumerate().try_for_each(|(level, mip)| mip.write_row(f, level))
    }
}

impl MipScores {
    fn write_row(&self, f: &mut fmt::Formatter<'_>, level: usize) -> fmt::Result {
        let Self { bytes, max_error, .. } = self;
        let size = Extent::new(self.width, self.height).to_string();
        let psnr = if self.psnr.is_finite() { format!("{:.2}", self.psnr) } else { "exact".into() };
        let score = self.ssimulacra2.map_or("-".into(), |score| format!("{score:.1}"));
        let detail = self.detail_kept.map_or("-".into(), |kept| format!("{:.0}%", 100.0 * kept));
        write!(f, "\n{level:>3} {size:>12} {bytes:>10} {psnr:>8} {max_error:>10}")?;
        write!(f, " {:>13.2} {detail:>12} {score:>12}", self.worst_region.rms_error)?;
        if let Some((mean, max)) = self.mean_angle.zip(self.max_angle) {
            write!(f, " {mean:>10.2}° {max:>9.2}°")?;
        }
        if let Some((source, decoded)) = self.source_coverage.zip(self.coverage) {
            write!(f, " {source:>16.3} {decoded:>9.3}")?;
        }
        Ok(())
    }
}
