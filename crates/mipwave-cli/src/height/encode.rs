//! `mipwave height encode`: from a height file to one `.mwh` file, or one for each region.
//!
//! This module has the flags and block storage. `wavelet` has the other storage.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use mipwave::heightmap::{
    self, Effort, Error, ErrorStats, Format, Heights, MipFilter, Options, Region, RegionSize,
    SeaLevel,
};
use mipwave::io::{DecodedHeights, Output, find_height_bounds};
use mipwave::{Extent, FileKind};

use super::format::FormatFlags;
use super::meters::Elevation;
use super::regions::{find_orphans, get_region_path};
use super::report::{MipError, Report};
use super::source::{SourceFlags, check_working_memory, name_parser};
use super::wavelet::{self, WaveletFlags};
use crate::console;
use crate::files::{Force, InFile, with_advice};
use crate::threads::Threads;

/// Compress a height file, and print its size, its height range and the error of every mip
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mipwave height encode terrain.exr -o terrain.mwh
  mipwave height encode terrain.png --range -50:1200 -o terrain.mwh --bits 4
  mipwave height encode survey.tif -o survey.mwh --max-error 0.05
  mipwave height encode unity.raw --byte-order big --range 0:600 -o unity.mwh
  mipwave height encode world.r16 --range 0:2000 -o world.mwh --tile 513
  mipwave height encode survey.tif -o survey.mwh --storage wavelet --max-error 0.01
  mipwave height encode N44W072.hgt N44W071.hgt -o vermont.mwh --lossless")]
pub struct Args {
    /// A PNG, RAW, R16, R32, EXR, TIFF, HGT or ASC file. Wavelet storage also takes several
    /// adjacent HGT or GeoTIFF files
    #[arg(value_name = "INPUT", required = true)]
    pub(super) inputs: Vec<PathBuf>,
    /// The .mwh file to write
    #[arg(short, long)]
    pub(super) output: PathBuf,
    #[command(flatten)]
    pub(super) format: FormatFlags,
    /// Keep every sample this close. With block storage, it selects the smallest format that does;
    /// without a format flag, that is 8 bits
    #[arg(long, value_name = "METERS", value_parser = parse_max_error)]
    pub(super) max_error: Option<f64>,
    /// How heights are stored. The default is blocks, or wavelet for --lossless
    #[arg(long, ignore_case = true)]
    storage: Option<Storage>,
    /// How mips are made. The default is point, or max for --classic
    #[arg(long, value_parser = name_parser::<MipFilter>(), ignore_case = true)]
    mip_filter: Option<MipFilter>,
    /// The height that decodes exactly. The default is that of the largest flat area, if any
    #[arg(long, value_name = "H|off", value_parser = parse_sea_level, allow_hyphen_values = true)]
    pub(super) sea_level: Option<SeaLevel>,
    /// How long to search, by name or as 0, 1 or 2. The default is normal; the size is the same
    #[arg(long, value_name = "E", ignore_case = true)]
    effort: Option<EffortName>,
    /// Cut into regions of N x N, each written to OUTPUT_COLUMN_ROW.mwh. At a power of two they
    /// abut; at one more they share an edge row
    #[arg(long, value_name = "N", value_parser = parse_region_size)]
    tile: Option<RegionSize>,
    /// Remove the region files of an earlier run that this one does not write
    #[arg(long, requires = "tile")]
    prune: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    force: Force,
    /// Print JSON
    #[arg(long)]
    pub(super) json: bool,
    #[command(flatten, next_help_heading = "Wavelet storage")]
    pub(super) wavelet: WaveletFlags,
    #[command(flatten, next_help_heading = "Input")]
    pub(super) source: SourceFlags,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Storage {
    /// GPU blocks, which load without decoding
    Blocks,
    /// Tiles within --max-error, which are smaller and stream. Loading converts them to --bits
    Wavelet,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum EffortName {
    #[value(alias = "0")]
    Fast,
    #[value(alias = "1")]
    Normal,
    #[value(alias = "2")]
    Best,
}

fn parse_max_error(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&bound| bound >= 0.0).ok_or("use a length of 0 or more, like 0.05")
}

fn parse_sea_level(text: &str) -> Result<SeaLevel, &'static str> {
    if text.eq_ignore_ascii_case("off") {
        return Ok(SeaLevel::Off);
    }
    let level = text.parse().ok().filter(|level: &f32| level.is_finite());
    level.map(SeaLevel::At).ok_or("use a height in meters, or off")
}

