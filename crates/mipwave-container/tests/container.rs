//! The container's promises: round trips, usable prefixes, detected damage and limits.

use mipwave_container::{
    Error, Extent, FileKind, Header, Limits, MipLevel, Reader, Tag, TagId, put_varint, write,
    write_with_tags,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn sample() -> Vec<u8> {
    let levels = [vec![vec![7; 200], vec![9; 3]], vec![vec![]], vec![vec![1, 2]]];
    write(FileKind::Texture, Extent::new(5, 4), b"meta", &levels).unwrap()
}

fn read_all(file: &[u8]) -> Result<Vec<Vec<Vec<u8>>>, Error> {
    let header = Header::parse(file, &Limits::default())?;
    (0..header.level_count())
        .map(|level| {
            let chunks = header.chunks(MipLevel(level))?;
            chunks.iter().map(|chunk| Ok(chunk.read(file)?.to_vec())).collect()
        })
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]

    #[test]
    fn chunks_come_back(levels in vec(vec(vec(any::<u8>(), 0..300), 1..4), 1..6)) {
        let file = write(FileKind::Heightmap, Extent::new(40, 9), &[], &levels).unwrap();
        prop_assert_eq!(read_all(&file).unwrap(), levels);
    }
}

#[test]
fn every_prefix_asks_for_bytes_that_the_file_has() {
    let file = sample();
    for len in 0..file.len() {
        let Err(Error::NeedMoreBytes { missing }) = read_all(&file[..len]) else {
            panic!("a prefix of {len} bytes did not ask for more");
        };
        assert!((1..=file.len() - len).contains(&(missing as usize)));
    }
}

#[test]
fn every_flipped_bit_is_an_error() {
    for bit in 0..sample().len() * 8 {
        let mut file = sample();
        file[bit / 8] ^= 1 << (bit % 8);
        assert!(read_all(&file).is_err(), "bit {bit}");
    }
}

#[test]
fn refusals_name_their_cause() {
    let (mut file, limits) = (sample(), Limits::default());
    let message = |result: Result<Header, Error>| result.unwrap_err().to_string();
    assert_eq!(message(Header::parse(b"\x89PNG", &limits)), "not a mipwave file");
    assert_eq!(
        message(Header::parse_as(FileKind::Heightmap, &file, &limits)),
        "this is a texture file, not a heightmap file"
    );
    assert_eq!(
        message(Header::parse(&file, &Limits { max_texture_dimension: 4, ..limits })),
        "5x4 is too large; the limit for a texture is 4 a side"
    );
    file[4] = 3;
    assert_eq!(
        Header::parse(&file, &limits),
        Err(Error::NewerVersion { kind: FileKind::Texture, found: 3 })
    );
}

#[test]
fn impossible_fields_are_refused_from_the_first_18_bytes() {
    for (at, value, words) in [
        (3, b'X', "not a mipwave file"),
        (4, 0, "format version 0"),
        (4, 3, "format version 3, but this mipwave reads up to 2"),
        (5, 0, "no levels"),
        (5, 18, "over 17"),
        (6, 21, "impossible length"),
        (9, 1, "impossible length"),
        (10, 0, "0x4 is empty"),
        (17, 255, "too large"),
    ] {
        let mut file = sample();
        file[at] = value;
        let message = Header::parse(&file[..18], &Limits::default()).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_number_has_one_varint() {
    for value in [0, 127, 128, 16384, u32::MAX] {
        let mut bytes = Vec::new();
        put_varint(&mut bytes, value);
        assert_eq!(Reader::new(&bytes).read_varint(), Some(value));
        *bytes.last_mut().unwrap() |= 0x80;
        bytes.push(0);
        assert_eq!(Reader::new(&bytes).read_varint(), None);
    }
    assert_eq!(Reader::new(&[255, 255, 255, 255, 16]).read_varint(), None);
}

#[test]
fn chains_follow_the_gpu() {
    for (width, height, count) in [(2048, 4096, 13), (1, 256, 9), (256, 1, 9), (1000, 3, 10)] {
        let extent = Extent::new(width, height);
        assert_eq!(extent.mip_count(), count);
        assert_eq!(extent.mip(MipLevel(count - 1)), Extent::new(1, 1));
    }
    assert_eq!(Extent::new(1000, 3).mip(MipLevel(4)), Extent::new(62, 1));
}

fn write_tagged(ids: &[u32]) -> Result<Vec<u8>, Error> {
    let tags: Vec<Tag> =
        ids.iter().map(|&id| Tag { id: TagId(id), value: vec![id as u8] }).collect();
    write_with_tags(FileKind::Texture, Extent::new(1, 1), b"settings", &tags, &[vec![b"chunk"]])
}

#[test]
fn only_files_with_tags_are_version_2() {
    for (ids, expected_version) in [(&[][..], 1), (&[8, 1], 2)] {
        let file = write_tagged(ids).unwrap();
        let header = Header::parse(&file, &Limits::default()).unwrap();
        assert_eq!((header.version(), header.tags().len()), (expected_version, ids.len()));
        assert!(ids.iter().all(|&id| header.tag(TagId(id)) == Some(&[id as u8])));
        assert_eq!(header.chunks(MipLevel::FULL).unwrap()[0].read(&file), Ok(&b"chunk"[..]));
    }
}

#[test]
fn unknown_required_and_duplicate_tags_are_refused() {
    let file = write_tagged(&[99]).unwrap();
    assert_eq!(Header::parse(&file, &Limits::default()), Err(Error::UnsupportedTag { id: 99 }));
    assert_eq!(write_tagged(&[8, 8]), Err(Error::LimitExceeded("two tags with the same ID")));
}

#[test]
fn read_from_consumes_exactly_the_header() {
    let file = sample();
    let mut prefix = Vec::new();
    let header = Header::read_from(&file[..], &mut prefix, &Limits::default()).unwrap();
    assert_eq!(prefix, file[..header.header_len()]);
    assert!(Header::read_from(&file[..20], &mut Vec::new(), &Limits::default()).is_err());
}
