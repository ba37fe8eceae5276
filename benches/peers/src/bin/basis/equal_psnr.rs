//! Speed and size against each Basis codec, with our file matched to its PSNR as GPU blocks.
//!
//! Times are for whole mip chains, from the file in memory to preallocated buffers.

use anyhow::Result;
use basisu_c_sys::BasisTextureFormat::{Etc1s, UastcLdr4x4, XuastcLdr4x4, XuastcLdr6x6};
use basisu_c_sys::common::{
    BU_COMP_FLAGS_KTX2_UASTC_ZSTD, BU_COMP_FLAGS_XUASTC_LDR_FULL_ARITH,
    BU_COMP_FLAGS_XUASTC_LDR_FULL_ZSTD,
};
use mipwave_texture::{Decoder, Goal};
use mipwave_types::Format;
use peers::{Column, Figures, MipChain, Texture, measure_seconds};

use crate::codec::{self, MAX_DIMENSION, Preset, Transcoder, UASTC};
use crate::loss::{measure_chain_psnr, measure_file_psnr};

const ROUND_COUNT: usize = 5;
/// The search for our file stops when its PSNR exceeds the peer's by less than this.
const TOLERANCE_DB: f64 = 0.1;
const MAX_ITERATIONS: usize = 6;

/// Each table's title, the peer's settings, and the output format.
const COMPARISONS: [(&str, Preset, Format); 5] = [
    ("UASTC", UASTC, Format::Bc7),
    (
        "UASTC with RDO and Zstandard",
        Preset::new(UastcLdr4x4, 75, 0, BU_COMP_FLAGS_KTX2_UASTC_ZSTD),
        Format::Bc7,
    ),
    // XUASTC's fastest syntax.
    (
        "XUASTC 4x4 with Zstandard",
        Preset::new(XuastcLdr4x4, 75, 0, BU_COMP_FLAGS_XUASTC_LDR_FULL_ZSTD),
        Format::Bc7,
    ),
    // Its smallest syntax at its default effort. 6x6 needs fewer bytes than 4x4 at equal PSNR.
    (
        "XUASTC 6x6 with arithmetic coding",
        Preset::new(XuastcLdr6x6, 90, 3, BU_COMP_FLAGS_XUASTC_LDR_FULL_ARITH),
        Format::Bc7,
    ),
    // The defaults of the `basisu` command.
    ("ETC1S", Preset::new(Etc1s, 50, 2, 0), Format::Bc1),
];

const COLUMNS: [Column; 8] = [
    Column::decibels("peer's PSNR"),
    Column::decibels("PSNR gain"),
    Column::new("Mtexel/s", 0),
    Column::new("peer's Mtexel/s", 0),
    Column::new("speed ratio", 2),
    Column::new("bits a texel", 2),
    Column::new("peer's bits", 2),
    Column::new("size ratio", 2),
];

pub fn report(textures: &[Texture]) -> Result<()> {
    println!("| Library | Version |\n|---|--:|\n| Basis Universal | {} |\n", *codec::VERSION);
    for (title, preset, format) in &COMPARISONS {
        let mut figures = Figures::new(title, COLUMNS);
        for texture in textures {
            eprintln!("{title}: {}", texture.name);
            let mut crop = texture.crop_center(MAX_DIMENSION)?;
            if *format == Format::Bc1 {
                crop = crop.to_opaque()?;
            }
            figures.add_row(&texture.name, compare(&crop, preset, *format)?);
        }
        figures.print();
    }
    Ok(())
}

fn compare(texture: &Texture, preset: &Preset, format: Format) -> Result<[f64; COLUMNS.len()]> {
    let peer_file = preset.encode(&texture.image)?;
    let mut peer_chain = MipChain::new(texture.extent(), format);
    let mut transcoder = Transcoder::new();
    transcoder.transcode(&peer_file, &mut peer_chain)?;
    let peer_psnr = measure_chain_psnr(texture, &peer_chain)?;

    let (file, psnr) = find_smallest_file(texture, format, peer_psnr)?;
    let mut chain = MipChain::new(texture.extent(), format);
    let mut decoder = Decoder::new(&file)?;
    let mut decode = || chain.decode(&mut decoder, &file);
    let mut transcode = || transcoder.transcode(&peer_file, &mut peer_chain).unwrap();
    let [speed, peer_speed] = measure_seconds(ROUND_COUNT, [&mut decode, &mut transcode])
        .map(|seconds| texture.to_throughput(seconds));

    let [bits, peer_bits] =
        [file, peer_file].map(|file| 8.0 * file.len() as f64 / texture.texel_count());
    let gain = psnr - peer_psnr;
    Ok([peer_psnr, gain, speed, peer_speed, speed / peer_speed, bits, peer_bits, bits / peer_bits])
}

/// Searches for the smallest file that reaches `min_psnr` in `format`, and returns it with its PSNR.
///
/// If the block encoder's own error rules that out, it returns the lossless file.
fn find_smallest_file(texture: &Texture, format: Format, min_psnr: f64) -> Result<(Vec<u8>, f64)> {
    let encode = |goal| -> Result<_> {
        let file = texture.encode(goal)?;
        let psnr = measure_file_psnr(texture, &file, format)?;
        Ok((file, psnr))
    };
    let lossless = encode(Goal::Lossless)?;
    if lossless.1 < min_psnr {
        return Ok(lossless);
    }

    let to_error = |psnr: f64| 10_f64.powf(-psnr / 10.0);
    let mut best = lossless;
    let mut goal = min_psnr + 0.5;
    for _ in 0..MAX_ITERATIONS {
        let (file, psnr) = encode(Goal::Psnr(goal as f32))?;
        if psnr >= min_psnr && file.len() < best.0.len() {
            best = (file, psnr);
        }
        if (min_psnr..min_psnr + TOLERANCE_DB).contains(&psnr) {
            break;
        }
        // The squared errors of the codec and of the block encoder are roughly additive.
        let codec_error = to_error(goal) + to_error(min_psnr + TOLERANCE_DB / 2.0) - to_error(psnr);
        goal = -10.0 * codec_error.max(to_error(goal + 3.0)).log10();
    }
    Ok(best)
}
