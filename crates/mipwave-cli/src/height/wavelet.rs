//! `mipwave height encode --storage wavelet`: from a map of any size to one error-bounded file.

use std::path::{self, Path};
use std::{fmt, io};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use mipwave::Extent;
use mipwave::io::{HeightRaster, Output, RasterOptions};
use mipwave::world::wavelet::Metadata;
use mipwave::world::{
    self, ErrorSummary, Format, HeightBounds, HeightSource, Options, Placement, Rect, Summary,
};
use serde::Serialize;

use super::encode::Args;
use super::meters::{Elevation, format_meters};
use crate::console;
use crate::files::{InFile, with_advice};

#[derive(clap::Args)]
pub struct WaveletFlags {
    /// Keep every sample exactly
    #[arg(long, conflicts_with = "max_error")]
    pub(super) lossless: bool,
    /// The meters between samples. The default is that of a GeoTIFF or HGT file, or else 1
    #[arg(long, value_name = "X[,Z]", value_parser = parse_spacing)]
    pub(super) spacing: Option<[f64; 2]>,
    /// The world position of the first sample. The default is that of a GeoTIFF or HGT file, or 0,0
    #[arg(long, value_name = "X,Z", value_parser = parse_origin, allow_hyphen_values = true)]
    pub(super) origin: Option<[f64; 2]>,
}

fn parse_pair(x: &str, z: &str) -> Option<[f64; 2]> {
    Some([x.trim().parse().ok()?, z.trim().parse().ok()?])
}

fn parse_spacing(text: &str) -> Result<[f64; 2], &'static str> {
    let (x, z) = text.split_once(',').unwrap_or((text, text));
    let is_valid = |&spacing: &_| Placement { spacing, ..Placement::default() }.is_valid();
    parse_pair(x, z).filter(is_valid).ok_or("use lengths from 1e-6 to 1e9, like 0.5 or 22,30.9")
}

fn parse_origin(text: &str) -> Result<[f64; 2], &'static str> {
    let is_valid = |&origin: &_| Placement { origin, ..Placement::default() }.is_valid();
    let origin = text.split_once(',').and_then(|(x, z)| parse_pair(x, z));
    origin.filter(is_valid).ok_or("use two coordinates in meters, like -2048,-2048")
}

struct RasterSource(HeightRaster);

impl HeightSource for RasterSource {
    fn extent(&self) -> Extent {
        self.0.extent()
    }

    fn read_rect(&mut self, rect: Rect, heights: &mut [f32]) -> io::Result<()> {
        self.0.read_rect([rect.x, rect.y], rect.width, heights).map_err(io::Error::other)
    }
}

pub(super) fn encode(args: &Args, output: Output) -> Result<()> {
    // Temporary files go beside the output, as the system's directory may be in memory.
    let output_path = path::absolute(&args.output).in_file(&args.output)?;
    let temp_directory = output_path.parent().unwrap_or(Path::new("."));
    let raster_options =
        RasterOptions { temp_directory: temp_directory.to_owned(), ..RasterOptions::default() };
    let raster = HeightRaster::open(&args.input_paths(), &args.source.options(), &raster_options)
        .map_err(with_advice)?;
    args.check_units(raster.is_normalized())?;

    let declared = raster.position().map_or_default(|position| Placement {
        origin: position.origin,
        spacing: position.spacing,
    });
    let options = Options {
        block_format: args.format.format().unwrap_or_default(),
        sea_level: args.sea_level.unwrap_or_default(),
        placement: Placement {
            origin: args.wavelet.origin.unwrap_or(declared.origin),
            spacing: args.wavelet.spacing.unwrap_or(declared.spacing),
        },
        measure_errors: true,
        ..Options::new(args.max_error.unwrap_or(0.0))
    };
    let spool = tempfile::tempfile_in(temp_directory).in_file(&args.output)?;
    let mut source = RasterSource(raster);
    let summary = write_file(args, output, &mut source, &options, spool)?;

    let errors = summary.errors.context("the errors were not measured")?;
    let extent = source.extent();
    let report = Report {
        source: args.inputs[0].display().to_string(),
        sources: args.inputs.iter().map(|path| path.display().to_string()).collect(),
        outputs: [args.output.display().to_string()],
        width: extent.width,
        height: extent.height,
        bytes: summary.file_bytes,
        description: Description::new(&summary.metadata, summary.bounds),
        normalized: source.0.is_normalized(),
        holes: extent.area() - errors.stored.sample_count(),
        stored: errors.stored.into(),
        blocks: errors.blocks.into(),
    };
    console::report(&report, args.json)
}

