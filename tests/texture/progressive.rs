//! Decoding by prefixes, by strips and after errors gives the same texels.

use mipwave::texture::{self, Decoder, Error, Format, Scratch, Settings, Target, Texture};
use mipwave::{Limits, MipLevel};
use proptest::prelude::*;

use crate::images::{
    any_image, any_settings, create_config, decode_each_mip, encode, generate_image, load_fixture,
};

#[test]
fn each_mip_needs_exactly_its_prefix() {
    let file = encode(&load_fixture("bricks_albedo"), &Settings::default());
    let mut decoder = Decoder::new(&file).unwrap();
    let expected = decode_each_mip(&file);
    while let Some(level) = decoder.next_level() {
        let prefix_len = decoder.texture().header().prefix_len(level).unwrap() as usize;
        let truncated = decoder.decode_image(&file[..prefix_len - 7.min(prefix_len)], level);
        assert_eq!(truncated.unwrap_err().missing_bytes(), Some(7));
        assert_eq!(
            decoder.decode_image(&file[..prefix_len], level).unwrap(),
            expected[level.index()]
        );
    }
}

#[test]
fn chains_equal_their_mips_decoded_separately() {
    let file =
        encode(&generate_image(37, 20, |x, y| [(x * y) as u8, x as u8, 7]), &Settings::default());
    assert_eq!(texture::decode_mip_chain(&file).unwrap(), decode_each_mip(&file));

    let mut decoder = Decoder::new(&file).unwrap();
    let extent = decoder.texture().extent();
    let prefix = &file[..decoder.texture().header().prefix_len(MipLevel(1)).unwrap() as usize];
    for format in Format::texture_formats() {
        let decode_level = |level| {
            let mut mip = vec![0; format.image_bytes(extent.mip(level))];
            decoder.decode_mip(&file, level, Target::new(&mut mip, format)).unwrap();
            mip
        };
        let expected: Vec<_> = extent.mip_levels().skip(1).map(decode_level).collect();
        assert_eq!(decoder.decode_mip_chain(prefix, MipLevel(1), format).unwrap(), expected);

        let mut output = vec![0; expected.concat().len()];
        decoder.decode_mip_chain_into(prefix, MipLevel(1), format, &mut output).unwrap();
        assert_eq!(output, expected.concat());
        assert!(
            decoder.decode_mip_chain_into(prefix, MipLevel(1), format, &mut output[1..]).is_err()
        );
    }
    assert!(decoder.decode_image_chain(&file, MipLevel(6)).is_err());
}

#[test]
fn invalid_arguments_are_typed_errors_and_leave_the_decoder_usable() {
    let file = encode(&generate_image(16, 16, |x, y| [(x * y) as u8]), &Settings::default());
    let mut decoder = Decoder::new(&file).unwrap();
    let mut output = [0; 1024];
    for level in [6, 255] {
        let error = decoder.decode_image(&file, MipLevel(level)).unwrap_err();
        assert_eq!(error.to_string(), format!("there is no mip {level}; the smallest is mip 4"));
    }
    let short =
        decoder.decode_mip(&file, MipLevel::FULL, Target::new(&mut output[1..], Format::Rgba8));
    assert_eq!(short, Err(Error::WrongBufferSize { len: 1023, needed: 1024 }));
    let narrow = decoder.decode_mip(
        &file,
        MipLevel::FULL,
        Target::new(&mut output, Format::Rgba8).with_pitch(63),
    );
    assert_eq!(narrow, Err(Error::PitchTooSmall { pitch: 63, row_bytes: 64 }));
    assert_eq!(decoder.decode_image(&file, MipLevel::FULL).unwrap(), decode_each_mip(&file)[0]);
    assert_eq!(decoder.decode_strip(&file, None, &mut Scratch::default()), Err(Error::Finished));
}

#[test]
fn a_level_can_be_retried_after_a_damaged_strip() {
    let file = encode(&load_fixture("bricks_albedo"), &Settings::default());
    let mut decoder = Decoder::new(&file).unwrap();
    let mut corrupt = file.clone();
    *corrupt.last_mut().unwrap() ^= 1;
    assert!(decoder.decode_image(&corrupt, MipLevel::FULL).is_err());
    assert_eq!(decoder.decode_image(&file, MipLevel::FULL).unwrap(), decode_each_mip(&file)[0]);
}

