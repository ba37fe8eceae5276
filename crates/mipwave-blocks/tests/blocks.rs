//! Checks the encoders against an independent decoder.

use mipwave_blocks::Format::{
    Astc, Bc1, Bc1Opaque, Bc3, Bc4, Bc5, Bc7, EacR11, EacRg11, Etc2, Etc2Rgba,
};
use mipwave_blocks::{Error, Extent, Format, Level, Texels, decode, encode, encode_to_vec};
use mipwave_test_support::simd_levels;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

type Texel = [u8; 4];
type Block = [Texel; 16];

fn block_formats() -> impl Iterator<Item = Format> {
    Format::ALL.iter().copied().filter(|format| format.is_compressed() && !format.is_srgb())
}

/// An image that is one block wide.
fn to_texels(blocks: &[Block]) -> Texels<'_> {
    Texels::new(blocks.as_flattened().as_flattened(), 4, 4 * blocks.len(), 16).unwrap()
}

fn encode_blocks(level: Level, format: Format, blocks: &[Block]) -> Vec<u8> {
    let texels = to_texels(blocks);
    let mut bytes = vec![0; blocks.len() * format.block_bytes()];
    encode(level, format, texels, &mut bytes, format.block_bytes()).unwrap();
    bytes
}

fn round_trip(format: Format, blocks: &[Block]) -> Vec<Block> {
    round_trip_with_cutoff(format, blocks, 0)
}

fn round_trip_with_cutoff(format: Format, blocks: &[Block], cutoff: u8) -> Vec<Block> {
    let bytes = encode_to_vec(format, to_texels(blocks).with_alpha_cutoff(cutoff)).unwrap();
    let texels = decode(format, Extent::new(4, 4 * blocks.len() as u32), &bytes).unwrap();
    texels.as_chunks().0.to_vec()
}

/// The largest error in the channels that `format` stores in full.
fn max_error(format: Format, blocks: &[Block]) -> u8 {
    let channels = if format == Bc1 { 3 } else { format.channel_count() };
    let decoded = round_trip(format, blocks);
    let pairs = blocks.as_flattened().iter().zip(decoded.as_flattened());
    pairs.flat_map(|(a, b)| (0..channels).map(|c| a[c].abs_diff(b[c]))).max().unwrap()
}

fn mix(a: Texel, b: Texel, weight: u8) -> Texel {
    let weight = u32::from(weight);
    [0, 1, 2, 3].map(|c| ((a[c] as u32 * (255 - weight) + b[c] as u32 * weight + 127) / 255) as u8)
}

fn opaque([r, g, b, _]: Texel) -> Texel {
    [r, g, b, 255]
}

fn texel() -> impl Strategy<Value = Texel> {
    prop::array::uniform4(prop_oneof![4 => any::<u8>(), 1 => Just(0), 1 => Just(255)])
}

/// Anything from one color to pure noise, opaque half of the time.
fn block() -> impl Strategy<Value = Block> {
    let parts = (texel(), texel(), any::<[u8; 16]>(), prop::array::uniform16(texel()));
    (parts, 0..9, 0..9, any::<bool>()).prop_map(
        |((a, b, weights, noise), slope_shift, noise_shift, is_opaque)| {
            std::array::from_fn(|i| {
                let on_line = mix(a, b, (u32::from(weights[i]) >> slope_shift) as u8);
                let texel = mix(on_line, noise[i], (255_u32 >> noise_shift) as u8);
                if is_opaque { opaque(texel) } else { texel }
            })
        },
    )
}

