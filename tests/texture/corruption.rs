//! A corrupt file gives an error or, with repaired checksums, what the format specifies.

use mipwave::container::{self, Header, Tag, TagId};
use mipwave::texture::{
    Decoder, Description, Error, ExecutionOptions, Kind, MetadataError, Settings,
};
use mipwave::{Extent, FileKind, Limits, MipLevel};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::conformance::{assert_conforms, decode_rgba};
use crate::content::generate_panel;
use crate::frozen::{self, Frozen};
use crate::images::{
    any_image, any_settings, create_config, create_settings, encode, generate_image, sample_noise,
};

/// The metadata, and each level's chunks.
fn split_file(file: &[u8]) -> (Extent, Vec<u8>, Vec<Vec<Vec<u8>>>) {
    let header = Header::parse(file, &Limits::default()).unwrap();
    let chunks = |level| {
        header
            .chunks(MipLevel(level))
            .unwrap()
            .iter()
            .map(|chunk| chunk.read(file).unwrap().to_vec())
            .collect()
    };
    (header.extent(), header.metadata().to_vec(), (0..header.level_count()).map(chunks).collect())
}

fn write_version_2(extent: Extent, metadata: &[u8], levels: &[Vec<Vec<u8>>]) -> Vec<u8> {
    let tags = [Tag { id: TagId::LEVEL_FLAGS, value: Vec::new() }];
    container::write_with_tags(FileKind::Texture, extent, metadata, &tags, levels).unwrap()
}

#[test]
fn truncation_reports_missing_bytes_and_bit_flips_are_detected() {
    for Frozen { name, bytes: mut file, .. } in frozen::files("textures") {
        for len in 0..file.len() {
            let missing =
                mipwave::texture::decode(&file[..len], MipLevel::FULL).unwrap_err().missing_bytes();
            assert!(
                missing.is_some_and(|missing| (1..=file.len() - len).contains(&(missing as usize)))
            );
        }
        for iteration in 0..300 {
            let byte_count = if iteration < 100 { file.len().min(200) } else { file.len() };
            let bit = sample_noise(iteration, 0, 0) as usize % (8 * byte_count);
            file[bit / 8] ^= 1 << (bit % 8);
            assert!(
                decode_rgba(&file, ExecutionOptions::single_threaded()).is_err(),
                "{name}, bit {bit}"
            );
            file[bit / 8] ^= 1 << (bit % 8);
        }
    }
}

proptest! {
    #![proptest_config(create_config(48))]

    #[test]
    fn corruption_with_valid_checksums_is_rejected_or_decodes_as_specified(
        image in any_image().prop_filter("small", |image| image.extent().area() < 5000),
        settings in any_settings(),
        edits in proptest::collection::vec((any::<Index>(), any::<Index>(), any::<u8>()), 24),
    ) {
        let (extent, metadata, levels) = split_file(&encode(&image, &settings));
        for (iteration, (level, offset, byte)) in edits.into_iter().enumerate() {
            let mut metadata = metadata.clone();
            let mut levels = levels.clone();
            let bytes = if iteration % 3 == 0 { &mut metadata } else { &mut level.get_mut(&mut levels)[0] };
            match iteration % 8 {
                _ if bytes.is_empty() => bytes.push(byte),
                1 => bytes.truncate(offset.index(bytes.len())),
                2 => *offset.get_mut(bytes) ^= 1 << (byte % 8),
                _ => *offset.get_mut(bytes) = byte,
            }
            let file = write_version_2(extent, &metadata, &levels);
            if decode_rgba(&file, ExecutionOptions::single_threaded()).is_ok() {
                assert_conforms(&file);
            }
        }
    }
}

#[test]
fn corrupt_modes_and_fills_are_rejected_or_decode_as_specified() {
    let settings = create_settings(Description { kind: Kind::Normal, ..Description::default() });
    let (extent, metadata, levels) = split_file(&encode(&generate_panel(64), &settings));
    let version_1 = container::write(FileKind::Texture, extent, &metadata, &levels).unwrap();
    let message = Decoder::new(&version_1).unwrap_err().to_string();
    assert!(message.ends_with("level flags 6 of mip 0 is outside 0..=1"), "{message}");

    // The two lists end the chunk.
    let chunk_len = levels[0][0].len();
    let mut rejected_count = 0;
    for offset in chunk_len - 64..chunk_len {
        let mut levels = levels.clone();
        levels[0][0][offset] ^= 1 << (offset % 8);
        let file = write_version_2(extent, &metadata, &levels);
        match decode_rgba(&file, ExecutionOptions::single_threaded()) {
            Ok(_) => assert_conforms(&file),
            Err(_) => rejected_count += 1,
        }
    }
    assert!((1..64).contains(&rejected_count), "{rejected_count} of 64 were rejected");
}

#[test]
fn trailing_bytes_are_rejected() {
    let image = generate_image(8, 8, |x, y| [sample_noise(x, y, 0) as u8]);
    let (extent, mut metadata, mut levels) = split_file(&encode(&image, &Settings::default()));
    levels[0][0].push(0);
    let file = container::write(FileKind::Texture, extent, &metadata, &levels).unwrap();
    let error = decode_rgba(&file, ExecutionOptions::single_threaded()).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the file is damaged: strip 0 of mip 0: 1 bytes of the section's escape list are unused"
    );

    metadata.push(0);
    let file = container::write(FileKind::Texture, extent, &metadata, &levels).unwrap();
    let cause = MetadataError::TrailingBytes { len: 1 };
    assert_eq!(Decoder::new(&file).unwrap_err(), Error::InvalidMetadata { cause });
}

#[test]
fn metadata_errors_name_the_field_and_its_value() {
    let image = generate_image(2, 2, |x, _| [x as u8]);
    let (extent, metadata, levels) = split_file(&encode(&image, &Settings::default()));
    for (offset, byte, expected) in [
        (0, 5, "channel count 5 is outside 1..=4"),
        (1, 2, "the coded planes GrayAlpha are not a subset of the channels Gray"),
        (2, 3, "kind 3 is outside 0..=2"),
        (3, 8, "flags 8 is outside 0..=7"),
        (9, 0, "quantizer step 0 of mip 0 is outside 1..=2047"),
    ] {
        let mut metadata = metadata.clone();
        metadata[offset] = byte;
        let file = container::write(FileKind::Texture, extent, &metadata, &levels).unwrap();
        let message = Decoder::new(&file).unwrap_err().to_string();
        assert_eq!(message, format!("the file is damaged: invalid metadata: {expected}"));
    }
}

#[test]
fn a_header_that_does_not_match_its_levels_is_rejected() {
    let (_, metadata, levels) =
        split_file(&encode(&generate_image(64, 64, |x, _| [x as u8]), &Settings::default()));
    for extent in [Extent::new(32768, 32768), Extent::new(16, 16)] {
        let file = container::write(FileKind::Texture, extent, &metadata, &levels).unwrap();
        let cause = MetadataError::WrongLevelCount { extent, found: 7 };
        assert_eq!(Decoder::new(&file).unwrap_err(), Error::InvalidMetadata { cause });
    }
}
