//! The decoder's output formats, checked against its RGBA8 output and an independent block decoder.

use std::path::Path;

use mipwave::texture::{
    Alpha, Capabilities, Channels, Compression, Decoder, Description, Extent, Format, Goal, Image,
    Kind, Limits, MipLevel, Quality, Settings, Target, Texture,
};
use mipwave::types::SquaredError;
use mipwave_blocks::Texels;

type Rgba = [u8; 4];

/// Tiny, thin and odd sizes, and one with several strips.
const SIZES: [(u32, u32); 8] =
    [(1, 1), (2, 3), (5, 7), (1, 37), (130, 1), (64, 64), (67, 35), (333, 215)];

const UNTOUCHED: u8 = 0xa5;

/// A fixture, tiled or cropped to a size. Half-way in, so that even a few texels are not all clear.
fn fixture(name: &str, (width, height): (u32, u32)) -> Image<'static> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("fixtures/{name}.png"));
    let source = mipwave_io::read_image(&path, &Limits::default()).unwrap();
    let channels = source.channels();
    let texels: Vec<_> = source.texels().chunks(channels.count()).collect();
    let (source_width, source_height) = (source.extent().width, source.extent().height);
    let at = |x, y| {
        texels[((y + source_height / 2) % source_height * source_width
            + (x + source_width / 2) % source_width) as usize]
    };
    let bytes: Vec<u8> =
        (0..width * height).flat_map(|i| at(i % width, i / width)).copied().collect();
    Image::new(Extent::new(width, height), channels, bytes).unwrap()
}

fn of_kind(kind: Kind) -> Description {
    Description { kind, ..Description::default() }
}

fn encode(image: &Image, description: Description, goal: Goal) -> Vec<u8> {
    let settings = Settings { description, goal, ..Settings::default() };
    mipwave::texture::encode(image, &settings).unwrap().bytes
}

/// Each mip's size and tightly packed bytes, smallest first.
fn decode_chain(file: &[u8], format: Format) -> Vec<(Extent, Vec<u8>)> {
    let mut decoder = Decoder::new(file).unwrap();
    let mut chain = Vec::new();
    while let Some(level) = decoder.next_level() {
        let extent = decoder.texture().extent().mip(level);
        let mut bytes = vec![UNTOUCHED; format.image_bytes(extent)];
        decoder.decode_mip(file, level, Target::new(&mut bytes, format)).unwrap();
        chain.push((extent, bytes));
    }
    chain
}

/// Converts a whole RGBA8 mip of `file` to `format`.
fn convert(file: &[u8], rgba: &[u8], extent: Extent, format: Format) -> Vec<u8> {
    let texture = Texture::parse(file, &Limits::default()).unwrap();
    let has_cutout = texture.description().alpha_is_coverage();
    if !format.is_compressed() {
        return rgba.chunks(4).flat_map(|texel| &texel[..format.block_bytes()]).copied().collect();
    }
    let format = if format == Format::Bc1 && !has_cutout { Format::Bc1Opaque } else { format };
    let width = extent.width as usize;
    let texels = Texels::new(rgba, width, extent.height as usize, 4 * width).unwrap();
    mipwave_blocks::encode_to_vec(format, texels.with_rms_error(texture.assumed_rms_error()))
        .unwrap()
}

/// The texels that a GPU would read.
fn sample(bytes: &[u8], extent: Extent, format: Format) -> Vec<Rgba> {
    mipwave_blocks::decode(format, extent, bytes).unwrap()
}

fn psnr(expected: &[Rgba], actual: &[Rgba], channel_count: usize) -> f64 {
    let pairs =
        expected.iter().zip(actual).flat_map(|(a, b)| (0..channel_count).map(|c| (a[c], b[c])));
    pairs.collect::<SquaredError>().psnr()
}

/// What a shader takes the root of to rebuild Z.
fn z_squared([x, y, ..]: Rgba) -> f32 {
    let [x, y] = [x, y].map(|code| f32::from(code) / 255.0 * 2.0 - 1.0);
    1.0 - x * x - y * y
}

/// Normals that lie almost in the surface, and turn smoothly at the top but wildly at the bottom.
fn grazing_normals(extent: Extent) -> Image<'static> {
    let normal = |i: u32| {
        let (x, y) = (i % extent.width, i / extent.width);
        let angle = (x * (1 + y * y / 16)) as f32 * 0.03 + y as f32 * 0.2;
        let (z, across) = ((x / 8 % 4) as f32 * 0.04).sin_cos();
        [across * angle.cos(), across * angle.sin(), z].map(|v| (v * 127.5 + 127.5).round() as u8)
    };
    let texels: Vec<u8> = (0..extent.area() as u32).flat_map(normal).collect();
    Image::new(extent, Channels::Rgb, texels).unwrap()
}