fn parse_region_size(text: &str) -> Result<RegionSize> {
    Ok(RegionSize::new(text.parse()?)?)
}

pub fn run(args: &Args) -> Result<()> {
    let storage = args.select_storage()?;
    let output = args.check_output(&args.get_output_path(0, 0))?;
    args.threads.start()?;
    match storage {
        Storage::Blocks => write_blocks(args, &args.inputs[0]),
        Storage::Wavelet => wavelet::encode(args, output),
    }
}

fn write_blocks(args: &Args, input: &Path) -> Result<()> {
    let source = DecodedHeights::read(input, &args.source.options()).map_err(with_advice)?;
    args.check_units(source.is_normalized)?;
    let heights = source.heights.as_view();
    let extent = heights.extent;
    check_working_memory(extent, args.estimate_memory(extent)).in_file(input)?;
    let (regions, mip_errors) = match args.select_format_and_encode(heights) {
        Err(error @ Error::BoundNotMet { .. }) => {
            bail!("{}: {error}; --storage wavelet meets any bound", input.display())
        }
        result => result.in_file(input)?,
    };

    // Every path is checked before any is written.
    let paths: Vec<_> =
        regions.iter().map(|region| args.get_output_path(region.column, region.row)).collect();
    let outputs = paths.iter().map(|path| args.check_output(path)).collect::<Result<Vec<_>>>()?;
    let mut bytes = 0;
    for (region, output) in regions.iter().zip(outputs) {
        let file = region.map.to_bytes();
        output.write_bytes(&file).map_err(with_advice)?;
        bytes += file.len() as u64;
    }
    let orphans = match args.tile {
        Some(_) => find_orphans(&args.output, &paths).in_file(&args.output)?,
        None => Vec::new(),
    };
    if args.prune {
        orphans.iter().try_for_each(|path| std::fs::remove_file(path).in_file(path))?;
    }

    let map = &regions[0].map;
    let to_strings =
        |paths: &[PathBuf]| paths.iter().map(|path| path.display().to_string()).collect();
    let report = Report {
        source: input.display().to_string(),
        outputs: to_strings(&paths),
        width: extent.width,
        height: extent.height,
        region_size: args.tile.map(|_| map.extent().width),
        format: map.layout().format().name(),
        mip_filter: map.layout().mip_filter().name(),
        bytes,
        elevation: Elevation {
            height_range: find_height_bounds(heights.samples),
            sea_level: map.sea_level(),
        },
        normalized: source.is_normalized,
        error: MipError::from(&mip_errors[0]),
        mips: mip_errors.iter().map(MipError::from).collect(),
        orphans: to_strings(&orphans),
        pruned: args.prune,
    };
    console::report(&report, args.json)
}

