//! Classification of an image from its file name and its texels.
//!
//! `name` and `lexicon` parse the name. `statistics`, `palette` and `lut` measure the texels.
//! `kind`, `exact` and `distance_field` combine the two into decisions.

mod distance_field;
mod exact;
mod kind;
mod lexicon;
mod lut;
mod name;
mod palette;
mod statistics;
mod texel;

use mipwave::texture::{Image, Kind};

pub use self::exact::ExactContent;
pub use self::kind::DetectedKind;
use self::lexicon::Role;
use self::name::Name;
use self::statistics::{ChannelRelation, TexelStatistics};

/// What an image holds, as far as its name and texels show.
#[derive(Clone, Debug)]
pub struct Content {
    pub kind: DetectedKind,
    /// Why lossy coding would damage the image, if it would.
    pub exact: Option<ExactContent>,
    pub is_distance_field: bool,
}

impl Content {
    /// Classifies `image`, whose file name without its extension is `stem`.
    ///
    /// `known_kind` overrides the detected kind.
    pub fn classify(stem: &str, image: &Image, known_kind: Option<Kind>) -> Self {
        let name = Name::parse(stem);
        let statistics = TexelStatistics::measure(image);
        let mut kind = kind::detect_kind(&name, &statistics);
        kind.is_continuous |= known_kind == Some(Kind::Normal);
        let exact = exact::detect_exact_content(&name, &statistics, &kind, image);
        if let Some(exact) = exact.filter(|exact| exact.is_data()) {
            kind = DetectedKind::data(exact.reason());
        }
        let mut is_distance_field = distance_field::is_named_as_distance_field(&name);
        // The texels decide only if the name is not that of a material's map.
        let is_gray = statistics.relation == ChannelRelation::Gray;
        let is_material_map = kind.is_continuous || name.ends_with(&[Role::Color]);
        if !is_distance_field && is_gray && !is_material_map {
            let channel = if statistics.uses_alpha { 3 } else { 0 };
            is_distance_field = distance_field::has_constant_slope(image, channel);
            if is_distance_field && !statistics.uses_alpha {
                kind = DetectedKind::data("the texels are a distance field");
            }
        }
        if let Some(known_kind) = known_kind {
            kind.description.kind = known_kind;
            kind.reason = "set by a flag, mipwave.toml or a model".to_owned();
        }
        Self { kind, exact, is_distance_field }
    }
}
