//! Every encoding path writes the same bytes, and every decoding path gives the same heights.

use mipwave_heightmap::{Effort, FileInfo, Format, Heightmap, Limits, MipLevel, Options, Rect};
use proptest::prelude::*;

use crate::terrain::{
    self, TestMap, any_filter, any_format, any_map, options_with_filter, points, to_bit_patterns,
};
use crate::{reference, simd_levels};

/// Checks each decoding path of `file`, on each instruction set, against the reference decoder.
pub fn assert_matches_reference(file: &[u8]) {
    let mut map = Heightmap::from_bytes(file, &Limits::default()).unwrap();
    let info = FileInfo::parse(file, &Limits::default()).unwrap();
    for (expected, level) in reference::decode(file).iter().zip((0..).map(MipLevel)) {
        let prefix = &file[..info.header().prefix_len(level).unwrap() as usize];
        assert_eq!(
            to_bit_patterns(&info.decode(prefix, level).unwrap()),
            to_bit_patterns(expected)
        );
        for (name, simd) in simd_levels::supported() {
            map.set_simd(simd);
            assert_eq!(
                to_bit_patterns(&map.decode(level).unwrap()),
                to_bit_patterns(expected),
                "{level} on {name}"
            );
            let positions = points(map.layout().level_extent(level).unwrap().into());
            let samples: Vec<_> =
                positions.map(|(x, y)| map.sample_mip(level, x, y).unwrap()).collect();
            assert_eq!(
                to_bit_patterns(&samples),
                to_bit_patterns(expected),
                "samples of {level} on {name}"
            );
        }
    }
}

proptest! {
    #![proptest_config(terrain::proptest_config(120))]

    #[test]
    fn decoders_match_the_reference(map in any_map(), format in any_format(), filter in any_filter()) {
        assert_matches_reference(&map.fill_holes_for(format).encode(options_with_filter(format, filter)).to_bytes());
    }

    #[test]
    fn instruction_sets_write_the_same_bytes(
        map in any_map(),
        format in any_format(),
        filter in any_filter(),
        effort in prop::sample::select(&[Effort::Fast, Effort::Normal, Effort::Best][..]),
    ) {
        let map = map.fill_holes_for(format);
        let options = Options { effort, ..options_with_filter(format, filter) };
        let expected = map.encode(options).to_bytes();
        for (name, simd) in simd_levels::supported() {
            prop_assert!(map.encode(Options { simd, ..options }).to_bytes() == expected, "{name}");
        }
    }

    #[test]
    fn decode_rect_matches_full_decode(map in any_map(), format in any_format(), corners: [u8; 4]) {
        let map = map.fill_holes_for(format).encode(format);
        let full = TestMap::decode(&map, 0);
        let [x, y, width, height] = corners.map(u32::from);
        let x = x % full.extent.width;
        let y = y % full.extent.height;
        let rect = Rect::new(x, y, width.min(full.extent.width - x), height % (full.extent.height - y + 1));
        let mut actual = vec![0.0; rect.extent().area() as usize];
        map.decode_rect(MipLevel::FULL, rect, &mut actual).unwrap();
        let expected: Vec<_> = points(rect).map(|(x, y)| full.get(x, y)).collect();
        prop_assert_eq!(to_bit_patterns(&actual), to_bit_patterns(&expected));
    }
}

#[test]
fn thread_counts_write_the_same_bytes() {
    let map = TestMap::hills(300, 260);
    let [one, two, eight] = [1, 2, 8].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| map.encode(Format::Dense8).to_bytes())
    });
    assert!(one == two && one == eight);
}

#[test]
fn chunks_hold_65536_blocks() {
    let file = TestMap::from_fn(1028, 1024, |_, _| 0.0).encode(Format::Dense8).to_bytes();
    let info = FileInfo::parse(&file, &Limits::default()).unwrap();
    let chunks = info.header().chunks(MipLevel::FULL).unwrap().iter();
    let counts: Vec<_> = chunks.map(|chunk| chunk.read(&file).unwrap().len() / 16).collect();
    assert_eq!(counts, [65536, 256]);
}

#[test]
fn maximum_sides_and_multiple_chunks_round_trip() {
    for (width, height) in [(65536, 17), (1, 65536)] {
        let map = TestMap::from_fn(width, height, |x, y| ((x + y) / 4) as f32);
        let encoded = map.encode(Options { effort: Effort::Fast, ..Options::default() });
        let loaded = Heightmap::from_bytes(&encoded.to_bytes(), &Limits::default()).unwrap();
        assert_eq!(loaded.layout().level_count(), 17);
        assert!(loaded.texture() == encoded.texture() && map.measure_error(&loaded).max < 0.05);
    }
}

#[test]
fn classic_texture_stores_each_block_in_2x2_texels() {
    let map = TestMap::from_fn(8, 4, |x, y| if x < 4 { (4 * y + x) as f32 } else { -7.5 });
    let map = map.encode(options_with_filter(Format::Classic, mipwave_heightmap::MipFilter::None));
    let words: Vec<_> =
        map.texture().as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    assert_eq!(map.layout().texture_extent().to_string(), "4x2");
    assert_eq!(words[..4], [0.0, 15.0, -7.5, -7.5].map(f32::to_bits));
    assert_eq!(words[4..], [0x7654_3210, 0xfedc_ba98, 0, 0]);
}