fn write_file(
    args: &Args,
    output: Output,
    source: &mut RasterSource,
    options: &Options,
    spool: std::fs::File,
) -> Result<Summary> {
    const PROGRESS_STEPS: u64 = 1000;
    // indicatif draws on standard error, and only if that is a terminal.
    let style = ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left")?;
    let progress_bar = ProgressBar::new(PROGRESS_STEPS).with_style(style);
    let report_progress =
        |fraction| progress_bar.set_position((fraction * PROGRESS_STEPS as f64) as u64);

    // An error that concerns the input also cancels the output, and takes precedence.
    let mut result = None;
    let written = output.write(|file| {
        match world::encode_to(source, options, spool, file, report_progress) {
            Err(world::Error::Write(cause)) => Err(cause.into()),
            encoded => match result.insert(encoded) {
                Ok(_) => Ok(()),
                Err(_) => Err(io::Error::other("encoding failed").into()),
            },
        }
    });
    progress_bar.finish_and_clear();
    let summary = result.transpose().in_file(&args.inputs[0])?;
    written.map_err(with_advice)?;
    summary.context("the encoder did not run")
}

/// The parts of the header that `height encode` and `info` both report. Its text is two lines.
#[derive(Serialize)]
pub struct Description {
    storage: &'static str,
    /// The block format that loading converts to.
    pub format: &'static str,
    mip_filter: &'static str,
    #[serde(flatten)]
    elevation: Elevation,
    origin: [f64; 2],
    spacing: [f64; 2],
}

impl Description {
    pub fn new(metadata: &Metadata, bounds: HeightBounds) -> Self {
        let height_range = (!bounds.is_empty()).then_some([bounds.min, bounds.max]);
        Self {
            storage: "wavelet",
            format: Format::from_dense_bits(metadata.block_bits.into()).unwrap_or_default().name(),
            mip_filter: "point",
            elevation: Elevation { height_range, sea_level: metadata.sea_level },
            origin: metadata.placement.origin,
            spacing: metadata.placement.spacing,
        }
    }
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x_spacing, z_spacing] = self.spacing.map(format_meters);
        let [x, z] = self.origin.map(|meters| (meters * 1e3).round() / 1e3);
        write!(f, "{}\nspacing {x_spacing} by {z_spacing}, origin ({x}, {z})", self.elevation)
    }
}

#[derive(Serialize)]
struct Report {
    source: String,
    sources: Vec<String>,
    outputs: [String; 1],
    width: u32,
    height: u32,
    bytes: u64,
    #[serde(flatten)]
    description: Description,
    normalized: bool,
    holes: u64,
    #[serde(flatten)]
    stored: StageError,
    /// After conversion to GPU blocks.
    blocks: StageError,
}

/// The error of mip 0 against the source.
#[derive(Serialize)]
struct StageError {
    max_error: f64,
    mean_error: f64,
    rms_error: f64,
}

impl From<ErrorSummary> for StageError {
    fn from(error: ErrorSummary) -> Self {
        Self { max_error: error.max(), mean_error: error.mean(), rms_error: error.rms() }
    }
}

impl fmt::Display for StageError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [max, mean, rms] = [self.max_error, self.mean_error, self.rms_error].map(format_meters);
        write!(f, "max error {max}, mean {mean}, RMS {rms}")
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { outputs: [output], bytes, description, stored, blocks, holes, .. } = self;
        let extent = Extent::new(self.width, self.height);
        let bits = 8.0 * *bytes as f64 / extent.area() as f64;
        writeln!(
            f,
            "{output}: {extent}, wavelet storage, {bytes} bytes ({bits:.2} bits a sample)"
        )?;
        writeln!(f, "stored: {stored}")?;
        writeln!(f, "as {} blocks: {blocks}", description.format)?;
        if *holes > 0 {
            writeln!(f, "{holes} holes")?;
        }
        write!(f, "{description}")?;
        if self.normalized {
            write!(f, "\nThe heights look normalized; use --range LO:HI to scale them to meters.")?;
        }
        Ok(())
    }
}