impl Args {
    /// Also refuses the flags that do not apply to the storage.
    fn select_storage(&self) -> Result<Storage> {
        let implied = if self.wavelet.lossless { Storage::Wavelet } else { Storage::Blocks };
        let storage = self.storage.unwrap_or(implied);
        let find_given = |flags: &[(&'static str, bool)]| {
            flags.iter().find_map(|&(name, is_given)| is_given.then_some(name))
        };
        if storage == Storage::Blocks {
            let has_bound_and_format = self.max_error.is_some() && self.format.format().is_some();
            if let Some(flag) = find_given(&[
                ("more than one input", self.inputs.len() > 1),
                ("--lossless", self.wavelet.lossless),
                ("--spacing", self.wavelet.spacing.is_some()),
                ("--origin", self.wavelet.origin.is_some()),
                ("--max-error together with a format", has_bound_and_format),
            ]) {
                bail!("{flag} needs --storage wavelet");
            }
        } else if let Some(flag) = find_given(&[
            ("--classic", self.format.format() == Some(Format::Classic)),
            ("--mip-filter", self.mip_filter.is_some_and(|filter| filter != MipFilter::Point)),
            ("--effort", self.effort.is_some()),
            ("--tile", self.tile.is_some()),
        ]) {
            bail!("{flag} does not apply to wavelet storage");
        } else if self.max_error.is_none() && !self.wavelet.lossless {
            bail!("wavelet storage needs --max-error METERS or --lossless");
        }
        Ok(storage)
    }

    /// Refuses `--max-error` for heights that are not in meters.
    pub(super) fn check_units(&self, is_normalized: bool) -> Result<()> {
        ensure!(
            !is_normalized || self.max_error.is_none(),
            "{}: its heights look normalized, and --max-error is in meters; \
             use --range LO:HI, or --range 0:1 if they are meters",
            self.inputs[0].display()
        );
        Ok(())
    }

    pub(super) fn input_paths(&self) -> Vec<&Path> {
        self.inputs.iter().map(PathBuf::as_path).collect()
    }

    fn get_output_path(&self, column: u32, row: u32) -> PathBuf {
        match self.tile {
            Some(_) => get_region_path(&self.output, column, row),
            None => self.output.clone(),
        }
    }

    fn check_output(&self, path: &Path) -> Result<Output> {
        self.force.output_of_kind(FileKind::Heightmap, path, &self.input_paths())
    }

    /// An upper bound on the bytes that encoding, measuring and writing take beside the source.
    fn estimate_memory(&self, extent: Extent) -> u64 {
        /// The `f32` mips, the blocks and the file.
        const BYTES_PER_SAMPLE: u64 = 5;
        /// A region's layout, smallest mips and path.
        const BYTES_PER_REGION: u64 = 2048;

        let Some(size) = self.tile else { return extent.area() * BYTES_PER_SAMPLE };
        let [columns, rows] =
            [extent.width, extent.height].map(|side| side.div_ceil(size.stride()));
        let region_count = u64::from(columns) * u64::from(rows);
        let region_area = u64::from(size.stride() + 1).pow(2);
        // Each thread copies the samples of the region that it encodes.
        let copy_count = region_count.min(rayon::current_num_threads() as u64);
        region_count * (region_area * BYTES_PER_SAMPLE + BYTES_PER_REGION)
            + copy_count * region_area * size_of::<f32>() as u64
    }

    fn select_format_and_encode(
        &self,
        source: Heights<'_>,
    ) -> Result<(Vec<Region>, Vec<ErrorStats>), Error> {
        let mut options = Options {
            mip_filter: self.mip_filter,
            sea_level: self.sea_level.unwrap_or_default(),
            effort: self
                .effort
                .map_or_default(|name| [Effort::Fast, Effort::Normal, Effort::Best][name as usize]),
            ..self.format.format().unwrap_or_default().into()
        };
        if let Some(max_error) = self.max_error {
            let measure = |trial: &Options| Ok(self.encode(source, trial)?.1[0].max);
            options = options.select_format(max_error, measure)?;
        }
        self.encode(source, &options)
    }

    /// Returns the regions and the error of each mip. Without `--tile`, the map is one region.
    fn encode(
        &self,
        source: Heights<'_>,
        options: &Options,
    ) -> Result<(Vec<Region>, Vec<ErrorStats>), Error> {
        let Some(size) = self.tile else {
            let map = heightmap::encode(source, options)?;
            let mip_errors = ErrorStats::measure_mips(&map, source)?;
            return Ok((vec![Region { column: 0, row: 0, map }], mip_errors));
        };
        let regions = heightmap::encode_regions(source, size, options)?;
        let mip_errors = ErrorStats::measure_regions(&regions, size, source)?;
        Ok((regions, mip_errors))
    }
}
