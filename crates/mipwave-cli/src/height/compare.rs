//! `mipwave height compare`: the error between two maps.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use mipwave::heightmap::ErrorStats;
use mipwave::io::{HeightOptions, Heights, read_heights, write_png};
use mipwave::{Extent, MipLevel};
use serde::Serialize;

use super::meters::format_meters;
use super::picture;
use super::source::{SourceFlags, check_working_memory, read_mip};
use crate::console;
use crate::files::{Force, InFile, MipwaveFile, has_extension, with_advice};

/// Measure the error between two heightmaps
#[derive(clap::Args)]
#[command(after_help = "\
--range, --nodata and the other input flags describe the first file that is not a .mwh.
Slope error is the error in the rise from a sample to its neighbor.

Examples:
  mipwave height compare terrain.exr terrain.mwh
  mipwave height compare terrain.png terrain.mwh --range 0:900 --picture error.png")]
pub struct Args {
    /// The original: a height file or a .mwh
    a: PathBuf,
    /// The map to measure against it
    b: PathBuf,
    #[command(flatten)]
    source: SourceFlags,
    /// Print JSON, with shares from 0 to 1
    #[arg(long)]
    json: bool,
    /// Draw both hillshades beside a map of the error
    #[arg(long, value_name = "OUT.png")]
    picture: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
}

#[derive(Serialize)]
struct Report {
    width: u32,
    height: u32,
    max_error: f64,
    mean_error: f64,
    rms_error: f64,
    max_slope_error: f64,
    rms_slope_error: f64,
    share_under: serde_json::Map<String, serde_json::Value>,
    share_over: serde_json::Map<String, serde_json::Value>,
    holes: u64,
    mismatched_holes: u64,
    max_error_beside_holes: f64,
}

pub fn run(args: &Args) -> Result<()> {
    let check_picture = |path: &Path| {
        ensure!(has_extension(path, "png"), "{}: end the picture's name in .png", path.display());
        args.force.output(path, &[&args.a, &args.b])
    };
    let output = args.picture.as_deref().map(check_picture).transpose()?;
    let [a, b] = read_both([&args.a, &args.b], &args.source.options())?;
    let picture_bytes = if output.is_some() { picture::required_memory(a.extent) } else { 0 };
    check_working_memory(a.extent, picture_bytes).in_file(&args.a)?;
    let error = ErrorStats::compare(a.as_view(), b.as_view())
        .map_err(|cause| anyhow!("{} and {}: {cause}", args.a.display(), args.b.display()))?;
    if let Some(output) = output {
        let (extent, rgb) = picture::draw(a.as_view(), b.as_view(), error.max as f32);
        output.write(|file| write_png(file, extent, 3, &rgb))?;
    }
    console::report(&Report::new(a.extent, &error), args.json)
}

/// Reads the first file that is not a `.mwh` with `options`, and the other with only their size.
fn read_both(paths: [&Path; 2], options: &HeightOptions) -> Result<[Heights; 2]> {
    let is_mwh = paths.map(is_mipwave_file);
    let described_index = usize::from(is_mwh[0]);
    let read = |index: usize, size| {
        if is_mwh[index] {
            return read_mip(paths[index], MipLevel::FULL);
        }
        let options =
            if index == described_index { options.clone() } else { HeightOptions::default() };
        read_heights(paths[index], &HeightOptions { size, ..options }).map_err(with_advice)
    };
    // A raw file of unknown size is read again with the other file's.
    let retry = |index, other: &Heights, cause| read(index, Some(other.extent)).map_err(|_| cause);
    match [0, 1].map(|index| read(index, options.size)) {
        [Ok(a), b] => b.or_else(|cause| retry(1, &a, cause)).map(|b| [a, b]),
        [Err(cause), Ok(b)] => Ok([retry(0, &b, cause)?, b]),
        [Err(cause), Err(_)] => Err(cause),
    }
}

fn is_mipwave_file(path: &Path) -> bool {
    has_extension(path, "mwh") || MipwaveFile::open(path).is_ok()
}

impl Report {
    fn new(extent: Extent, error: &ErrorStats) -> Self {
        let to_entry = |(bound, share): (f64, f64)| (bound.to_string(), share.into());
        Self {
            width: extent.width,
            height: extent.height,
            max_error: error.max,
            mean_error: error.mean,
            rms_error: error.rms,
            max_slope_error: error.slope_max,
            rms_slope_error: error.slope_rms,
            share_under: ErrorStats::FINE_BOUNDS
                .into_iter()
                .zip(error.shares_under)
                .map(to_entry)
                .collect(),
            share_over: [to_entry((ErrorStats::COARSE_BOUND, error.share_over))]
                .into_iter()
                .collect(),
            holes: error.holes,
            mismatched_holes: error.mismatched_holes,
            max_error_beside_holes: error.max_beside_holes,
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:<20}{}", "size", Extent::new(self.width, self.height))?;
        let mut write_row = |name: &str, value: &dyn fmt::Display| write!(f, "\n{name:<20}{value}");
        write_row("max error", &format_meters(self.max_error))?;
        write_row("mean error", &format_meters(self.mean_error))?;
        write_row("RMS error", &format_meters(self.rms_error))?;
        write_row("max slope error", &format!("{} a sample", format_meters(self.max_slope_error)))?;
        write_row("RMS slope error", &format!("{} a sample", format_meters(self.rms_slope_error)))?;
        for (side, shares) in [("under", &self.share_under), ("over", &self.share_over)] {
            for (bound, share) in shares {
                let percent = 100.0 * share.as_f64().unwrap_or_default();
                write_row(&format!("{side} {bound} m"), &format!("{percent:.3}%"))?;
            }
        }
        if self.holes + self.mismatched_holes > 0 {
            write_row("holes in both", &self.holes)?;
            write_row("holes in only one", &self.mismatched_holes)?;
            write_row("max beside holes", &format_meters(self.max_error_beside_holes))?;
        }
        Ok(())
    }
}
