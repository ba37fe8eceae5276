//! Scores and sizes at default settings, with every mip checked against the reference filter.

use anyhow::{Result, anyhow};
use mipwave_test_support::reference_mips::{Filter, check_mips};
use mipwave_texture::{Description, Goal, Kind, decode, mip_chain};
use mipwave_types::{Extent, Image, SquaredError};
use peers::{Figures, Texture};

use crate::ssimulacra2::compute_score;

const CROPS: [Extent; 3] = [Extent::new(513, 513), Extent::new(745, 512), Extent::new(1000, 1000)];

pub fn report(textures: &[Texture]) -> Result<()> {
    let columns = [
        ("to 1", 1),
        ("PSNR", 1),
        ("SSIMULACRA2", 1),
        ("corrected / plain", 3),
        ("513x513", 3),
        ("745x512", 3),
        ("1000x1000", 3),
    ];
    let mut figures = Figures::new("Default quality", columns);
    for texture in textures {
        let (len, decoded) = round_trip_checked(texture)?;
        let is_color = texture.kind == Kind::Color;
        let mut row = [f64::NAN; 7];
        row[0] = 4.0 * texture.texel_count() / len as f64;
        row[1] = SquaredError::measure(texture.image.texels(), decoded.texels()).psnr();
        if is_color {
            row[2] = compute_score(&texture.image, &decoded)?;
        }

        let full = texture.extent();
        for (ratio, extent) in row[3..].iter_mut().zip([full].into_iter().chain(CROPS)) {
            if extent.width <= full.width && extent.height <= full.height {
                let crop = texture.tile_to(extent)?;
                let (len, _) = round_trip_checked(&crop)?;
                if is_color && !texture.image.channels().has_alpha() {
                    *ratio = len as f64 / measure_uncorrected_len(&crop)? as f64;
                }
            }
        }
        figures.add_row(&texture.name, row);
    }
    figures.print();
    Ok(())
}

/// Returns the file's length and its mip 0. Fails if any mip is too far from its reference.
fn round_trip_checked(texture: &Texture) -> Result<(usize, Image<'static>)> {
    let file = texture.encode(Goal::default())?;
    let extent = texture.extent();
    let mut mips =
        extent.mip_levels().map(|level| decode(&file, level)).collect::<Result<Vec<_>, _>>()?;
    let is_alpha_weighted = texture.description().alpha_is_transparency();
    let filter = match texture.kind {
        Kind::Color => Filter::Color { is_alpha_weighted },
        Kind::Data => Filter::Data,
        Kind::Normal => Filter::Normal,
    };
    check_mips(&texture.image, filter, &mips)
        .map_err(|cause| anyhow!("{} at {extent}: {cause}", texture.name))?;
    Ok((file.len(), mips.swap_remove(0)))
}

/// The file's length when its mips are the plain Haar averages, which need no corrections.
fn measure_uncorrected_len(texture: &Texture) -> Result<usize> {
    let box_filter = Description { kind: Kind::Data, ..texture.description() };
    let round_down_to_even = |dimension: u32| (dimension & !1).max(1);
    let mut chain = vec![texture.image.clone()];
    for _ in 1..texture.extent().mip_count() {
        let finer = texture.with_image(chain[chain.len() - 1].clone());
        let Extent { width, height } = finer.extent();
        let even = Extent::new(round_down_to_even(width), round_down_to_even(height));
        chain.push(mip_chain(&finer.tile_to(even)?.image, &box_filter).swap_remove(0));
    }
    Ok(texture.create_encoder(Goal::default()).encode_chain(&chain)?.bytes.len())
}
