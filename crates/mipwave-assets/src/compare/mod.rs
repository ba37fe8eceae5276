//! A texture's error against the reference mips of its source.

mod local_metrics;
mod metrics;
mod mip_pair;
mod reference;
mod sampling;
mod scores;
mod sheet;

use mipwave::io::check_available_memory;
use mipwave::texture::{Decoder, ExecutionOptions, Format, Image, Kind, Texture, mip_chain};
use mipwave::{Extent, MipLevel};
use rayon::prelude::*;

pub use self::local_metrics::WorstRegion;
use self::mip_pair::MipPair;
use self::sampling::Sampler;
pub use self::scores::{MipScores, Scores};
use crate::{Error, Usage};

/// Two RGBA mip chains, and a third while it is built.
const CHAIN_BYTES_PER_TEXEL: u64 = 16;

/// Every mip of a texture, paired with the reference mip that the encoder approximated.
#[derive(Clone, Debug)]
pub struct Comparison {
    texture: Texture,
    format: Format,
    /// The indices of the RGBA channels that the source or the texture has.
    channels: Vec<usize>,
    /// Whether blue is constant, as in a normal map that stores only X and Y.
    has_constant_blue: bool,
    /// From mip 0.
    mips: Vec<MipPair>,
}

impl Comparison {
    /// Decodes the `.mwt` `file` to `format`, and samples the result as a GPU would.
    ///
    /// `source` is the image that was encoded: a [`PreparedImage`](crate::PreparedImage)'s, or the
    /// result of [`Source::reference_image`](crate::Source::reference_image).
    ///
    /// # Errors
    /// If `file` is truncated or corrupt, its extent is not that of `source`, or memory is short.
    pub fn new(source: &Image, file: &[u8], format: Format) -> Result<Self, Error> {
        let mut decoder = Decoder::new(file)?.with_execution(ExecutionOptions::multi_threaded());
        let texture = decoder.texture().clone();
        let extent = texture.extent();
        if source.extent() != extent {
            return Err(Error::ExtentMismatch { image: source.extent(), texture: extent });
        }
        check_available_memory(extent, required_memory(extent))?;

        let smaller_mips = mip_chain(source, &texture.description());
        let references = std::iter::once(source).chain(&smaller_mips);
        let constant_blue = find_constant_blue(source);
        let sampler = Sampler::new(&texture, format, constant_blue);
        let encoded_mips = decoder.decode_mip_chain(file, MipLevel::FULL, format)?;
        let mips = references.zip(encoded_mips).map(|(reference, bytes)| {
            let extent = reference.extent();
            let decoded = sampler.sample(extent, &bytes)?;
            Ok(MipPair { extent, reference: reference.to_rgba().into_owned(), decoded })
        });
        let mips = mips.collect::<Result<_, Error>>()?;

        let layouts = [source.channels(), texture.channels()];
        let is_present =
            |channel: &usize| layouts.iter().any(|layout| layout.rgba_indices().contains(channel));
        let channels = (0..4).filter(is_present).collect();
        Ok(Self { texture, format, channels, has_constant_blue: constant_blue.is_some(), mips })
    }

    /// Scores every mip, on rayon's current pool.
    pub fn scores(&self) -> Scores {
        let levels = (0..self.texture.header().level_count()).into_par_iter().map(MipLevel);
        Scores {
            usage: Usage::from(&self.texture),
            format: self.format.name(),
            bytes: self.texture.header().file_len(),
            levels: levels.filter_map(|level| self.mip_scores(level)).collect(),
        }
    }

    /// Scores one mip, if the texture has it. SSIMULACRA2 takes nearly all of the time.
    pub fn mip_scores(&self, level: MipLevel) -> Option<MipScores> {
        let pair = self.mips.get(level.index())?;
        let header = self.texture.header();
        let description = self.texture.description();
        let prefix_bytes = header.prefix_len(level).ok()?;
        let is_normal = description.kind == Kind::Normal;
        let angles = is_normal.then(|| metrics::measure_angles(pair, self.has_constant_blue));
        let measure_coverage =
            |texels| description.cutoff.map(|cutoff| metrics::measure_coverage(texels, cutoff));
        Some(MipScores {
            width: pair.extent.width,
            height: pair.extent.height,
            bytes: prefix_bytes - header.prefix_len(MipLevel(level.0 + 1)).unwrap_or(0),
            prefix_bytes,
            psnr: metrics::measure_psnr(pair, &self.channels),
            max_error: metrics::measure_max_error(pair, &self.channels),
            worst_region: local_metrics::find_worst_region(pair, &self.channels),
            detail_kept: local_metrics::measure_detail_kept(pair, &self.channels),
            ssimulacra2: metrics::measure_ssimulacra2(pair, self.is_transparent()),
            mean_angle: angles.map(|angles| angles.mean),
            max_angle: angles.map(|angles| angles.max),
            source_coverage: measure_coverage(&pair.reference),
            coverage: measure_coverage(&pair.decoded),
        })
    }

    /// Draws the reference mips, the decoded mips and 8 times their difference, side by side.
    ///
    /// Returns the picture's extent and its RGB texels.
    pub fn sheet(&self) -> (Extent, Vec<u8>) {
        sheet::draw_sheet(&self.mips, self.is_transparent())
    }

    fn is_transparent(&self) -> bool {
        self.texture.description().alpha_is_coverage() && self.texture.channels_in_use().has_alpha()
    }
}

fn find_constant_blue(image: &Image) -> Option<u8> {
    let blue_index = if image.channels().has_color() { 2 } else { 0 };
    let mut blues = image.texels()[blue_index..].iter().step_by(image.channels().count());
    let first = *blues.next()?;
    blues.all(|&blue| blue == first).then_some(first)
}

/// The memory for the mip chains, and for scoring the largest mip that SSIMULACRA2 accepts.
fn required_memory(extent: Extent) -> u64 {
    let mut areas = extent.mip_levels().map(|level| extent.mip(level).area());
    let scored_area = areas.find(|&area| area <= metrics::MAX_SSIMULACRA2_AREA).unwrap_or(0);
    CHAIN_BYTES_PER_TEXEL * extent.area() + metrics::SSIMULACRA2_BYTES_PER_TEXEL * scored_area
}