fn blocks() -> impl Strategy<Value = Vec<Block>> {
    prop::collection::vec(block(), 1..48)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn block_is_independent_of_simd_level_and_neighbors(blocks in blocks()) {
        for format in block_formats() {
            let individually_encoded: Vec<u8> =
                blocks.iter().flat_map(|&block| encode_blocks(Level::new(), format, &[block])).collect();
            for (_, level) in simd_levels::supported() {
                prop_assert_eq!(&encode_blocks(level, format, &blocks), &individually_encoded, "{:?} {:?}", format, level);
            }
        }
    }

    #[test]
    fn any_size_and_pitch_gives_the_blocks_of_the_padded_image(
        (width, height, texel_gap, block_gap) in (1..150_usize, 1..14_usize, 0..7_usize, 0..7_usize),
        source in blocks(),
    ) {
        let pitch = 4 * width + texel_gap;
        let source = source.as_flattened().as_flattened().iter().copied().cycle();
        let image: Vec<u8> = source.take(pitch * height - texel_gap).collect();
        let texel_at = |x: usize, y: usize| -> Texel {
            *image[y.min(height - 1) * pitch + 4 * x.min(width - 1)..].first_chunk().unwrap()
        };
        for format in block_formats() {
            let rows: Vec<Vec<u8>> = (0..height).step_by(4).map(|y| {
                let block_at = |x| std::array::from_fn(|i| texel_at(x + i % 4, y + i / 4));
                let row: Vec<Block> = (0..width).step_by(4).map(block_at).collect();
                encode_blocks(Level::new(), format, &row)
            }).collect();
            let expected = rows.join(&vec![0xaa; block_gap][..]);

            let mut actual = vec![0xaa; expected.len()];
            let texels = Texels::new(&image, width, height, pitch)?;
            encode(Level::new(), format, texels, &mut actual, format.row_bytes(width) + block_gap)?;
            prop_assert_eq!(actual, expected);
        }
    }

    #[test]
    fn solid_run_cache_matches_the_encoder(
        (a, b, outlier) in (texel(), texel(), texel()),
        index in 0..256_usize,
    ) {
        // Four runs of 16 blocks, of which the second is solid except for one texel.
        let mut rows = vec![[[a; 64], [a; 64], [a; 64], [b; 64]].concat(); 4];
        rows[index / 64][64 + index % 64] = outlier;
        let block_at = |x: usize| std::array::from_fn(|i| rows[i / 4][4 * x + i % 4]);
        let (image, blocks): (_, Vec<Block>) = (rows.concat(), (0..64).map(block_at).collect());
        for format in block_formats() {
            let mut actual = vec![0; format.row_bytes(256)];
            let texels = Texels::new(image.as_flattened(), 256, 4, 1024)?;
            encode(Level::new(), format, texels, &mut actual, format.row_bytes(256))?;
            prop_assert_eq!(actual, encode_blocks(Level::new(), format, &blocks));
        }
    }

    #[test]
    fn opaque_and_transparent_alpha_is_exact(blocks in blocks()) {
        let [bc1, bc1_opaque, etc2, with_alpha @ ..] =
            [Bc1, Bc1Opaque, Etc2, Bc3, Bc7, Astc, Etc2Rgba].map(|format| round_trip(format, &blocks).concat());
        for (i, &[.., alpha]) in blocks.as_flattened().iter().enumerate() {
            prop_assert_eq!(bc1[i][3], if alpha < 128 { 0 } else { 255 });
            prop_assert_eq!([bc1_opaque[i][3], etc2[i][3]], [255; 2]);
            if alpha == 0 || alpha == 255 {
                prop_assert_eq!(with_alpha.each_ref().map(|texels| texels[i][3]), [alpha; 4]);
            }
        }
    }

    #[test]
    fn no_texel_crosses_the_alpha_cutoff(
        source in blocks(),
        cutoff in prop_oneof![1..=255_u8, Just(1_u8), Just(128_u8), Just(255_u8)],
        contrast_shift in 0..9_u32,
    ) {
        let mut blocks: Vec<Block> = source;
        // Distant mips of a cutout have alpha close to the cutoff.
        for [.., alpha] in blocks.as_flattened_mut() {
            *alpha = (i32::from(cutoff) + (((i32::from(*alpha) - 128) * 2) >> contrast_shift)).clamp(0, 255) as u8;
        }
        for format in Format::texture_formats().filter(|format| format.is_compressed() && format.channel_count() == 4) {
            let decoded = round_trip_with_cutoff(format, &blocks, cutoff).concat();
            for (&[.., expected], [.., actual]) in blocks.as_flattened().iter().zip(decoded) {
                prop_assert_eq!(actual >= cutoff, expected >= cutoff, "{} became {} in {}", expected, actual, format);
                prop_assert!(!matches!(expected, 0 | 255) || actual == expected);
            }
        }
    }

    #[test]
    fn bc5_error_is_bounded_and_extremes_are_exact(blocks in blocks()) {
        for (block, decoded) in blocks.iter().zip(round_trip(Bc5, &blocks)) {
            for c in 0..2 {
                let values = block.map(|texel| texel[c]);
                let range = values.iter().max().unwrap() - values.iter().min().unwrap();
                for (value, decoded) in values.into_iter().zip(decoded) {
                    let is_exact = range <= 7 || value == 0 || value == 255;
                    let tolerance = if is_exact { 0 } else { range / 10 + 1 };
                    prop_assert!(value.abs_diff(decoded[c]) <= tolerance);
                }
            }
        }
    }

    #[test]
    fn eac_error_is_bounded_and_extremes_are_exact(blocks in blocks()) {
        for (block, decoded) in blocks.iter().zip(round_trip(EacRg11, &blocks)) {
            for c in 0..2 {
                let values = block.map(|texel| texel[c]);
                let range = values.iter().max().unwrap() - values.iter().min().unwrap();
                for (value, decoded) in values.into_iter().zip(decoded) {
                    let is_exact = range <= 5 || value == 0 || value == 255;
                    let tolerance = if is_exact { 0 } else { range / 5 + 3 };
                    prop_assert!(value.abs_diff(decoded[c]) <= tolerance, "{:?}", values);
                }
            }
        }
    }

    #[test]
    fn normals_stay_within_the_unit_disk(blocks in blocks()) {
        let get_length = |texel: &Texel| (f32::from(texel[0]) / 127.5 - 1.0).hypot(f32::from(texel[1]) / 127.5 - 1.0);
        for format in [Bc5, EacRg11] {
            let bytes = encode_to_vec(format, to_texels(&blocks).with_normals(true)).unwrap();
            let decoded = decode(format, Extent::new(4, 4 * blocks.len() as u32), &bytes).unwrap();
            prop_assert!(decoded.iter().all(|texel| get_length(texel) < 0.99));
            for (unconstrained, actual) in round_trip(format, &blocks).iter().zip(decoded.chunks(16)) {
                prop_assert!(unconstrained.iter().any(|texel| get_length(texel) > 0.97) || unconstrained == actual);
            }
        }
    }

    #[test]
    fn astc_gray_is_within_one_weight(start in any::<u8>(), offsets in any::<[u8; 16]>(), shift in 0..8_u32) {
        let values = offsets.map(|offset| start.saturating_add(offset >> shift));
        let range = values.iter().max().unwrap() - values.iter().min().unwrap();
        let tolerance = if range < 16 { 0 } else { range / 32 + 1 };
        prop_assert!(max_error(Astc, &[values.map(|value| [value, value, value, 255])]) <= tolerance);
    }

    #[test]
    fn etc2_follows_a_gradient(origin in prop::array::uniform3(64..192), slopes in prop::array::uniform6(-8..=8)) {
        let get_value = |c: usize, i: i32| (origin[c] + slopes[c] * (i % 4) + slopes[3 + c] * (i / 4)) as u8;
        let block = std::array::from_fn(|i| opaque([0, 1, 2, 0].map(|c| get_value(c, i as i32))));
        prop_assert!(max_error(Etc2, &[block]) <= 4);
    }

    #[test]
    fn etc2_keeps_an_edge_between_two_hues(a in texel(), b in texel(), pattern in any::<[bool; 16]>()) {
        let block = pattern.map(|is_a| opaque(if is_a { a } else { b }));
        let is_hue_edge = (0..3).any(|c| {
            let get_hue = |texel: Texel| i32::from(texel[c]) - i32::from(texel[(c + 1) % 3]);
            get_hue(a) != get_hue(b)
        });
        let decoded = round_trip(Etc2, &[block])[0];
        let pairs = block.as_flattened().iter().zip(decoded.as_flattened());
        let squared_error: u32 = pairs.map(|(a, b)| u32::from(a.abs_diff(*b)).pow(2)).sum();
        // A 4-bit color is within 8, and the smallest distance is 3.
        prop_assert!(!is_hue_edge || squared_error <= 48 * 11 * 11, "{}", squared_error);
    }

    #[test]
    fn collinear_colors_are_within_half_an_index(a in texel(), b in texel(), weights in any::<[u8; 16]>()) {
        let block = weights.map(|weight| mix(a, b, weight));
        let range = (0..4).map(|c| a[c].abs_diff(b[c])).max().unwrap();
        for format in [Bc7, Astc] {
            prop_assert!(max_error(format, &[block.map(opaque)]) <= range / 10 + 3, "{}", format);
            prop_assert!(max_error(format, &[block]) <= range / 6 + 3, "{}", format);
        }
        prop_assert!(max_error(Bc3, &[block]) <= range / 4 + 8);
        prop_assert!(max_error(Bc1, &[block.map(opaque)]) <= range / 4 + 8);
    }

    #[test]
    fn two_color_block_error_is_bounded(a in texel(), b in texel(), pattern in any::<[bool; 16]>()) {
        let block = pattern.map(|is_a| if is_a { a } else { b });
        prop_assert!(max_error(Bc7, &[block]) <= 4);
        prop_assert!(max_error(Astc, &[block]) <= 4);
        prop_assert!(max_error(Bc1Opaque, &[block]) <= 4);
        prop_assert_eq!(max_error(Bc5, &[block]), 0);
    }

    #[test]
    fn dual_plane_modes_encode_an_uncorrelated_channel(
        channel in 0..4_usize,
        (base, scalar_pattern, vector_pattern) in (texel(), any::<[bool; 16]>(), any::<[bool; 16]>()),
    ) {
        let block: Block = std::array::from_fn(|i| {
            let mut texel = opaque(base.map(|value| value ^ (u8::from(vector_pattern[i]) << 7)));
            texel[channel] = if scalar_pattern[i] { 30 } else { 200 };
            texel
        });
        prop_assert!(max_error(Bc7, &[block]) <= 4);
        prop_assert!(max_error(Astc, &[block]) <= 4);
    }

    #[test]
    fn bc1_ignores_the_color_of_transparent_texels(color in texel(), noise in block(), is_transparent in any::<[bool; 16]>()) {
        let block = std::array::from_fn(|i| if is_transparent[i] { noise[i].map(|value| value / 2) } else { opaque(color) });
        for (texel, _) in round_trip(Bc1, &[block])[0].iter().zip(is_transparent).filter(|(_, is_transparent)| !is_transparent) {
            prop_assert!((0..3).all(|c| texel[c].abs_diff(color[c]) <= 4));
        }
    }
}

