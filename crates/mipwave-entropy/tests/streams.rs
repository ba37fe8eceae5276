//! Codes and streams round-trip, agree with `huffman-compress`, and reject invalid input.

use huffman_compress::CodeBuilder;
use mipwave_entropy::{
    Code, DecodeTable, EncodeTable, Error, StreamReader, StreamWriter, compress, decompress,
    histogram,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn skewed_run() -> impl Strategy<Value = Vec<u8>> {
    vec((any::<u8>(), 0..8u32).prop_map(|(byte, shift)| byte >> shift), 0..1500)
}

fn encode(runs: &[Vec<u8>], codes: &[Code]) -> (Vec<u8>, Vec<usize>) {
    let mut writer = StreamWriter::for_symbols(runs.concat().len());
    runs.iter().zip(codes).for_each(|(run, code)| writer.write(&EncodeTable::new(code), run));
    let streams = writer.finish();
    (streams.concat(), streams.iter().map(Vec::len).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]

    #[test]
    fn runs_round_trip(runs in vec(skewed_run(), 1..5)) {
        let codes: Vec<Code> = runs.iter().map(|run| Code::fit(&histogram(run))).collect();
        let (bytes, lengths) = encode(&runs, &codes);
        let mut reader = StreamReader::new(&bytes, &lengths).unwrap();
        for (run, code) in runs.iter().zip(&codes) {
            let packed = code.pack();
            prop_assert_eq!(Code::unpack(&packed), Ok((code.clone(), packed.len())));
            let mut decoded = vec![0; run.len()];
            reader.read(&DecodeTable::new(code), &mut decoded);
            prop_assert_eq!(&decoded, run);
        }
        prop_assert_eq!(reader.finish(), Ok(()));
    }

    #[test]
    fn symbols_and_size_match_the_oracle(mut run in skewed_run()) {
        run.extend([0, 1]);
        let counts = histogram(&run);
        let used = (0..=255u8).zip(counts).filter(|&(_, count)| count > 0);
        let (book, tree) = used.collect::<CodeBuilder<u8, u32>>().finish();
        let oracle_bits: Vec<bool> = run.iter().flat_map(|symbol| book.get(symbol).unwrap()).collect();

        let code = Code::fit(&counts);
        let (bytes, lengths) = encode(std::slice::from_ref(&run), std::slice::from_ref(&code));
        let mut decoded = vec![0; run.len()];
        StreamReader::new(&bytes, &lengths).unwrap().read(&DecodeTable::new(&code), &mut decoded);
        prop_assert!(EncodeTable::new(&code).count_bits(&counts).unwrap() <= oracle_bits.len() as u64 * 101 / 100);
        prop_assert_eq!(decoded, tree.decoder(oracle_bits, run.len()).collect::<Vec<u8>>());
    }

    #[test]
    fn reading_past_the_end_is_reported(bytes in vec(any::<u8>(), 0..40)) {
        let mut reader = StreamReader::new(&bytes, &[bytes.len()]).unwrap();
        reader.read(&DecodeTable::new(&Code::fit(&[1; 256])), &mut [0; 99]);
        prop_assert_eq!(reader.finish(), Err(Error::StreamEndMismatch { stream: 0 }));
    }
}

#[test]
fn codewords_are_canonical_and_start_at_the_lowest_bit() {
    let mut lengths = [0; 256];
    lengths[..4].copy_from_slice(&[3, 1, 3, 2]); // 110, 0, 111 and 10
    let (bytes, _) = encode(&[vec![0, 1, 3, 2]], &[Code::from_lengths(lengths).unwrap()]);
    assert_eq!(bytes, [0b1101_0011, 0b1]);
}

#[test]
fn skewed_counts_give_length_limited_codes() {
    let code = Code::fit(&std::array::from_fn(|symbol| if symbol < 31 { 1 << symbol } else { 0 }));
    assert_eq!(code.lengths().iter().max(), Some(&11));
    assert_eq!(code.lengths()[30], 1);
}

#[test]
fn invalid_codes_and_layouts_are_rejected() {
    assert_eq!(Code::from_lengths([9; 256]), Err(Error::IncompleteCode { kraft_sum: 1024 }));
    assert_eq!(Code::from_lengths([7; 256]), Err(Error::IncompleteCode { kraft_sum: 4096 }));
    assert_eq!(
        Code::from_lengths([12; 256]),
        Err(Error::CodewordTooLong { symbol: 0, length: 12 })
    );
    assert_eq!(Code::unpack(&[0x88; 127]), Err(Error::Truncated { field: "a Huffman code" }));

    let get_error = |lengths: &[usize]| StreamReader::new(&[0; 3], lengths).unwrap_err();
    assert_eq!(get_error(&[]), Error::InvalidStreamCount { count: 0 });
    assert_eq!(get_error(&[1; 3]), Error::InvalidStreamCount { count: 3 });
    assert_eq!(get_error(&[2]), Error::StreamLengthMismatch { total: 2, len: 3 });
    assert_eq!(get_error(&[4]), Error::StreamLengthMismatch { total: 4, len: 3 });
    assert_eq!(
        get_error(&[usize::MAX; 8]),
        Error::StreamLengthMismatch { total: usize::MAX, len: 3 }
    );
}

#[test]
fn compress_round_trips_across_frame_boundaries() {
    for len in [0, 1, 127, 128, 65_535, 65_536, 200_000] {
        let data: Vec<u8> = (0..len)
            .map(|index: u32| (index.wrapping_mul(0x9e37_79b9) >> (24 + index % 8)) as u8)
            .collect();
        assert_eq!(decompress(&compress(&data)), Ok(data));
    }
}

#[test]
fn decompress_rejects_truncated_and_extended_input() {
    let mut compressed = compress(&b"abracadabra".repeat(20));
    for len in 0..compressed.len() {
        assert!(matches!(decompress(&compressed[..len]), Err(Error::Truncated { .. })), "{len}");
    }
    compressed.push(0);
    assert_eq!(decompress(&compressed), Err(Error::TrailingBytes { len: 1 }));
}
