//! Any heightmap that loads can be decoded, queried and edited, and all decoding paths agree.

#![no_main]

use mipwave_heightmap::{Error, Extent, FileInfo, Heightmap, Limits, MipLevel, Rect, Side};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    _ = load(data);
    let Some(file) = mipwave_fuzz::repaired(data) else { return };
    let Ok(mut map) = load(&file) else { return };
    assert_eq!(map.to_bytes(), file);
    check_decoding(&map, &file);

    // The last bytes also select the query and the edit.
    let [.., x, y, width, height, a, b] = *data.as_rchunks::<4>().1 else { return };
    let [a, b] = [a, b].map(f32::from_le_bytes);
    map.normal_at(f32::from_le_bytes(x), f32::from_le_bytes(y), a);
    let rect = clamp_rect(map.extent(), [x[0], y[0], width[0], height[0]]);
    let heights: Vec<_> = [a, b, a].into_iter().cycle().take(rect.extent().area() as _).collect();
    let neighbor = map.clone();
    let edited = map.edit(rect, &heights).into_iter().flatten();
    for dirty in edited.chain(map.stitch(Side::Right, &neighbor).into_iter().flatten()) {
        map.texels(dirty).unwrap();
    }
    load(&map.to_bytes()).unwrap();
});

/// Accepts only block storage, which serializes to the same bytes again.
fn load(file: &[u8]) -> Result<Heightmap, Error> {
    FileInfo::parse(file, &Limits::default())?;
    Heightmap::from_bytes(file, &Limits::default())
}

fn check_decoding(map: &Heightmap, file: &[u8]) {
    let info = FileInfo::parse(file, &Limits::default()).unwrap();
    for level in (0..map.layout().level_count()).map(MipLevel) {
        let width = map.layout().level_extent(level).unwrap().width;
        for (index, height) in (0..).zip(info.decode(file, level).unwrap()).step_by(13) {
            let sample = map.sample_mip(level, index % width, index / width).unwrap();
            assert!(sample == height || sample.is_nan() && height.is_nan(), "{index} of {level}");
        }
    }
}

/// A small rectangle within `extent`, which may be empty.
fn clamp_rect(extent: Extent, bytes: [u8; 4]) -> Rect {
    let [x, y, width, height] = bytes.map(u32::from);
    let x = x % extent.width;
    let y = y % extent.height;
    Rect::new(x, y, (width % 12).min(extent.width - x), (height % 12).min(extent.height - y))
}
