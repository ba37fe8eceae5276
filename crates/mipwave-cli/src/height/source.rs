//! The inputs of the height commands: the flags that describe a height file, and `.mwh` mips.

use std::path::Path;
use std::str::FromStr;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use mipwave::heightmap::{Error, FileInfo};
use mipwave::io::{
    ByteOrder, HeightOptions, HeightRange, Heights, RgbEncoding, SampleType,
    check_available_memory, parse_extent,
};
use mipwave::world::WorldInfo;
use mipwave::{Extent, FileKind, Limits, MipLevel};
use strum::VariantNames;

use crate::files::{InFile, MipwaveFile};

#[derive(clap::Args)]
pub struct SourceFlags {
    /// The size of a raw file. The default is the WxH in its name, or else a square
    #[arg(long, value_name = "WxH", value_parser = parse_extent)]
    size: Option<Extent>,
    /// The sample type of a raw file. The default is u16 for .raw and .r16, and f32 for .r32
    #[arg(long, value_name = "TYPE", value_parser = name_parser::<SampleType>(), ignore_case = true)]
    sample_type: Option<SampleType>,
    /// The byte order of a raw file. The default is little; Unity's "Mac" is big
    #[arg(long, value_name = "ORDER", value_parser = name_parser::<ByteOrder>(), ignore_case = true)]
    byte_order: Option<ByteOrder>,
    /// The meters that the file's full integer range, or 0 to 1, stands for. It replaces a
    /// GeoTIFF's scale, offset and unit
    #[arg(long, value_name = "LO:HI", allow_hyphen_values = true)]
    range: Option<HeightRange>,
    /// A stored value that marks a hole
    #[arg(long, value_name = "V", allow_hyphen_values = true)]
    nodata: Option<f64>,
    /// Read color as terrain-RGB: -10000 + (65536 R + 256 G + B) / 10 meters
    #[arg(long, conflicts_with = "range")]
    terrain_rgb: bool,
    /// Read color as Terrarium: 256 R + G + B / 256 - 32768 meters
    #[arg(long, conflicts_with_all = ["range", "terrain_rgb"])]
    terrarium: bool,
    /// The EXR channel, layer or part that holds the heights, or a TIFF band counted from 1
    #[arg(long, value_name = "NAME")]
    channel: Option<String>,
}

impl SourceFlags {
    pub fn options(&self) -> HeightOptions {
        let Self { size, sample_type, byte_order, range, nodata, .. } = *self;
        let terrain_rgb = self.terrain_rgb.then_some(RgbEncoding::TerrainRgb);
        HeightOptions {
            size,
            sample_type,
            byte_order,
            range,
            nodata,
            rgb_encoding: terrain_rgb.or(self.terrarium.then_some(RgbEncoding::Terrarium)),
            channel: self.channel.clone(),
            ..HeightOptions::default()
        }
    }
}

/// Decodes one mip of a `.mwh` file, which need only reach the end of that mip.
pub fn read_mip(path: &Path, level: MipLevel) -> Result<Heights> {
    let prefix = MipwaveFile::open_as(FileKind::Heightmap, path)?.read_through(level)?;
    let decode = || -> Result<_> {
        let decoder = MipDecoder::parse(&prefix)?;
        let extent = decoder.level_extent(level)?;
        check_working_memory(extent, extent.area() * size_of::<f32>() as u64)?;
        let mut samples = vec![0.0; extent.area() as usize];
        decoder.decode_into(&prefix, level, &mut samples)?;
        Ok(Heights::new(extent, samples)?)
    };
    decode().in_file(path)
}

/// The header of a `.mwh` file with either storage.
pub enum MipDecoder {
    Blocks(FileInfo),
    Wavelet(WorldInfo),
}

impl MipDecoder {
    pub fn parse(prefix: &[u8]) -> Result<Self> {
        let limits = Limits::default();
        Ok(match FileInfo::parse(prefix, &limits) {
            Err(Error::WaveletStorage) => Self::Wavelet(WorldInfo::parse(prefix, &limits)?),
            info => Self::Blocks(info?),
        })
    }

    pub fn level_extent(&self, level: MipLevel) -> Result<Extent> {
        Ok(match self {
            Self::Blocks(info) => info.layout().level_extent(level)?,
            Self::Wavelet(info) => info.grid().level_extent(level),
        })
    }

    pub fn decode_into(&self, prefix: &[u8], level: MipLevel, heights: &mut [f32]) -> Result<()> {
        match self {
            Self::Blocks(info) => Ok(info.decode_into(prefix, level, heights)?),
            Self::Wavelet(info) => Ok(info.decode_into(prefix, level, heights)?),
        }
    }
}

/// Checks that `bytes` can be allocated, with a margin for the row buffers of codecs and writers.
pub fn check_working_memory(extent: Extent, bytes: u64) -> Result<()> {
    const MARGIN_BYTES: u64 = 8 << 20;
    const MARGIN_BYTES_PER_COLUMN: u64 = 1 << 10;
    let margin = MARGIN_BYTES + MARGIN_BYTES_PER_COLUMN * u64::from(extent.width);
    Ok(check_available_memory(extent, bytes.saturating_add(margin))?)
}

/// Parses an enum by name, and lists its names in `--help`.
pub fn name_parser<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse())
}
