//! `mipwave info`: a file's header, and which of its levels are present.

mod heightmap;
mod texture;
mod world;

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use mipwave::container::{Error, Extent, FileKind, Header, MipLevel};
use mipwave::world::WorldInfo;
use serde::Serialize;

use crate::console;
use crate::files::{InFile, MipwaveFile};

/// Describe and verify a .mwt or .mwh file, or the start of one
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mipwave info bricks.mwt
  mipwave info terrain.mwh --json")]
pub struct Args {
    /// The file to describe
    file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// The codec-specific part of the report. Its fields are flattened into the JSON object, and it is
/// displayed as whole lines after the first.
trait Details: Serialize + fmt::Display + Sized {
    /// Parses `bytes`, a prefix of the file that holds at least its header.
    fn read(header: &Header, bytes: &[u8]) -> Result<Self>;

    fn level_extent(&self, level: MipLevel) -> Extent;
}

#[derive(Serialize)]
struct Report<D> {
    #[serde(rename = "type")]
    file_type: String,
    version: u8,
    width: u32,
    height: u32,
    #[serde(flatten)]
    details: D,
    /// The length that the header declares.
    file_bytes: u64,
    /// The actual length, which is smaller if the file is truncated.
    present_bytes: u64,
    levels: Vec<Level>,
}

#[derive(Serialize)]
struct Level {
    width: u32,
    height: u32,
    prefix_bytes: u64,
    present: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let file = MipwaveFile::open(&args.file)?;
    match file.header().kind() {
        FileKind::Texture => print_report::<texture::Texture>(file, args),
        FileKind::Heightmap if WorldInfo::is_wavelet(file.header()) => {
            print_report::<world::World>(file, args)
        }
        FileKind::Heightmap => print_report::<heightmap::Heightmap>(file, args),
    }
}

fn print_report<D: Details>(file: MipwaveFile, args: &Args) -> Result<()> {
    let header = file.header().clone();
    let bytes = file.read_through(MipLevel::FULL)?;
    console::report(&Report::<D>::new(&header, &bytes).in_file(&args.file)?, args.json)
}

impl<D: Details> Report<D> {
    fn new(header: &Header, bytes: &[u8]) -> Result<Self> {
        let details = D::read(header, bytes)?;
        let describe_level = |level| {
            let Extent { width, height } = details.level_extent(level);
            let present = verify_level(header, level, bytes)?;
            Ok(Level { width, height, prefix_bytes: header.prefix_len(level)?, present })
        };
        let levels =
            (0..header.level_count()).map(MipLevel).map(describe_level).collect::<Result<_>>()?;
        Ok(Self {
            file_type: header.kind().to_string(),
            version: header.version(),
            width: header.extent().width,
            height: header.extent().height,
            details,
            file_bytes: header.file_len(),
            present_bytes: bytes.len() as u64,
            levels,
        })
    }
}

/// Whether `bytes` hold all of `level`. A chunk with a wrong checksum is an error.
fn verify_level(header: &Header, level: MipLevel, bytes: &[u8]) -> Result<bool, Error> {
    match header.chunks(level)?.iter().try_for_each(|chunk| chunk.read(bytes).map(drop)) {
        Err(Error::NeedMoreBytes { .. }) => Ok(false),
        result => result.map(|()| true),
    }
}

impl<D: Details> fmt::Display for Report<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file_type, version, width, height, file_bytes, present_bytes, .. } = self;
        writeln!(f, "{width}x{height} {file_type}, {file_bytes} bytes, format version {version}")?;
        write!(f, "{}", self.details)?;
        if present_bytes < file_bytes {
            writeln!(f, "The file is truncated: {present_bytes} of its bytes are present.")?;
        }
        write!(f, "\nmip {:>12} {:>13}", "size", "prefix bytes")?;
        for (mip, level) in self.levels.iter().enumerate() {
            let size = Extent::new(level.width, level.height).to_string();
            let missing = if level.present { "" } else { "  missing" };
            write!(f, "\n{mip:>3} {size:>12} {:>13}{missing}", level.prefix_bytes)?;
        }
        Ok(())
    }
}
