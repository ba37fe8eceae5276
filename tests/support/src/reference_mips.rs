//! A reference mip filter in `f64`, independent of the encoder's.

use mipwave_types::{Image, SquaredError};

/// The space in which texels are averaged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    /// sRGB color, averaged in linear light.
    Color { is_alpha_weighted: bool },
    /// Values averaged as stored.
    Data,
    /// Unit vectors, renormalized.
    Normal,
}

impl Filter {
    fn is_alpha_weighted(self) -> bool {
        self == Self::Color { is_alpha_weighted: true }
    }
}

type Texel = [f64; 4];

/// RGBA, from mip 1. The color of a texel with alpha 0 is unspecified.
pub fn build_reference_chain(image: &Image, filter: Filter) -> Vec<Vec<[u8; 4]>> {
    let is_weighted = filter.is_alpha_weighted();
    let load = |&[r, g, b, a]: &[u8; 4]| {
        let alpha = f64::from(a) / 255.0;
        let [r, g, b] = [r, g, b].map(|value| match (f64::from(value) / 255.0, filter) {
            (value, Filter::Data) => value,
            (value, Filter::Normal) => 2.0 * value - 1.0,
            (value @ ..0.04045, Filter::Color { .. }) => value / 12.92,
            (value, Filter::Color { .. }) => ((value + 0.055) / 1.055).powf(2.4),
        } * if is_weighted { alpha } else { 1.0 });
        [r, g, b, alpha]
    };
    let store = |&[r, g, b, a]: &Texel| {
        let [r, g, b] =
            [r, g, b].map(|value| match (if is_weighted { value / a } else { value }, filter) {
                (value, Filter::Data) => value,
                (value, Filter::Normal) => value / (r * r + g * g + b * b).sqrt() / 2.0 + 0.5,
                (value @ ..0.0031308, Filter::Color { .. }) => value * 12.92,
                (value, Filter::Color { .. }) => 1.055 * value.powf(1.0 / 2.4) - 0.055,
            });
        [r, g, b, a].map(|value| (value * 255.0).round() as u8)
    };

    let texels: Vec<Texel> = image.to_rgba().iter().map(load).collect();
    let mut rows: Vec<Vec<Texel>> =
        texels.chunks(image.extent().width as usize).map(<[_]>::to_vec).collect();
    let mut chain = Vec::new();
    while rows.len() * rows[0].len() > 1 {
        rows = halve_and_transpose(&halve_and_transpose(&rows));
        chain.push(rows.iter().flatten().map(store).collect());
    }
    chain
}

/// Each output texel is the mean over the span that it covers.
fn halve_and_transpose(rows: &[Vec<Texel>]) -> Vec<Vec<Texel>> {
    let source_len = rows[0].len();
    let output_len = (source_len / 2).max(1);
    let span = source_len as f64 / output_len as f64;
    let mean = |row: &[Texel], x: usize| {
        let start = x as f64 * span;
        let end = (x + 1) as f64 * span;
        let overlap = |index: usize| (end.min(index as f64 + 1.0) - start.max(index as f64)) / span;
        let covered = start as usize..(end.ceil() as usize).min(source_len);
        [0, 1, 2, 3]
            .map(|channel| covered.clone().map(|index| row[index][channel] * overlap(index)).sum())
    };
    (0..output_len).map(|x| rows.iter().map(|row| mean(row, x)).collect()).collect()
}

/// Checks that each decoded mip is 38 dB from the reference one, or no worse than mip 0.
pub fn check_mips(source: &Image, filter: Filter, decoded: &[Image]) -> Result<(), String> {
    let min_psnr = measure_psnr(&decoded[0], &source.to_rgba(), false).min(38.0);
    for (mip, reference) in decoded[1..].iter().zip(build_reference_chain(source, filter)) {
        let psnr = measure_psnr(mip, &reference, filter.is_alpha_weighted());
        if psnr < min_psnr {
            return Err(format!("{} is at {psnr:.2} dB, under {min_psnr:.2}", mip.extent()));
        }
    }
    Ok(())
}

/// With `ignores_transparent`, the color of a texel with alpha 0 counts as exact.
fn measure_psnr(decoded: &Image, reference: &[[u8; 4]], ignores_transparent: bool) -> f64 {
    let channels = 3 + usize::from(decoded.channels().has_alpha());
    let decoded = decoded.to_rgba();
    let pairs = decoded.iter().zip(reference).flat_map(|(actual, expected)| {
        (0..channels).map(move |channel| {
            let is_ignored = ignores_transparent && expected[3] == 0 && channel < 3;
            (expected[channel], if is_ignored { expected } else { actual }[channel])
        })
    });
    pairs.collect::<SquaredError>().psnr()
}
