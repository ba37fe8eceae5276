//! The rules that choose a texture's kind.

use mipwave::texture::{Alpha, Description, Kind};

use super::lexicon::Role;
use super::name::{Name, Word};
use super::statistics::{ChannelRelation, TexelStatistics, VectorStatistics};

const COLOR_ROLES: &[Role] = &[Role::Color, Role::GenericColor];
const NORMAL_ROLES: &[Role] = &[Role::Normal, Role::WeakNormal];

/// How an image should be encoded if no option says so.
#[derive(Clone, Debug)]
pub struct DetectedKind {
    pub description: Description,
    /// The evidence, as a clause: "the name has `ao` and the texels are gray".
    pub reason: String,
    /// Whether the texels sample a continuous quantity, such as a direction or a roughness.
    pub is_continuous: bool,
}

impl DetectedKind {
    fn new(kind: Kind, reason: impl Into<String>) -> Self {
        let description = Description { kind, ..Description::default() };
        Self { description, reason: reason.into(), is_continuous: kind == Kind::Normal }
    }

    pub fn data(reason: impl Into<String>) -> Self {
        Self::new(Kind::Data, reason)
    }

    /// A decision for which `word` and the texels, which are `texels`, agree.
    fn confirmed(kind: Kind, word: &Word, texels: &str) -> Self {
        Self::new(kind, format!("the name has `{}` and the texels are {texels}", word.text))
    }

    /// A decision that `word` makes alone.
    fn named(kind: Kind, word: &Word) -> Self {
        Self::new(kind, format!("the name has `{}`", word.text))
    }
}

pub fn detect_kind(name: &Name, texels: &TexelStatistics) -> DetectedKind {
    if let Some(mut detected) = detect_normals(name, texels) {
        // The encoder finds packed blue too, unless that happens to resemble Z.
        detected.description.samples_rgb = name.packs_property_after(NORMAL_ROLES)
            && !texels.uses_alpha
            && !texels.vectors.has_padded_z;
        return detected;
    }
    // The subject comes first in most conventions, so the last word that fits the texels decides.
    let decided = (0..name.words.len()).rev().find_map(|index| match_word(name, index, texels));
    let mut detected = decided.unwrap_or_else(|| default_to_color(name, texels));
    if detected.description.kind == Kind::Color && name.packs_property_after(COLOR_ROLES) {
        detected.description.alpha = Alpha::Data;
    }
    detected
}

fn detect_normals(name: &Name, texels: &TexelStatistics) -> Option<DetectedKind> {
    if texels.relation == ChannelRelation::Gray {
        return None;
    }
    let vectors = &texels.vectors;
    let ends_with_color = name.ends_with(COLOR_ROLES);
    // One flat shade of blue is a valid color too.
    let is_flat_color = ends_with_color && vectors.xy_variance < 1e-5;
    if is_tangent_space(vectors) && !is_flat_color || is_object_space(vectors) {
        return Some(DetectedKind::new(Kind::Normal, "the texels are unit vectors"));
    }

    let has_hint = |word: &&Word| word.has_role(NORMAL_ROLES) || word.text.starts_with("bump");
    let word = name.words.iter().rfind(has_hint).filter(|_| !ends_with_color)?;
    let is_centered = vectors.xy_offset < 0.3 && vectors.in_disc_fraction > 0.9;
    let is_near_unit = vectors.near_unit_fraction > 0.8 && vectors.front_fraction > 0.25;
    let has_correlated_channels = texels.relation == ChannelRelation::Correlated;
    let is_independent = texels.relation == ChannelRelation::Independent;
    if is_centered && vectors.has_padded_z {
        Some(DetectedKind::confirmed(Kind::Normal, word, "X and Y without Z"))
    } else if is_near_unit
        && (is_centered || vectors.unit_fraction > 0.9 && !has_correlated_channels)
    {
        Some(DetectedKind::confirmed(Kind::Normal, word, "near unit length"))
    } else if is_centered && is_independent {
        Some(DetectedKind::confirmed(Kind::Normal, word, "X and Y with other data in blue"))
    } else if is_independent && word.role == Some(Role::Normal) && word.is_last {
        // Swizzled normals, such as those with X in alpha, must not be renormalized as RGB.
        let detected = DetectedKind::confirmed(Kind::Data, word, "not unit length");
        Some(DetectedKind { is_continuous: true, ..detected })
    } else {
        None
    }
}

