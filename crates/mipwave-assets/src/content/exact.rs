//! The rules that find content which lossy coding or filtering would damage.

use mipwave::texture::Image;

use super::kind::DetectedKind;
use super::lexicon::Role;
use super::name::Name;
use super::statistics::{ChannelRelation, TexelStatistics};
use super::{lut, palette};

/// Up to this area, a lossless file and an uncompressed GPU image cost a few kilobytes.
const MAX_TINY_AREA: u64 = 32 * 32;
/// A strip up to this thick is a ramp or a table of values.
const MAX_STRIP_THICKNESS: u32 = 4;
const MAX_PALETTE_AREA: u64 = 128 * 128;

/// A class of images whose individual texel values matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
pub enum ExactContent {
    #[strum(serialize = "it is a lookup table")]
    LookupTable,
    #[strum(serialize = "it is an ID map")]
    IdMap,
    #[strum(serialize = "it is a tiny image")]
    Tiny,
    #[strum(serialize = "it is a palette")]
    Palette,
    #[strum(serialize = "it has few colors and hard edges")]
    FewColors,
    #[strum(serialize = "its sampler's filter is NEAREST")]
    NearestSampler,
}

impl ExactContent {
    /// The class as a clause for a report.
    pub fn reason(self) -> &'static str {
        self.into()
    }

    /// Whether the values are read as numbers, so that they must not be decoded from sRGB.
    pub fn is_data(self) -> bool {
        matches!(self, Self::LookupTable | Self::IdMap)
    }
}

pub fn detect_exact_content(
    name: &Name,
    texels: &TexelStatistics,
    kind: &DetectedKind,
    image: &Image,
) -> Option<ExactContent> {
    let extent = image.extent();
    // `id_card_albedo` and `ramp_normal` name a subject and then a material map.
    let is_material_map = kind.is_continuous || name.ends_with(&[Role::Color]);
    if !is_material_map && is_lookup_table(name, texels, image) {
        Some(ExactContent::LookupTable)
    } else if !is_material_map && is_id_map(name, texels) {
        Some(ExactContent::IdMap)
    } else if extent.area() <= MAX_TINY_AREA
        || extent.width.min(extent.height) <= MAX_STRIP_THICKNESS
    {
        Some(ExactContent::Tiny)
    } else if !is_material_map
        && name.contains(&[Role::Palette])
        && (extent.area() <= MAX_PALETTE_AREA || texels.flat_fraction >= 0.5)
    {
        Some(ExactContent::Palette)
    } else {
        let is_named_as_art = name.contains(&[Role::PixelArt]);
        let is_pixel_art = !kind.is_continuous && palette::is_few_color_art(image, is_named_as_art);
        is_pixel_art.then_some(ExactContent::FewColors)
    }
}

fn is_lookup_table(name: &Name, texels: &TexelStatistics, image: &Image) -> bool {
    // A strong grade correlates the channels as a picture does, but keeps the table's size.
    let is_plausible = || {
        texels.relation != ChannelRelation::Correlated || lut::cube_size(image.extent()).is_some()
    };
    name.contains(&[Role::Lookup]) && is_plausible() || lut::is_color_cube(image)
}

fn is_id_map(name: &Name, texels: &TexelStatistics) -> bool {
    let has_correlated_channels = texels.relation == ChannelRelation::Correlated;
    let has_regions = texels.flat_fraction >= 0.7;
    name.ends_with(&[Role::Id]) && (has_regions || !has_correlated_channels)
        || name.contains(&[Role::Id, Role::Region]) && has_regions && !has_correlated_channels
}
