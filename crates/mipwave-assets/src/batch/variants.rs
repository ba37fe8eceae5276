//! Groups the ways in which models use one image into the fewest textures that serve them all.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};

use mipwave::texture::{Alpha, Cutoff, Kind};

use super::gltf::{ImageUse, SampledChannels};
use super::texture::{PlannedTexture, TEXTURE_EXTENSION};
use crate::Options;

/// Uses with different variants need different textures. An image's first variant, in this order,
/// is written to `NAME.mwt`, and each other to `NAME.VARIANT.mwt`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Variant {
    Mask { min_alpha: u8 },
    Blend,
    Opaque,
    Normal,
    Data,
}

impl Variant {
    fn from_options(options: Options) -> Self {
        let cutoff = options.alpha_cutoff.and_then(|cutoff| Cutoff::new(cutoff as f32).ok());
        match (options.kind, cutoff) {
            (Some(Kind::Data), _) => Self::Data,
            (Some(Kind::Normal), _) => Self::Normal,
            (_, Some(cutoff)) => Self::Mask { min_alpha: cutoff.to_u8() },
            _ if options.alpha == Some(Alpha::Transparency) => Self::Blend,
            _ => Self::Opaque,
        }
    }

    fn is_color(self) -> bool {
        !matches!(self, Self::Normal | Self::Data)
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mask { min_alpha } => write!(f, "mask-{min_alpha}"),
            Self::Blend => f.write_str("blend"),
            Self::Opaque => f.write_str("opaque"),
            Self::Normal => f.write_str("normal"),
            Self::Data => f.write_str("data"),
        }
    }
}

/// One image with all its uses, in all the models of a build.
pub struct ImageVariants {
    /// The image's first texture, with only the options from `mipwave.toml`.
    base: PlannedTexture,
    uses: Vec<ImageUse>,
    /// The variants that the uses ask for, before any are merged.
    requested: BTreeSet<Variant>,
    /// Set if the color variants would be identical, because the image has no alpha channel.
    merges_color_variants: bool,
}

impl ImageVariants {
    pub fn new(source_directory: &Path, base: PlannedTexture, uses: Vec<ImageUse>) -> Self {
        let requested: BTreeSet<_> = uses
            .iter()
            .map(|image_use| Variant::from_options(base.options.over(image_use.options)))
            .collect();
        let color_variant_count = requested.iter().filter(|variant| variant.is_color()).count();
        let merges_color_variants = color_variant_count > 1 && base.lacks_alpha(source_directory);
        Self { base, uses, requested, merges_color_variants }
    }

    /// The output that serves `image_use`.
    pub fn find_output(&self, image_use: &ImageUse) -> PathBuf {
        self.to_output_path(self.select_variant(image_use))
    }

    /// A texture for each variant, in their order.
    pub fn plan_textures(&self) -> Vec<PlannedTexture> {
        // Where uses share a texture, the one with the first variant sets the kind and the alpha.
        let mut uses = self.uses.clone();
        uses.sort_by_key(|image_use| Variant::from_options(image_use.options));
        let mut textures = BTreeMap::new();
        for image_use in &uses {
            let variant = self.select_variant(image_use);
            let texture = textures.entry(variant).or_insert_with(|| {
                let mut texture = self.base.clone();
                texture.output = self.to_output_path(variant);
                texture.model_options = image_use.options;
                texture
            });
            texture.model_options.wrap = texture.model_options.wrap.max(image_use.options.wrap);
            texture.options = self.base.options.over(texture.model_options);
            texture.samples_rgb |=
                image_use.channels == SampledChannels::Rgb && !variant.is_color();
            texture.samples_nearest |= image_use.samples_nearest;
        }
        textures.into_values().collect()
    }

    fn select_variant(&self, image_use: &ImageUse) -> Variant {
        let mut variant = Variant::from_options(self.base.options.over(image_use.options));
        // An opaque color texture stores its alpha as linear data.
        if image_use.channels == SampledChannels::Alpha && self.requested.contains(&Variant::Opaque)
        {
            variant = Variant::Opaque;
        }
        match self.requested.first() {
            Some(&first) if self.merges_color_variants && variant.is_color() => first,
            _ => variant,
        }
    }

    fn to_output_path(&self, variant: Variant) -> PathBuf {
        if self.requested.first() == Some(&variant) {
            self.base.output.clone()
        } else {
            self.base.output.with_extension(format!("{variant}.{TEXTURE_EXTENSION}"))
        }
    }
}