#[test]
fn every_format_and_mip_is_the_rgba8_output_converted() {
    let alpha_is_data = Description { alpha: Alpha::Data, ..of_kind(Kind::Color) };
    for (name, description, goal) in [
        ("bricks_albedo", of_kind(Kind::Color), Goal::default()),
        ("bricks_normal", of_kind(Kind::Normal), Goal::default()),
        ("bricks_roughness", of_kind(Kind::Data), Goal::default()),
        ("foliage_cutout", of_kind(Kind::Color), Goal::default()),
        ("foliage_cutout", alpha_is_data, Goal::default()),
        ("ui_panel", of_kind(Kind::Color), Goal::Lossless),
    ] {
        for size in SIZES {
            let file = encode(&fixture(name, size), description, goal);
            let reference = decode_chain(&file, Format::Rgba8);
            for format in Format::texture_formats() {
                for ((extent, actual), (_, rgba)) in
                    decode_chain(&file, format).iter().zip(&reference)
                {
                    let expected = convert(&file, rgba, *extent, format);
                    assert!(*actual == expected, "{name} {size:?} as {format:?} at {extent}");
                }
            }
        }
    }
}

#[test]
fn an_independent_decoder_sees_the_source_in_the_blocks() {
    for (name, kind, format, channels, min_psnr) in [
        ("bricks_albedo", Kind::Color, Format::Bc1, 3, 34.0),
        ("bricks_albedo", Kind::Color, Format::Bc7, 4, 45.0),
        ("bricks_normal", Kind::Normal, Format::Bc5, 2, 40.0),
        ("bricks_roughness", Kind::Data, Format::Bc4, 1, 43.0),
        ("foliage_cutout", Kind::Color, Format::Bc7, 4, 36.0),
        ("ui_panel", Kind::Color, Format::Bc7, 4, 48.0),
        ("bricks_albedo", Kind::Color, Format::Astc, 4, 43.0),
        ("bricks_albedo", Kind::Color, Format::Etc2, 3, 33.0),
        ("bricks_normal", Kind::Normal, Format::EacRg11, 2, 40.0),
        ("bricks_roughness", Kind::Data, Format::EacR11, 1, 42.0),
        ("bricks_roughness", Kind::Data, Format::Astc, 3, 52.0),
        ("foliage_cutout", Kind::Color, Format::Astc, 4, 34.0),
        ("foliage_cutout", Kind::Color, Format::Bc3, 4, 33.0),
        ("foliage_cutout", Kind::Color, Format::Etc2Rgba, 4, 32.0),
    ] {
        let image = fixture(name, (131, 93));
        let file = encode(&image, of_kind(kind), Goal::Lossless);
        let (extent, blocks) = decode_chain(&file, format).pop().unwrap();
        let psnr = psnr(&image.to_rgba(), &sample(&blocks, extent, format), channels);
        assert!(psnr >= min_psnr, "{name} as {format:?} has {psnr:.1} dB");
    }
}

#[test]
fn bc1_is_clear_only_where_alpha_is_transparency() {
    let image = fixture("foliage_cutout", (67, 35));
    assert!(image.to_rgba().iter().any(|texel| texel[3] < 128));
    for alpha in [Alpha::Transparency, Alpha::Data] {
        let file = encode(&image, Description { alpha, ..of_kind(Kind::Color) }, Goal::Lossless);
        let (extent, blocks) = decode_chain(&file, Format::Bc1).pop().unwrap();
        for (source, actual) in image.to_rgba().iter().zip(sample(&blocks, extent, Format::Bc1)) {
            assert_eq!(actual[3] == 0, alpha == Alpha::Transparency && source[3] < 128);
        }
    }
}