#[test]
fn solid_blocks_are_as_exact_as_the_format_allows() {
    let solids: Vec<Block> = (0..=255_u8)
        .flat_map(|v| [[v; 4], [v, v.wrapping_mul(37), !v, 255], [!v, v, v.wrapping_mul(11), 0]])
        .map(|texel| [texel; 16])
        .collect();
    for format in [Bc4, Bc5, Bc7, Astc, EacR11, EacRg11] {
        assert_eq!(max_error(format, &solids), 0, "{format:?}");
    }
    assert_eq!(max_error(Bc1Opaque, &solids), 1);
    assert_eq!(max_error(Bc3, &solids), 1);
    assert!(max_error(Etc2Rgba, &solids) <= 3);
    assert_eq!(max_error(Etc2, &[[[0; 4]; 16], [[255; 4]; 16]]), 0);
}

/// Two shaded regions. The one outside `subset_mask` has `alpha`.
fn create_edge(subset_mask: u16, alpha: u8) -> Block {
    std::array::from_fn(|i| {
        let shade = (i * 7 % 16) as u8 * 3;
        match subset_mask >> i & 1 {
            1 => [200 + shade, 20 + shade, 30, 255],
            _ => [20, 150 + shade, 200 + shade, alpha],
        }
    })
}

#[test]
fn bc7_keeps_an_edge_between_two_shaded_regions() {
    // Straight edges, then a partition for each of the other anchors.
    for subset_mask in [0xcccc, 0xfff0, 0xec80, 0xfec8, 0x08ce, 0x7310, 0x33cc, 0x0660] {
        for (alpha, tolerance) in [(255, 5), (0, 12)] {
            let error = max_error(Bc7, &[create_edge(subset_mask, alpha)]);
            assert!(error <= tolerance, "{error} for shape {subset_mask:#x} with alpha {alpha}");
        }
    }
}

