//! Every instruction set and thread count gives the bytes and texels that the format specifies.

use mipwave::MipLevel;
use mipwave::texture::{Decoder, Encoder, ExecutionOptions, Format, Goal, Settings};
use proptest::prelude::*;

use crate::images::{
    Rgba, any_image, any_settings, create_config, create_settings, encode, generate_image,
    list_fixtures, load_fixture, sample_noise,
};
use crate::{reference, simd_levels};

pub fn list_execution_options() -> impl Iterator<Item = ExecutionOptions> {
    simd_levels::supported()
        .map(|(_, simd)| ExecutionOptions { simd, threads: false })
        .chain([ExecutionOptions::multi_threaded()])
}

/// Every mip, from mip 0.
pub fn decode_rgba(
    file: &[u8],
    execution: ExecutionOptions,
) -> Result<Vec<Vec<Rgba>>, mipwave::texture::Error> {
    let mut decoder = Decoder::new(file)?.with_execution(execution);
    let mips = decoder.decode_mip_chain(file, MipLevel::FULL, Format::Rgba8)?;
    Ok(mips.iter().map(|mip| mip.as_chunks().0.to_vec()).collect())
}

pub fn assert_conforms(file: &[u8]) {
    let expected = reference::decode(file);
    for execution in list_execution_options() {
        assert!(
            decode_rgba(file, execution).unwrap() == expected,
            "{execution:?} differs from the reference"
        );
    }
    let direct = mipwave::texture::decode(file, MipLevel::FULL).unwrap();
    assert!(*direct.to_rgba() == expected[0]);
}

proptest! {
    #![proptest_config(create_config(96))]

    #[test]
    fn every_instruction_set_matches_the_reference(image in any_image(), settings in any_settings()) {
        let file = encode(&image, &settings);
        for execution in list_execution_options() {
            prop_assert!(Encoder::new(settings).with_execution(execution).encode(&image).unwrap().bytes == file, "{execution:?}");
        }
        assert_conforms(&file);
    }
}

#[test]
fn the_fixtures_match_the_reference() {
    for (name, description) in list_fixtures() {
        assert_conforms(&encode(&load_fixture(name), &create_settings(description)));
    }
}

#[test]
fn custom_codes_and_the_longest_gaps_match_the_reference() {
    let lossless = Settings { goal: Goal::Lossless, ..Settings::default() };
    let two_values = generate_image(256, 96, |x, y| [sample_noise(x, y, 0) as u8 % 2 * 90]);
    let file = encode(&two_values, &lossless);
    // Only codes fitted to its few distinct coefficients can make it this small.
    assert!(file.len() < two_values.texels().len() * 6 / 10, "{} bytes", file.len());
    assert_conforms(&file);

    let sparse = generate_image(2048, 16, |x, y| [0, u8::from((x, y) == (2040, 7)) * 255, 9]);
    assert_conforms(&encode(&sparse, &lossless));
}

#[test]
fn the_thread_count_does_not_change_the_file() {
    let image = load_fixture("bricks_albedo");
    let settings = Settings::default();
    let expected = Encoder::new(settings)
        .with_execution(ExecutionOptions::single_threaded())
        .encode(&image)
        .unwrap()
        .bytes;
    for threads in [2, 8] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert!(pool.install(|| encode(&image, &settings)) == expected);
    }
}
