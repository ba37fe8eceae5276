//! Sections round-trip, and invalid ones give errors that name their cause.

use mipwave_coefficients::fearless_simd::{Level, dispatch};
use mipwave_coefficients::{
    Error, ScanOrder, SectionReader, SectionWriter, SymbolBuffers, TablePolicy, decode, encode,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

/// Runs of zeros and of values of any magnitude.
fn any_values() -> impl Strategy<Value = Vec<i16>> {
    let scaled = (vec(any::<i16>(), 0..200), 0..16u32)
        .prop_map(|(values, shift)| values.iter().map(|value| value >> shift).collect());
    let zeros = (0..20_000usize).prop_map(|len| vec![0; len]);
    vec(prop_oneof![3 => scaled, 1 => zeros], 0..8).prop_map(|runs| runs.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]

    #[test]
    fn values_round_trip(mut values in any_values()) {
        values.extend([i16::MIN, i16::MAX]);
        let mut decoded = vec![1; values.len()];
        prop_assert_eq!(decode(&encode(&values), &mut decoded), Ok(()));
        prop_assert_eq!(decoded, values);
    }

    #[test]
    fn blocks_round_trip_in_any_order_and_row_length(
        values in any_values(),
        order in select(&[ScanOrder::ColumnMajor, ScanOrder::ZOrder]),
        row_len in 1..40usize,
    ) {
        let blocks: &[[[i16; 16]; 2]] = values.as_chunks().0.as_chunks().0;
        let mut writer = SectionWriter::new(Level::new());
        for (position, lines) in blocks.iter().enumerate().filter(|(_, lines)| **lines != [[0; 16]; 2]) {
            let block = order.scan(lines);
            let class = writer.rate_model().select_class(&block).class;
            writer.push(position, &block, class, order);
        }
        let section = writer.finish(TablePolicy::MinimumSize);

        let mut decoded = vec![[0; 32]; blocks.len()];
        let mut buffers = SymbolBuffers::default();
        dispatch!(Level::new(), simd => {
            let mut reader = SectionReader::new(simd, &section, blocks.len(), &mut buffers).unwrap();
            for row in decoded.chunks_mut(row_len) {
                reader.read_blocks(row.len(), |position, block| {
                    row[position as usize] = *block.unpack(simd, order)?;
                    Ok(())
                }).unwrap();
            }
            reader.finish().unwrap();
        });
        prop_assert_eq!(decoded.as_flattened(), blocks.as_flattened().as_flattened());
        prop_assert!(buffers.heap_bytes() <= SymbolBuffers::required_memory(blocks.len()));
    }

    #[test]
    fn a_truncated_section_is_rejected(mut values in any_values(), index: Index) {
        values.push(1);
        let section = encode(&values);
        let len = 1 + index.index(section.len() - 1);
        prop_assert!(decode(&section[..len], &mut values).is_err());
    }
}

#[test]
fn errors_name_their_cause() {
    let mut values = [0; 320];
    values[250] = 1;
    values[300] = 3000;
    let section = encode(&values);
    let get_error = |section: &[u8], len| decode(section, &mut vec![0; len]).unwrap_err();

    assert_eq!(get_error(&section, 32), Error::TooManyTokens { token_count: 2, block_count: 1 });
    assert_eq!(get_error(&section, 288), Error::TokensOutOfRange { count: 1 });
    assert_eq!(get_error(&[1, 5], 320), Error::InvalidModes { modes: 5 });
    assert_eq!(
        get_error(&section[..section.len() - 1], 320),
        Error::InvalidField { field: "escape list" }
    );
    assert_eq!(
        get_error(&[&section[..], &[0]].concat(), 320),
        Error::UnusedBytes { field: "escape list", len: 1 }
    );
}

#[test]
fn empty_blocks_are_visited_and_unpack_to_zeros() {
    let mut writer = SectionWriter::with_empty_blocks(Level::new());
    // Without the reservation, this block would get the class of the empty ones.
    let ones = [1; 32];
    writer.push_empty(1);
    writer.push(2, &ones, writer.rate_model().select_class(&ones).class, ScanOrder::ZOrder);
    writer.push_empty(400);
    let section = writer.finish(TablePolicy::MinimumSize);

    let mut buffers = SymbolBuffers::default();
    let mut blocks = Vec::new();
    dispatch!(Level::new(), simd => {
        let mut reader = SectionReader::new(simd, &section, 401, &mut buffers).unwrap();
        reader.read_blocks(401, |position, block| {
            blocks.push((position, block.is_empty(), *block.unpack(simd, ScanOrder::ZOrder)?));
            Ok(())
        }).unwrap();
        reader.finish().unwrap();
    });
    assert_eq!(blocks, [(1, true, [0; 32]), (2, false, ones), (400, true, [0; 32])]);
}