#[test]
fn a_row_pitch_leaves_the_padding_untouched() {
    for (width, height) in SIZES {
        // These normals take every path, as some of their blocks are written twice.
        let image = grazing_normals(Extent::new(width, height));
        let file = encode(&image, of_kind(Kind::Normal), Goal::default());
        for format in Format::texture_formats() {
            let (_, tight) = decode_chain(&file, format).pop().unwrap();
            let row_bytes = format.row_bytes(width as usize);
            for pitch in [row_bytes + 1, (row_bytes + 1).next_multiple_of(256)] {
                let padding = vec![UNTOUCHED; pitch - row_bytes];
                let rows = tight.chunks(row_bytes).collect::<Vec<_>>().join(&padding[..]);
                // The last row needs no padding, and what follows it is not the decoder's.
                for expected in [rows.clone(), [rows, vec![UNTOUCHED; 2 * pitch]].concat()] {
                    let mut actual = vec![UNTOUCHED; expected.len()];
                    let target = Target::new(&mut actual, format).with_pitch(pitch);
                    Decoder::new(&file).unwrap().decode_mip(&file, MipLevel::FULL, target).unwrap();
                    assert!(actual == expected, "{width}x{height} as {format:?}, pitch {pitch}");
                }
            }
        }
    }
}

#[test]
fn the_default_format_suits_the_kind_and_drops_no_channel() {
    use Format::{Astc, Bc4, Bc5, Bc7, EacR11, EacRg11, Etc2, Etc2Rgba, Rgba8};
    let old_phone = Capabilities::UNCOMPRESSED.with(Compression::Etc2, true);
    let devices = [Capabilities::ALL, old_phone.with(Compression::Astc, true), old_phone];
    for (kind, texel, expected) in [
        (Kind::Color, &[90][..], [Bc7, Astc, Etc2]),
        (Kind::Color, &[90, 60, 30], [Bc7, Astc, Etc2]),
        (Kind::Color, &[90, 60, 30, 10], [Bc7, Astc, Etc2Rgba]),
        (Kind::Data, &[90], [Bc4, EacR11, EacR11]),
        (Kind::Data, &[90, 90, 90, 255], [Bc4, EacR11, EacR11]),
        (Kind::Data, &[90, 10], [Bc7, Astc, Etc2Rgba]),
        (Kind::Data, &[90, 60, 0], [Bc7, Astc, Rgba8]),
        (Kind::Normal, &[128, 128, 255], [Bc5, EacRg11, EacRg11]),
        (Kind::Normal, &[128, 128, 255, 255], [Bc5, EacRg11, EacRg11]),
        (Kind::Normal, &[128, 128, 255, 10], [Bc7, Astc, Rgba8]),
    ] {
        let channels = Channels::from_count(texel.len() as u8).unwrap();
        let image = Image::new(Extent::new(4, 4), channels, texel.repeat(16)).unwrap();
        let decoder = Decoder::new(&encode(&image, of_kind(kind), Goal::default())).unwrap();
        let select = |device| decoder.texture().select_format(MipLevel::FULL, device).to_linear();
        assert_eq!(devices.map(select), expected, "{kind:?} {texel:?}");
        assert_eq!(decoder.texture().default_format(), expected[0]);
    }
}

#[test]
fn grazing_normals_in_two_channels_rebuild_a_real_z() {
    let image = grazing_normals(Extent::new(131, 93));
    let low = [1, 10, 40].map(|quality| Goal::Quality(Quality::new(quality).unwrap()));
    for goal in low.into_iter().chain([Goal::Lossless]) {
        let file = encode(&image, of_kind(Kind::Normal), goal);
        let (_, rgba) = decode_chain(&file, Format::Rgba8).pop().unwrap();
        let is_outside = |&texel: &Rgba| z_squared(texel) < 0.0;
        assert!(rgba.as_chunks().0.iter().any(is_outside), "{goal:?} leaves nothing to pull in");

        for format in [Format::Rg8, Format::Bc5, Format::EacRg11] {
            let chain = decode_chain(&file, format);
            for (extent, bytes) in &chain {
                let outside = sample(bytes, *extent, format).into_iter().find(is_outside);
                assert_eq!(outside, None, "{goal:?} as {format:?} at {extent}");
            }
            // Pulling in may cost a few decibels only where it shrinks whole blocks.
            let tolerance = match format {
                Format::Bc5 => 4.0,
                Format::EacRg11 => 5.0,
                _ => 0.0,
            };
            let (extent, clamped) = chain.last().unwrap();
            let [clamped, unclamped] = [clamped, &convert(&file, &rgba, *extent, format)]
                .map(|bytes| psnr(&image.to_rgba(), &sample(bytes, *extent, format), 2));
            assert!(
                clamped > (unclamped - tolerance).min(50.0),
                "{goal:?} as {format:?}: {clamped} of {unclamped} dB"
            );
        }
    }
}
