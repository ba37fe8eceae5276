//! Runs the filter's stages: average, convert to 8 bits, and restore what averaging changes.

use std::convert::identity;

use mipwave_container::{FileKind, Limits};
use mipwave_types::{Extent, Image};

use super::area_filter::{self, FloatImage};
use super::bleed::bleed_into_transparent;
use super::coverage::Coverage;
use super::filter_space::FilterSpace;
use super::normal_layout::NormalLayout;
use crate::description::{Description, Kind};
use crate::error::Error;
use crate::texel::{BLUE, Rgba};

/// The reference mips of `image`, from mip 1 down to 1x1. The encoder approximates these.
///
/// Each is the area average of the one before, carried in floats, so it covers exactly the same
/// region at any size. [`Description`] selects the filter's space.
pub fn mip_chain(image: &Image, description: &Description) -> Vec<Image<'static>> {
    let source = image.to_rgba();
    let mips = MipFilter::new(image.extent(), &source, description).build_chain();
    let extents = image.extent().mip_levels().skip(1).map(|level| image.extent().mip(level));
    let to_image = |(texels, extent): (Vec<Rgba>, Extent)| {
        Image::from_rgba(extent, image.channels(), texels.into_flattened())
            .expect("each mip fills its extent")
    };
    mips.into_iter().zip(extents).map(to_image).collect()
}

/// Resamples `image` to `extent` with the filter of [`mip_chain`].
///
/// It is an area filter, meant for reduction by any factor and for slight enlargement. An image
/// that already has `extent` is returned unchanged.
///
/// # Errors
/// If `extent` is empty or exceeds the format's limit.
pub fn resample(
    image: &Image,
    extent: Extent,
    description: &Description,
) -> Result<Image<'static>, Error> {
    Limits::FORMAT.check(FileKind::Texture, extent)?;
    if extent == image.extent() {
        return Ok(Image::new(extent, image.channels(), image.texels().to_vec())?);
    }
    let source = image.to_rgba();
    let filter = MipFilter::new(image.extent(), &source, description);
    let texels = filter.convert_to_rgba(&filter.resample_source(extent));
    Ok(Image::from_rgba(extent, image.channels(), texels.into_flattened())?)
}

/// For each RGBA channel, its value if all `texels` share it.
pub fn find_constant_channels(texels: &[Rgba]) -> [Option<u8>; 4] {
    let first = u32::from_le_bytes(texels[0]);
    let changed_bits =
        texels.iter().fold(0, |bits, &texel| bits | u32::from_le_bytes(texel) ^ first);
    std::array::from_fn(|channel| {
        (changed_bits.to_le_bytes()[channel] == 0).then_some(texels[0][channel])
    })
}

/// The filter for one source image.
pub struct MipFilter<'a> {
    extent: Extent,
    source: &'a [Rgba],
    description: &'a Description,
    space: FilterSpace,
    coverage: Option<Coverage>,
    /// The channels that renormalization would otherwise change, with their values.
    constants: [Option<u8>; 4],
    /// `None` unless the texture is a normal map.
    pub normal_layout: Option<NormalLayout>,
}

impl<'a> MipFilter<'a> {
    pub fn new(extent: Extent, source: &'a [Rgba], description: &'a Description) -> Self {
        let mut constants = [None; 4];
        let mut normal_layout = None;
        if description.kind == Kind::Normal {
            constants = find_constant_channels(source);
            let layout = NormalLayout::detect(extent, source, constants[BLUE]);
            // Opposite slopes share one Z, but their normalized mean is flat.
            if layout.stores_z() && constants[..BLUE].contains(&None) {
                constants[BLUE] = None;
            }
            normal_layout = Some(layout);
        }
        let space = FilterSpace::new(description, normal_layout);
        let coverage = description.cutoff.map(|cutoff| Coverage::measure(source, cutoff));
        Self { extent, source, description, space, coverage, constants, normal_layout }
    }

    /// Every mip from mip 1 down to 1x1.
    pub fn build_chain(&self) -> Vec<Vec<Rgba>> {
        let mut previous: Option<FloatImage> = None;
        let mut chain = Vec::new();
        for level in self.extent.mip_levels().skip(1) {
            let extent = self.extent.mip(level);
            let mip = match &previous {
                None => self.resample_source(extent),
                Some(finer) => area_filter::resample(finer.extent, &finer.texels, extent, identity),
            };
            chain.push(self.convert_to_rgba(&mip));
            previous = Some(mip);
        }
        chain
    }

    fn resample_source(&self, extent: Extent) -> FloatImage {
        let space = self.space;
        area_filter::resample(self.extent, self.source, extent, |texel| space.to_float(texel))
    }

    fn convert_to_rgba(&self, image: &FloatImage) -> Vec<Rgba> {
        let space = self.space;
        let mut texels: Vec<Rgba> =
            image.texels.iter().map(|&texel| space.to_rgba(texel)).collect();
        if self.description.alpha_is_transparency() {
            bleed_into_transparent(space, image, &mut texels, self.description.wrap);
        }
        for (channel, constant) in self.constants[..=BLUE].iter().enumerate() {
            if let Some(value) = *constant {
                texels.iter_mut().for_each(|texel| texel[channel] = value);
            }
        }
        if let Some(coverage) = &self.coverage {
            coverage.restore(&image.texels, &mut texels);
        }
        texels
    }
}
