//! One encoding at one base quantizer step.
//!
//! The loop is closed: levels are coded from coarse to fine, and each is reconstructed by the real
//! decoder before the next is predicted from it. Corrections then run from fine to coarse, because
//! the error of mip 0 sets the budget of the others.

use mipwave_container::FileKind;
use mipwave_types::MipLevel;

use super::context::PassContext;
use super::correction::{LevelCorrector, LevelError};
use super::encoded::Encoded;
use super::level::{CodedLevel, encode_level};
use super::reference::ZSignMode;
use super::residuals::LevelResiduals;
use super::threshold::Rank;
use crate::decode::{LevelDecoder, Scratch, StripJob};
use crate::error::Error;
use crate::format::{LevelParams, Metadata, StripLayout};
use crate::planes::Planes;

/// A level before corrections.
struct UncorrectedLevel {
    coded: CodedLevel,
    /// `None` for a mip 0 that needs no corrections.
    decoded: Option<Planes>,
}

/// The rank of every nonzero coefficient. The context must be in `ThresholdMode::CollectRanks`.
pub fn collect_ranks(context: &PassContext) -> Result<Vec<Rank>, Error> {
    let levels = encode_levels(context, &create_metadata(context))?;
    Ok(levels.into_iter().flat_map(|level| level.coded.ranks).collect())
}

pub fn run_pass(context: &PassContext) -> Result<Encoded, Error> {
    let mut metadata = create_metadata(context);
    let mut levels = encode_levels(context, &metadata)?.into_iter();
    let mut current = levels.next().expect("a chain has at least one level");
    let mut chunks = Vec::new();
    let mut base_error: Option<LevelError> = None;
    let mut nonzero_coefficient_count = 0;
    let mut has_z_sign_error = false;
    for (level, coarser) in (0..).map(MipLevel).zip(levels) {
        let corrector = LevelCorrector {
            context,
            metadata: &metadata,
            level,
            coded: &current.coded,
            decoded: current.decoded.as_ref(),
            parent: coarser.decoded.as_ref().expect("every level but mip 0 is decoded"),
        };
        let corrected = match base_error {
            None => corrector.correct_base_level()?,
            Some(base_error) => corrector.correct_smaller_level(base_error)?,
        };
        base_error.get_or_insert(corrected.error);
        has_z_sign_error |= corrected.error.has_z_sign_error;
        nonzero_coefficient_count += current.coded.nonzero_count;
        metadata.levels.push(corrected.params);
        chunks.push(corrected.params.join_chunks(&corrected.strips));
        current = coarser;
    }
    chunks.push(vec![encode_root(context)]);

    let reference = context.reference;
    let bytes = mipwave_container::write_with_tags(
        FileKind::Texture,
        reference.extent,
        &metadata.to_bytes(),
        &metadata.to_tags(),
        &chunks,
    )?;
    let psnr = base_error.unwrap_or_default().to_psnr(reference.channels);
    Ok(Encoded {
        bytes,
        psnr,
        nonzero_coefficient_count,
        zeroed_coefficient_count: 0,
        has_z_sign_error,
    })
}

/// The metadata without its levels.
fn create_metadata(context: &PassContext) -> Metadata {
    Metadata {
        channels: context.reference.channels,
        planes: context.reference.planes,
        description: context.settings.description,
        is_lossless: context.pyramid.is_lossless,
        max_error: context.error_bound.map(|bound| bound.max_error),
        color_weights: context.color_transform.to_weights(),
        levels: Vec::new(),
        rms_error: 0.0,
    }
}

/// Codes every level. The result starts with mip 0.
fn encode_levels(
    context: &PassContext,
    metadata: &Metadata,
) -> Result<Vec<UncorrectedLevel>, Error> {
    let reference = context.reference;
    let has_constraints = context.error_bound.is_some()
        || reference.constrains_alpha
        || reference.z_sign_mode == ZSignMode::Enforce;
    let coarsest = MipLevel(reference.extent.mip_count() - 1);
    let decoded = Some(decode_level(context, metadata, coarsest, None, &[encode_root(context)])?);
    let mut levels = vec![UncorrectedLevel { coded: CodedLevel::default(), decoded }];

    for level in (0..coarsest.0).rev().map(MipLevel) {
        let parent = levels[0].decoded.as_ref().expect("every level but mip 0 is decoded");
        let coded =
            encode_level(&LevelResiduals { context, metadata, level, parent }, &levels[0].coded);
        let needs_samples = level != MipLevel::FULL || has_constraints && !metadata.is_lossless;
        let decode = || {
            let chunks = coded.params.join_chunks(&coded.strips);
            decode_level(context, metadata, level, Some((parent, &coded.params)), &chunks)
        };
        let decoded = needs_samples.then(decode).transpose()?;
        levels.insert(0, UncorrectedLevel { coded, decoded });
    }
    Ok(levels)
}

/// The chunk of the 1x1 level: each plane's sample, and its 8-bit output.
fn encode_root(context: &PassContext) -> Vec<u8> {
    let coarsest = MipLevel(context.reference.extent.mip_count() - 1);
    let texel = context.reference.row(coarsest, 0)[0];
    let encode_plane = |(plane, &channel): (usize, &usize)| {
        let [low, high] = context.pyramid.root_sample(plane).to_le_bytes();
        [low, high, texel[channel]]
    };
    context.reference.planes.rgba_indices().iter().enumerate().flat_map(encode_plane).collect()
}

fn decode_level(
    context: &PassContext,
    metadata: &Metadata,
    level: MipLevel,
    refinement: Option<(&Planes, &LevelParams)>,
    chunks: &[Vec<u8>],
) -> Result<Planes, Error> {
    let extent = context.reference.extent.mip(level);
    let strips = StripLayout::new(extent);
    let decoder =
        LevelDecoder { simd: context.execution.simd, metadata, width: extent.width, refinement };
    let mut planes = Planes::new(extent, metadata.planes.count())?;
    let jobs = planes.strips_mut(strips, 0..strips.strip_count()).zip(chunks).enumerate();
    let results = context.execution.map_jobs(
        jobs,
        &mut Scratch::default(),
        |scratch, (strip, (samples, chunk))| {
            let job = StripJob {
                chunk,
                rows: strips.row_range(strip),
                samples: Some(samples),
                target: None,
            };
            decoder.decode_strip(job, scratch).map_err(|error| error.locate(level, strip))
        },
    );
    results.into_iter().collect::<Result<(), _>>()?;
    planes.fill_border_rows(metadata.description.wrap);
    Ok(planes)
}