#[test]
fn astc_keeps_an_edge_between_two_shaded_regions() {
    for subset_mask in [0xcccc, 0xfff0, 0xecc8, 0xfecc, 0x00ce, 0x0113, 0x3110] {
        for (alpha, tolerance) in [(255, 9), (0, 14)] {
            let error = max_error(Astc, &[create_edge(subset_mask, alpha)]);
            assert!(error <= tolerance, "{error} for shape {subset_mask:#x} with alpha {alpha}");
        }
    }
}

#[test]
fn slow_modes_are_skipped_below_the_texels_own_error() {
    let block = [create_edge(0xcccc, 255).map(|texel| opaque(texel.map(|value| value / 3)))];
    for format in [Bc7, Astc] {
        let encode_with =
            |rms_error| encode_to_vec(format, to_texels(&block).with_rms_error(rms_error));
        assert_eq!(encode_with(0.5), encode_with(0.0));
        assert_ne!(encode_with(5.0), encode_with(0.0));
        assert_eq!(encode_with(f32::NAN), encode_with(0.0));
    }
}

#[test]
fn short_buffers_are_refused_before_anything_is_written() {
    let image = [0; 8 * 8 * 4];
    let get_error = |width, height, pitch| Texels::new(&image, width, height, pitch).unwrap_err();
    assert_eq!(get_error(8, 8, 31), Error::PitchTooSmall { pitch: 31, row_bytes: 32 });
    assert_eq!(get_error(8, 9, 32), Error::BufferTooSmall { found: 256, required: 288 });
    assert_eq!(
        get_error(8, usize::MAX, 32),
        Error::BufferTooSmall { found: 256, required: usize::MAX }
    );

    let mut blocks = [0xaa; 63];
    let texels = Texels::new(&image, 8, 8, 32).unwrap();
    let result = encode(Level::new(), Bc7, texels, &mut blocks, 32);
    assert_eq!(result, Err(Error::BufferTooSmall { found: 63, required: 64 }));
    assert_eq!(blocks, [0xaa; 63]);
}

