//! File size relative to JPEG's at equal distortion. Only our files include mips.

use anyhow::Result;
use mipwave_texture::{Goal, Kind, Quality};
use mipwave_types::{Image, MipLevel};
use peers::jpeg::{self, EqualPsnrFiles};
use peers::{Figures, Texture};

use crate::avif::Avif;
use crate::rate_curve::RateCurve;
use crate::ssimulacra2::compute_score;
use crate::webp;

const JPEG_QUALITIES: [u8; 2] = [75, 90];

pub fn report(textures: &[Texture]) -> Result<()> {
    let avif = Avif::build()?;
    println!("| Library | Version |\n|---|--:|\n| libavif | {} |\n", avif.get_version()?);
    let mut data = Figures::new("Data and normals at equal PSNR", [("JPEG 75", 3), ("JPEG 90", 3)]);
    let color_headings = [
        "JPEG 75",
        "JPEG 90",
        "WebP / JPEG 75",
        "WebP / JPEG 90",
        "AVIF / JPEG 75",
        "AVIF / JPEG 90",
    ];
    let mut color =
        Figures::new("Color at equal SSIMULACRA2", color_headings.map(|heading| (heading, 3)));
    for texture in textures.iter().filter(|texture| !texture.image.channels().has_alpha()) {
        eprintln!("Size: {}", texture.name);
        if texture.kind == Kind::Color {
            color.add_row(&texture.name, compare_at_equal_score(texture, &avif)?);
        } else {
            let [low, high] = JPEG_QUALITIES.map(|quality| compare_at_equal_psnr(texture, quality));
            data.add_row(&texture.name, [low?, high?]);
        }
    }
    data.print();
    color.print();
    Ok(())
}

fn compare_at_equal_psnr(texture: &Texture, jpeg_quality: u8) -> Result<f64> {
    let files = EqualPsnrFiles::encode(texture, jpeg_quality)?;
    Ok(files.mwt.len() as f64 / files.jpeg.len() as f64)
}

fn compare_at_equal_score(texture: &Texture, avif: &Avif) -> Result<[f64; 6]> {
    let source = &texture.image;
    let round_trip_mwt = |_: &Image, quality| {
        let file = texture.encode(Goal::Quality(Quality::new(quality)?))?;
        Ok((file.len(), mipwave_texture::decode(&file, MipLevel::FULL)?))
    };
    let round_trip_avif = |image: &Image, quality| avif.round_trip(image, quality);
    // Each codec, with the qualities at which its two searches start.
    let mut curves = [
        (RateCurve::new(source, &round_trip_mwt), [60, 76]),
        (RateCurve::new(source, &webp::round_trip), [84, 92]),
        (RateCurve::new(source, &round_trip_avif), [60, 76]),
    ];
    let mut row = [0.0; 6];
    for (index, quality) in JPEG_QUALITIES.into_iter().enumerate() {
        let file = jpeg::encode_standard(source, quality)?;
        let score = compute_score(source, &jpeg::decode_like(source, &file)?)?;
        for ((curve, start_qualities), ratios) in curves.iter_mut().zip(row.chunks_mut(2)) {
            let len = curve.interpolate_len(score, start_qualities[index])?;
            ratios[index] = len / file.len() as f64;
        }
    }
    Ok(row)
}
