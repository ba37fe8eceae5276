//! The heightmaps of `fixtures/v1`: intact, truncated, corrupted and oversized.

use mipwave_container::{Error as ContainerError, FileKind, Header};
use mipwave_heightmap::{Error, Extent, FileInfo, Heightmap, Limits, MipLevel, Rect};
use mipwave_test_support::{frozen, reference_heightmap as reference, simd_levels};

fn read_fixtures() -> Vec<frozen::Frozen> {
    frozen::files("heightmaps")
}

fn load(file: &[u8]) -> Result<Heightmap, Error> {
    Heightmap::from_bytes(file, &Limits::default())
}

/// Reads only as much of the file as one mip needs.
fn decode_mip(file: &[u8], level: MipLevel) -> Result<Vec<u8>, Error> {
    Ok(to_le_bytes(FileInfo::parse(file, &Limits::default())?.decode(file, level)?))
}

fn to_le_bytes(heights: impl IntoIterator<Item = f32>) -> Vec<u8> {
    heights.into_iter().flat_map(f32::to_le_bytes).collect()
}

fn levels(map: &Heightmap) -> impl Iterator<Item = MipLevel> + use<> {
    (0..map.layout().level_count()).map(MipLevel)
}

fn decode_all(map: &Heightmap) -> Vec<u8> {
    to_le_bytes(levels(map).flat_map(|level| map.decode(level).unwrap()))
}

fn sample_all(map: &Heightmap) -> Vec<u8> {
    to_le_bytes(levels(map).flat_map(|level| {
        let Extent { width, height } = map.layout().level_extent(level).unwrap();
        (0..width * height)
            .map(move |index| map.sample_mip(level, index % width, index / width).unwrap())
    }))
}

/// Flips one of the bits of `bytes`, selected by `seed`.
fn flip_bit(bytes: &mut [u8], seed: u64) {
    let bit = (seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize % (8 * bytes.len());
    bytes[bit / 8] ^= 1 << (bit % 8);
}

/// The metadata, and then the one chunk of each level.
fn split_file(file: &[u8]) -> Vec<Vec<u8>> {
    let header = Header::parse(file, &Limits::default()).unwrap();
    let chunk = |index| header.chunks(MipLevel(index)).unwrap()[0].read(file).unwrap().to_vec();
    [header.metadata().to_vec()].into_iter().chain((0..header.level_count()).map(chunk)).collect()
}

/// A file with valid checksums.
fn assemble_file(extent: Extent, parts: &[Vec<u8>]) -> Vec<u8> {
    let levels: Vec<_> = parts[1..].iter().map(|chunk| vec![chunk]).collect();
    mipwave_container::write(FileKind::Heightmap, extent, &parts[0], &levels).unwrap()
}

#[test]
fn every_decoder_gives_the_frozen_heights() {
    for file in read_fixtures() {
        let mut map = load(&file.bytes).unwrap();
        assert!(map.to_bytes() == file.bytes, "{}", file.name);
        file.assert_decodes_to(
            &to_le_bytes(reference::decode(&file.bytes).concat()),
            "the reference decoder",
        );
        for (name, simd) in simd_levels::supported() {
            map.set_simd(simd);
            file.assert_decodes_to(&decode_all(&map), name);
            file.assert_decodes_to(&sample_all(&map), &format!("single samples on {name}"));
        }
    }
}

#[test]
fn every_prefix_decodes_its_mips_and_requests_more_bytes() {
    let is_truncation_error =
        |error: Error| matches!(error, Error::Container(ContainerError::NeedMoreBytes { .. }));
    for file in read_fixtures() {
        let map = load(&file.bytes).unwrap();
        let header = Header::parse(&file.bytes, &Limits::default()).unwrap();
        for prefix in (0..file.bytes.len()).map(|len| &file.bytes[..len]) {
            assert!(
                load(prefix).is_err_and(is_truncation_error),
                "{} truncated to {}",
                file.name,
                prefix.len()
            );
            for level in levels(&map) {
                let is_in_prefix = header.prefix_len(level).unwrap() <= prefix.len() as u64;
                match decode_mip(prefix, level) {
                    Ok(heights) => {
                        assert!(is_in_prefix && heights == to_le_bytes(map.decode(level).unwrap()))
                    }
                    Err(error) => assert!(!is_in_prefix && is_truncation_error(error)),
                }
            }
        }
    }
}

#[test]
fn bit_flips_give_an_error_or_the_original_heights() {
    for file in read_fixtures() {
        let map = load(&file.bytes).unwrap();
        for seed in 0..500 {
            let mut corrupted = file.bytes.clone();
            flip_bit(&mut corrupted, seed);
            assert!(load(&corrupted).is_err(), "{} with seed {seed}", file.name);
            for level in levels(&map) {
                if let Ok(heights) = decode_mip(&corrupted, level) {
                    assert!(heights == to_le_bytes(map.decode(level).unwrap()), "{}", file.name);
                }
            }
        }
    }
}

#[test]
fn corruption_with_valid_checksums_is_rejected_or_usable() {
    for file in read_fixtures() {
        let extent = load(&file.bytes).unwrap().extent();
        let original = split_file(&file.bytes);
        let mut usable_count = 0;
        for seed in 0..100 {
            let mut parts = original.clone();
            let part = &mut parts[seed as usize % original.len()];
            (0..=seed % 3).for_each(|index| flip_bit(part, 3 * seed + index));
            let Ok(mut map) = load(&assemble_file(extent, &parts)) else { continue };
            assert!(decode_all(&map) == sample_all(&map), "{} with seed {seed}", file.name);
            map.edit(Rect::new(extent.width / 2, 0, 1, 1), &[1.5]).unwrap();
            load(&map.to_bytes()).unwrap();
            usable_count += 1;
        }
        assert!(usable_count > 0, "no damage to {} reached a decoder", file.name);
    }
}

/// A valid header for 65536x65536 classic samples, and none of their 4096 chunks.
fn build_oversized_header() -> Vec<u8> {
    let mut header = assemble_file(Extent::new(65536, 65536), &[vec![0, 0], vec![0]]);
    header.truncate(21);
    header.extend([0x80, 0x20]);
    header.extend([0x80, 0x80, 0x40, 0, 0, 0, 0].repeat(4096));
    let len = header.len() as u32 + 4;
    header[6..10].copy_from_slice(&len.to_le_bytes());
    header.extend(crc32fast::hash(&header).to_le_bytes());
    header
}

#[test]
fn oversized_header_is_rejected_before_allocation() {
    let assert_rejected = |file: &[u8], expected: Error| {
        let allocations = allocation_counter::measure(|| {
            assert_eq!(load(file).err(), Some(expected.clone()));
            assert_eq!(decode_mip(file, MipLevel::FULL).err(), Some(expected));
        });
        assert!(allocations.bytes_max < 1 << 20, "{allocations:?}");
    };
    assert_rejected(
        &build_oversized_header(),
        ContainerError::NeedMoreBytes { missing: 1 << 32 }.into(),
    );
    for file in read_fixtures() {
        let oversized = assemble_file(Extent::new(65536, 65536), &split_file(&file.bytes));
        let error = FileInfo::parse(&oversized, &Limits::default()).unwrap_err();
        assert!(matches!(
            error,
            Error::ChunkSizeMismatch { .. } | Error::InvalidMetadata { field: "level count", .. }
        ));
        assert_rejected(&oversized, error);
    }
}