#[test]
fn a_canceled_decoder_frees_its_levels_incrementally() {
    let file = encode(&load_fixture("bricks_albedo"), &Settings::default());
    let mut decoder = Decoder::new(&file).unwrap();
    let mut scratch = Scratch::default();
    while let Some(strip) = decoder.next_strip().filter(|strip| strip.level > MipLevel::FULL) {
        decoder.decode_strip(&file[strip.bytes.start as usize..], None, &mut scratch).unwrap();
    }
    decoder.cancel();
    let mut heap_bytes = decoder.heap_bytes();
    while decoder.free_incrementally(4096) {
        assert!((1..=4096).contains(&(heap_bytes - decoder.heap_bytes())));
        heap_bytes = decoder.heap_bytes();
    }
    assert_eq!((decoder.heap_bytes(), decoder.next_strip()), (0, None));
}

#[test]
fn callers_can_lower_the_size_limit() {
    let file = encode(&generate_image(40, 8, |_, _| [1]), &Settings::default());
    let error = Texture::parse(&file, &Limits { max_texture_dimension: 32, ..Limits::default() })
        .unwrap_err();
    assert_eq!(error.to_string(), "40x8 is too large; the limit for a texture is 32 a side");
}

#[test]
fn the_longest_sides_round_trip() {
    for (width, height) in [(32768, 5), (3, 32768)] {
        let image = generate_image(width, height, |x, y| [(x / 7 + y / 5) as u8, (x ^ y) as u8]);
        let file =
            encode(&image, &Settings { goal: texture::Goal::Lossless, ..Settings::default() });
        assert!(texture::decode(&file, MipLevel::FULL).unwrap() == image);
    }
}

proptest! {
    #![proptest_config(create_config(48))]

    #[test]
    fn strips_make_the_same_texels_within_their_stated_memory(image in any_image(), settings in any_settings()) {
        let file = encode(&image, &settings);
        let mut decoder = Decoder::new(&file).unwrap();
        let expected = decode_each_mip(&file);
        let texture = decoder.texture().clone();
        while let Some(strip) = decoder.next_strip() {
            let mip = &expected[strip.level.index()];
            let mut scratch = Scratch::default();
            let rows = [strip.rows.start, strip.rows.end].map(|row| (row * mip.extent().width) as usize);
            let mut texels = vec![[0; 4]; rows[1] - rows[0]];
            let target = Target::new(texels.as_flattened_mut(), Format::Rgba8);
            let bytes = &file[strip.bytes.start as usize..strip.bytes.end as usize];
            decoder.decode_strip(bytes, Some(target), &mut scratch).unwrap();

            prop_assert_eq!(&texels[..], &mip.to_rgba()[rows[0]..rows[1]]);
            prop_assert!(scratch.heap_bytes() <= Scratch::required_memory(&texture, strip.level, Format::Rgba8));
            let heap_bytes = [0, 1].map(|coarser| Decoder::required_memory(&texture, MipLevel(strip.level.0 + coarser)));
            prop_assert!(decoder.heap_bytes() <= heap_bytes[0] + heap_bytes[1]);
        }
    }

    #[test]
    fn one_decoder_decodes_any_order_of_mips_and_files(
        cases in proptest::collection::vec((any_image(), any_settings(), any::<[u8; 4]>()), 3),
    ) {
        let files: Vec<_> = cases.iter().map(|(image, settings, _)| encode(image, settings)).collect();
        let mut decoder = Decoder::new(&files[2]).unwrap();
        for (file, (.., choices)) in files.iter().zip(&cases) {
            decoder.reset(Texture::parse(file, &Limits::default()).unwrap());
            let expected = decode_each_mip(file);
            for level in choices.map(|choice| MipLevel(choice % expected.len() as u8)) {
                prop_assert!(decoder.decode_image(file, level).unwrap() == expected[level.index()]);
            }
        }
    }
}
