//! Synthetic files with valid checksums. The workspace's tests truncate and corrupt the frozen ones.

use std::assert_matches;

use mipwave_container::{Error as ContainerError, FileKind, Header, Tag};
use mipwave_heightmap::{
    Error, Format, Heightmap, Limits, MipFilter, MipLevel, Options, Rect, SeaLevel,
};
use proptest::prelude::*;

use crate::determinism::assert_matches_reference;
use crate::reference::BlockDecoder;
use crate::terrain::{self, TestMap, any_filter, any_format, noise, options_with_filter};

fn load(file: &[u8]) -> Result<Heightmap, Error> {
    Heightmap::from_bytes(file, &Limits::default())
}

fn parse_header(file: &[u8]) -> Header {
    Header::parse(file, &Limits::default()).unwrap()
}

struct FileParts {
    metadata: Vec<u8>,
    tags: Vec<Tag>,
    /// The one chunk of each level.
    levels: Vec<Vec<Vec<u8>>>,
}

/// Applies `modify` to the parts of `file`, and writes them with new checksums.
fn rewrite_file(file: &[u8], modify: impl FnOnce(&mut FileParts)) -> Vec<u8> {
    let header = parse_header(file);
    let read_level =
        |level| vec![header.chunks(MipLevel(level)).unwrap()[0].read(file).unwrap().to_vec()];
    let mut parts = FileParts {
        metadata: header.metadata().to_vec(),
        tags: header.tags().to_vec(),
        levels: (0..header.level_count()).map(read_level).collect(),
    };
    modify(&mut parts);
    let FileParts { metadata, tags, levels } = parts;
    mipwave_container::write_with_tags(
        FileKind::Heightmap,
        header.extent(),
        &metadata,
        &tags,
        &levels,
    )
    .unwrap()
}

/// Random blocks, biased toward the bit patterns that each validity rule tests.
fn generate_blocks(seed: u32) -> impl Iterator<Item = [u8; 16]> {
    (0..).map(move |block_index| {
        let random_byte = |index: usize| (noise(block_index, index as u32, seed) * 256.0) as u8;
        let mut bits = u128::from_le_bytes(std::array::from_fn(random_byte));
        let xor_mask =
            |salt: u128| (0..3).map(|word| (0x55 ^ salt) << (23 + 32 * word)).sum::<u128>();
        let [is_extended, is_constant, has_zero_padding, is_non_finite, has_zero_mantissa] =
            [16, 17, 18, 19, 20].map(|index| u128::from(random_byte(index) < 100));
        bits &= !(is_extended * (7 << 125));
        bits |= is_constant * (63 << 115);
        bits &= !(has_zero_padding * ((1 << 83) - (1 << (random_byte(21) % 32))));
        bits |= is_non_finite * (255 << 106);
        bits &= !(has_zero_mantissa * (((1 << 22) - 1) << 83));
        (bits ^ xor_mask(bits >> 121 & 3)).to_le_bytes()
    })
}

#[test]
fn blocks_are_validated_as_specified() {
    for format in Format::ALL {
        for sea_level in [SeaLevel::Off, SeaLevel::At(200.0)] {
            let options = Options { sea_level, ..options_with_filter(format, MipFilter::None) };
            let file = TestMap::hills(4, 4).encode(options).to_bytes();
            let reference = BlockDecoder::new(&parse_header(&file));
            for block in generate_blocks(1).take(10_000) {
                let file = rewrite_file(&file, |parts| parts.levels[0][0] = block.into());
                let error = Error::CorruptBlock { format, level: MipLevel::FULL, index: 0 };
                assert_eq!(
                    load(&file).err(),
                    (!reference.is_valid(block)).then_some(error),
                    "{block:x?}"
                );
            }
        }
    }
}

#[test]
fn size_limit_is_enforced() {
    let file = TestMap::hills(9, 2).encode(Format::Dense8).to_bytes();
    let limits = Limits { max_heightmap_dimension: 8, ..Limits::default() };
    let error = Heightmap::from_bytes(&file, &limits).unwrap_err();
    assert_matches!(error, Error::Container(ContainerError::TooLarge { .. }));
}

#[test]
fn metadata_errors_name_the_field_and_value() {
    let options = Options { sea_level: SeaLevel::At(200.0), ..Options::default() };
    let file = TestMap::hills(12, 12).encode(options).to_bytes();
    let assert_invalid = |field, value, modify: &dyn Fn(&mut FileParts)| {
        assert_eq!(
            load(&rewrite_file(&file, modify)).err(),
            Some(Error::InvalidMetadata { field, value })
        );
    };
    assert_invalid("format", 5, &|parts| parts.metadata[0] = 5);
    assert_invalid("mip filter", 5, &|parts| parts.metadata[1] = 5);
    assert_invalid("shift", 21, &|parts| parts.metadata[2] = 21);
    assert_invalid("exponent", 255, &|parts| parts.metadata[3] = 255);
    assert_invalid("length", 9, &|parts| parts.metadata.push(0));
    assert_invalid("level count", 2, &|parts| parts.levels.truncate(2));
    assert_invalid("format for a sea level", 0, &|parts| parts.metadata = vec![0, 1]);
    assert_invalid("sea level tag length", 4, &|parts| parts.tags[0].value.truncate(4));
    assert_invalid("sea band", 0, &|parts| parts.tags[0].value[4] = 0);
    for level in [f32::NAN, f32::INFINITY, 1e36, 1e-40, -0.0] {
        assert_invalid("sea level bit pattern", level.to_bits().into(), &|parts| {
            parts.tags[0].value[..4].copy_from_slice(&level.to_le_bytes());
        });
    }
}

proptest! {
    #![proptest_config(terrain::proptest_config(100))]

    #[test]
    fn valid_blocks_decode_as_specified_and_can_be_edited(
        format in any_format(),
        filter in any_filter(),
        sea_level in prop::sample::select(&[SeaLevel::Off, SeaLevel::At(201.3)][..]),
        band in 1..=255u8,
        seed: u32,
    ) {
        let file = TestMap::hills(40, 24).encode(Options { sea_level, ..options_with_filter(format, filter) }).to_bytes();
        let reference = BlockDecoder::new(&parse_header(&file));
        let file = rewrite_file(&file, |parts| {
            parts.tags.iter_mut().for_each(|tag| tag.value[4] = band);
            let blocks = parts.levels.iter_mut().flatten().flat_map(|chunk| chunk.as_chunks_mut().0);
            let replacements = generate_blocks(seed).filter(|&block| reference.is_valid(block));
            blocks.zip(replacements).for_each(|(block, replacement)| *block = replacement);
        });
        assert_matches_reference(&file);
        let mut map = load(&file).unwrap();
        prop_assert!(map.edit(Rect::new(3, 3, 30, 2), &[1.5; 60]).is_ok());
        prop_assert!(load(&map.to_bytes()).is_ok());
        map.normal_at(3.5, 9.5, 1.0);
    }

    #[test]
    fn any_metadata_is_rejected_or_usable(format in any_format(), index in 0..8usize, byte: u8) {
        let file = rewrite_file(&TestMap::hills(12, 12).encode(format).to_bytes(), |parts| {
            parts.metadata.resize(parts.metadata.len().max(index + 1), 0);
            parts.metadata[index] = byte;
        });
        if let Ok(mut map) = load(&file) {
            assert_matches_reference(&file);
            prop_assert!(map.edit(Rect::new(1, 1, 2, 1), &[0.0, 1e-3]).is_ok());
        }
    }
}