/// Unit vectors around +Z. Many colors have unit length, but not this one with its surroundings.
fn is_tangent_space(vectors: &VectorStatistics) -> bool {
    vectors.unit_fraction > 0.75 && vectors.front_fraction > 0.95 && vectors.xy_offset < 0.15
}

/// Unit vectors in many directions.
fn is_object_space(vectors: &VectorStatistics) -> bool {
    vectors.unit_fraction > 0.95 && vectors.xy_variance > 0.04 && vectors.has_many_red_values
}

/// The kind that word `index` of `name` stands for, unless the texels contradict it.
fn match_word(name: &Name, index: usize, texels: &TexelStatistics) -> Option<DetectedKind> {
    let word = &name.words[index];
    let previous = index.checked_sub(1).map(|index| &name.words[index]);
    let is_gray = texels.relation == ChannelRelation::Gray;
    let is_independent = texels.relation == ChannelRelation::Independent;
    // Gray with alpha is a sprite, unless a technical term says otherwise.
    let is_opaque_gray = is_gray && !texels.uses_alpha;
    let is_colorful = texels.relation == ChannelRelation::Correlated && !texels.has_unused_channel;
    let is_in_alpha = texels.uses_alpha && previous.is_some_and(|word| word.has_role(COLOR_ROLES));

    let is_data = match word.role {
        Some(Role::Color) => return Some(DetectedKind::named(Kind::Color, word)),
        Some(Role::GenericColor) if word.is_last => {
            return Some(DetectedKind::named(Kind::Color, word));
        }
        _ if is_in_alpha && (word.is_property() || word.role == Some(Role::Coverage)) => false,
        Some(Role::Packed) => true,
        Some(Role::Acronym) if word.is_last && word.is_capitalized => true,
        Some(Role::Acronym) if word.is_last && texels.has_unused_channel && !texels.uses_alpha => {
            true
        }
        Some(Role::Scalar) => !is_colorful || previous.is_some_and(is_metalness),
        Some(Role::Adjective) if word.is_first && !word.is_last => false,
        Some(Role::Suffix) if !word.is_last => false,
        Some(
            Role::AmbiguousScalar
            | Role::Adjective
            | Role::Coverage
            | Role::Suffix
            | Role::Acronym
            | Role::AmbiguousPacked,
        ) => is_opaque_gray || is_independent && (word.is_last || word.is_capitalized),
        _ => word.is_last && word.is_channel_list() && is_independent,
    };
    is_data.then(|| {
        let detected = match texels.relation {
            ChannelRelation::Gray => DetectedKind::confirmed(Kind::Data, word, "gray"),
            ChannelRelation::Independent => {
                DetectedKind::confirmed(Kind::Data, word, "independent channels")
            }
            _ => DetectedKind::named(Kind::Data, word),
        };
        let is_continuous =
            word.is_property() || word.has_role(&[Role::Suffix, Role::Acronym, Role::Packed]);
        DetectedKind { is_continuous, ..detected }
    })
}

/// Metalness before another property, as in `metallicRoughness`, marks a packed map.
fn is_metalness(word: &Word) -> bool {
    word.text.starts_with("metal") && word.role == Some(Role::Scalar)
}

fn default_to_color(name: &Name, texels: &TexelStatistics) -> DetectedKind {
    let is_misleading = |word: &&Word| {
        let roles = [Role::Normal, Role::Coverage, Role::Acronym, Role::AmbiguousPacked];
        word.is_property() || word.has_role(&roles)
    };
    let reason = match name.words.iter().rfind(is_misleading) {
        Some(word) if texels.relation == ChannelRelation::Correlated => {
            format!("the texels are a color picture, although the name has `{}`", word.text)
        }
        _ => "neither the name nor the texels indicate data or normals".to_owned(),
    };
    DetectedKind::new(Kind::Color, reason)
}
