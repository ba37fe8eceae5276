//! Every transform inverts, and matches its documentation.

use fearless_simd::{Level, dispatch, i16x8, i16x16, i16x32, prelude::*};
use mipwave_haar::rows::{Coefficients, ParentRows, Predictor, Quads, SampleVector};
use mipwave_haar::{Decomposition, level_weight};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The details of 32 quads, which every instruction set and width of vector must agree on.
fn predict(predictor: Predictor, rows: [&[i16]; 3]) -> [[i16; 32]; 3] {
    let mut results = [Level::new(), Level::fallback()].into_iter().flat_map(|level| {
        dispatch!(level, simd => [
            predict_with::<_, i16x8<_>>(simd, predictor, rows),
            predict_with::<_, i16x16<_>>(simd, predictor, rows),
            predict_with::<_, i16x32<_>>(simd, predictor, rows),
        ])
    });
    let first = results.next().unwrap();
    results.for_each(|other| assert_eq!(other, first));
    first
}

fn predict_with<S: Simd, V: SampleVector<S>>(
    simd: S,
    predictor: Predictor,
    rows: [&[i16]; 3],
) -> [[i16; 32]; 3] {
    let mut details = [[0; 32]; 3];
    predictor.predict_row(
        simd,
        ParentRows(rows),
        32 / V::LEN,
        |group, predicted: Coefficients<V>| {
            for (band, vector) in details.iter_mut().zip(predicted.details) {
                vector.store_slice(&mut band[group * V::LEN..][..V::LEN]);
            }
        },
    );
    details
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]

    #[test]
    fn images_of_any_size_invert(width in 1..12usize, height in 1..12usize, bytes in vec(any::<u8>(), 144)) {
        let source: Vec<f32> = bytes[..width * height].iter().map(|&byte| byte.into()).collect();
        for decomposition in [Decomposition::Standard, Decomposition::Nonstandard] {
            let mut image = source.clone();
            decomposition.forward(&mut image, width);
            decomposition.inverse(&mut image, width);
            prop_assert_eq!(&image, &source);
        }
    }

    #[test]
    fn quads_invert_exactly([top, bottom] in any::<[[[i16; 16]; 2]; 2]>()) {
        for level in [Level::new(), Level::fallback()] {
            let [mut new_top, mut new_bottom] = [[[0; 16]; 2]; 2];
            dispatch!(level, simd => {
                Quads::<i16x16<_>>::load(simd, [&top, &bottom]).forward().inverse().store([&mut new_top, &mut new_bottom]);
            });
            prop_assert_eq!((new_top, new_bottom), (top, bottom));
        }
    }

    #[test]
    fn predictions_are_rounded_slopes(rows in any::<[[i16; 34]; 3]>(), [gain, scale, slack] in any::<[u8; 3]>()) {
        let rows = rows.each_ref().map(|row| &row[..]);
        let slope = |x: usize| ((i32::from(rows[1][x].wrapping_sub(rows[1][x + 2])) * i32::from(gain) + 128) >> 8) as i16;
        prop_assert_eq!(predict(Predictor::Linear { gain, cross: scale }, rows)[0], std::array::from_fn(slope));
        prop_assert_eq!(predict(Predictor::Limited { gain, scale, slack }, rows)[2], [0; 32]);
    }
}

#[test]
fn the_decompositions_differ_in_their_finest_details() {
    let transformed = |decomposition: Decomposition| {
        let mut image = [0.0; 16];
        image[0] = 16.0;
        decomposition.forward(&mut image, 4);
        image
    };
    let standard = [1., 1., 2., 0., 1., 1., 2., 0., 2., 2., 4., 0., 0., 0., 0., 0.];
    let nonstandard = [1., 1., 4., 0., 1., 1., 0., 0., 4., 0., 4., 0., 0., 0., 0., 0.];
    assert_eq!(transformed(Decomposition::Standard), standard);
    assert_eq!(transformed(Decomposition::Nonstandard), nonstandard);
}

#[test]
fn a_weighted_coefficient_equals_the_rms_error_of_zeroing_it() {
    let mut image = [0.0; 64];
    image[5] = 12.0; // among the finest details of 8x8, at depth 2
    Decomposition::Nonstandard.inverse(&mut image, 8);
    let mean_square = image.iter().map(|value| value * value).sum::<f32>() / 64.0;
    assert_eq!(mean_square.sqrt(), 12.0 * level_weight(2, 2));
}

#[test]
fn a_ramp_is_predicted_and_an_edge_does_not_ring() {
    let predictor = Predictor::Limited { gain: 64, scale: 128, slack: 0 };
    let horizontal = |row: [i16; 34]| predict(predictor, [&row; 3])[0];
    assert_eq!(horizontal(std::array::from_fn(|x| x as i16 * 20)), [-10; 32]);
    assert_eq!(horizontal(std::array::from_fn(|x| if x < 9 { 0 } else { 900 })), [0; 32]);
}
