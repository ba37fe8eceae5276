//! File size relative to AVIF's at equal distortion. Only our files include mips.

use anyhow::Result;
use mipwave_texture::{Effort, Goal, Kind, Quality, Settings, decode, encode};
use mipwave_types::{Image, MipLevel, SquaredError};
use peers::{Figures, Table, Texture};

use crate::avif::Avif;
use crate::rate_curve::RateCurve;
use crate::ssimulacra2::compute_score;

/// AVIF's qualities, each with the one of ours at which the search for its score starts.
const QUALITIES: [(u8, u8); 2] = [(62, 52), (82, 76)];

/// The encoder's constants were fitted to every other opaque texture, starting with the first.
const SUBSETS: [&str; 2] = ["fitted", "held out"];

/// For each of [`QUALITIES`]: AVIF's bytes, and ours at the normal and the best effort.
type Sizes = [[f64; 3]; 2];

pub fn report(textures: &[Texture]) -> Result<()> {
    let avif = Avif::build()?;
    let opaque = textures.iter().filter(|texture| !texture.image.channels().has_alpha());
    let mut measurements = Vec::new();
    for (texture, subset) in opaque.zip(SUBSETS.into_iter().cycle()) {
        eprintln!("AVIF: {}", texture.name);
        measurements.push((texture, subset, measure_sizes(texture, &avif)?));
    }

    let mut totals = Table::new(["Total bytes over AVIF's", "normal", "best"]);
    for (is_color, group) in [(true, "Color"), (false, "Data")] {
        let members =
            measurements.iter().filter(|(texture, ..)| (texture.kind == Kind::Color) == is_color);
        for subset in SUBSETS {
            let columns =
                [("AVIF 62", 3), ("AVIF 82", 3), ("best / AVIF 62", 3), ("best / AVIF 82", 3)];
            let mut figures = Figures::new(&format!("{group} over AVIF, {subset}"), columns);
            let mut sums = [0.0; 3];
            for &(texture, _, [low, high]) in members.clone().filter(|member| member.1 == subset) {
                figures.add_row(
                    &texture.name,
                    [low[1] / low[0], high[1] / high[0], low[2] / low[0], high[2] / high[0]],
                );
                sums = std::array::from_fn(|index| sums[index] + low[index] + high[index]);
            }
            figures.print();
            let [normal, best] = [sums[1], sums[2]].map(|sum| format!("{:.3}", sum / sums[0]));
            totals.add_row([format!("{group}, {subset}"), normal, best]);
        }
    }
    println!("{totals}");
    Ok(())
}

/// Color is matched by SSIMULACRA2, and the other kinds by PSNR.
fn measure_sizes(texture: &Texture, avif: &Avif) -> Result<Sizes> {
    let source = &texture.image;
    let encode_file = |goal, effort| {
        let settings =
            Settings { description: texture.description(), goal, effort, ..Settings::default() };
        encode(source, &settings).map(|encoded| encoded.bytes)
    };
    let round_trips = [Effort::Normal, Effort::Best].map(|effort| {
        move |_: &Image, quality| {
            let file = encode_file(Goal::Quality(Quality::new(quality)?), effort)?;
            Ok((file.len(), decode(&file, MipLevel::FULL)?))
        }
    });
    let mut curves = round_trips.each_ref().map(|round_trip| RateCurve::new(source, round_trip));

    let mut sizes = Sizes::default();
    for ([avif_len, lens @ ..], (avif_quality, start_quality)) in sizes.iter_mut().zip(QUALITIES) {
        let (len, decoded) = avif.round_trip(source, avif_quality)?;
        *avif_len = len as f64;
        if texture.kind == Kind::Color {
            let score = compute_score(source, &decoded)?;
            for (len, curve) in lens.iter_mut().zip(&mut curves) {
                *len = curve.interpolate_len(score, start_quality)?;
            }
        } else {
            let goal = Goal::Psnr(measure_rgb_psnr(source, &decoded) as f32);
            for (len, effort) in lens.iter_mut().zip([Effort::Normal, Effort::Best]) {
                *len = encode_file(goal, effort)?.len() as f64;
            }
        }
    }
    Ok(sizes)
}

/// AVIF decodes gray to RGB.
fn measure_rgb_psnr(source: &Image, decoded: &Image) -> f64 {
    let expected: Vec<u8> = source.to_rgba().iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect();
    SquaredError::measure(&expected, decoded.texels()).psnr()
}