#[test]
fn solid_runs_follow_the_alpha_cutoff() {
    let image = [200, 100, 50, 100].repeat(64 * 4);
    for (cutoff, expected_alpha) in [(0, 0), (100, 255), (101, 0)] {
        let texels = Texels::new(&image, 64, 4, 256).unwrap().with_alpha_cutoff(cutoff);
        let blocks = encode_to_vec(Bc1, texels).unwrap();
        let decoded = decode(Bc1, Extent::new(64, 4), &blocks).unwrap();
        assert!(decoded.iter().all(|texel| texel[3] == expected_alpha), "cutoff {cutoff}");
    }
}

#[test]
fn every_compressed_format_has_an_encoder_and_a_decoder() {
    let texels = Texels::new(&[255; 4], 1, 1, 4).unwrap();
    for &format in Format::ALL {
        match encode_to_vec(format, texels) {
            Ok(block) => assert_eq!(decode(format, Extent::new(1, 1), &block).unwrap()[0][0], 255),
            Err(error) => assert!(!format.is_compressed(), "{error}"),
        }
    }
}

#[test]
fn an_empty_image_has_no_blocks() {
    for (width, height) in [(0, 5), (5, 0)] {
        let texels = Texels::new(&[], width, height, 4 * width).unwrap();
        let pitch = Bc1.row_bytes(width);
        assert_eq!(encode(Level::new(), Bc1, texels, &mut [], pitch), Ok(()));
    }
}
