//! KTX2 and DDS files, as other readers see them.

use ddsfile::{Caps, Dds, DxgiFormat as Dxgi};
use ktx2::dfd::ChannelTypeQualifiers;
use ktx2::{ColorModel, Reader, TransferFunction};
use mipwave_container::{Extent, MipLevel};
use mipwave_io::{Error, GpuFile, GpuFormat, GpuTexture, write_gpu_texture};

/// Each format with its `VkFormat`, `typeSize`, alignment, bytes at 20x12 and `DXGI_FORMAT`.
const FORMATS: [(GpuFormat, u32, u32, u64, usize, Dxgi); 15] = [
    (GpuFormat::R8, 9, 1, 4, 240, Dxgi::R8_UNorm),
    (GpuFormat::Rg8, 16, 1, 4, 480, Dxgi::R8G8_UNorm),
    (GpuFormat::Rgba8, 37, 1, 4, 960, Dxgi::R8G8B8A8_UNorm),
    (GpuFormat::Rgba8Srgb, 43, 1, 4, 960, Dxgi::R8G8B8A8_UNorm_sRGB),
    (GpuFormat::Bc1, 133, 1, 8, 120, Dxgi::BC1_UNorm),
    (GpuFormat::Bc1Srgb, 134, 1, 8, 120, Dxgi::BC1_UNorm_sRGB),
    (GpuFormat::Bc3, 137, 1, 16, 240, Dxgi::BC3_UNorm),
    (GpuFormat::Bc4, 139, 1, 8, 120, Dxgi::BC4_UNorm),
    (GpuFormat::Bc5, 141, 1, 16, 240, Dxgi::BC5_UNorm),
    (GpuFormat::Bc7, 145, 1, 16, 240, Dxgi::BC7_UNorm),
    (GpuFormat::Bc7Srgb, 146, 1, 16, 240, Dxgi::BC7_UNorm_sRGB),
    (GpuFormat::R32Float, 100, 4, 4, 960, Dxgi::R32_Float),
    (GpuFormat::R32Uint, 98, 4, 4, 960, Dxgi::R32_UInt),
    (GpuFormat::Rgba32Float, 109, 4, 16, 3840, Dxgi::R32G32B32A32_Float),
    (GpuFormat::Rgba32Uint, 107, 4, 16, 3840, Dxgi::R32G32B32A32_UInt),
];
const EXTENT: Extent = Extent::new(20, 12);

/// A whole chain, each level filled with its number plus one.
fn build_chain(format: GpuFormat, extent: Extent) -> Vec<Vec<u8>> {
    let level = |n: u8| vec![n + 1; format.image_bytes(extent.mip(MipLevel(n)))];
    (0..extent.mip_count()).map(level).collect()
}

fn write(
    file: GpuFile,
    (format, extent): (GpuFormat, Extent),
    levels: &[Vec<u8>],
    metadata: &[(&str, &str)],
) -> Result<Vec<u8>, Error> {
    let levels: Vec<&[u8]> = levels.iter().map(Vec::as_slice).collect();
    let mut bytes = Vec::new();
    let texture = GpuTexture { format, extent, levels: &levels, metadata };
    let result = write_gpu_texture(&mut bytes, file, &texture);
    assert_eq!(result.is_err(), bytes.is_empty());
    result.map(|()| bytes)
}

fn build_ktx2(format: GpuFormat, metadata: &[(&str, &str)]) -> Reader<Vec<u8>> {
    let levels = build_chain(format, EXTENT);
    Reader::new(write(GpuFile::Ktx2, (format, EXTENT), &levels, metadata).unwrap()).unwrap()
}

#[test]
fn ktx2_indexes_levels_largest_first_and_stores_them_smallest_first() {
    for (format, vulkan, type_size, alignment, top_bytes, _) in FORMATS {
        let reader = build_ktx2(format, &[("odd", "length")]);
        let header = reader.header();
        assert_eq!((header.format.unwrap().value(), header.type_size), (vulkan, type_size));
        assert_eq!((header.pixel_width, header.pixel_height, header.pixel_depth), (20, 12, 0));
        assert_eq!((header.layer_count, header.face_count, header.level_count), (0, 1, 5));
        assert_eq!((header.index.sgd_byte_offset, header.index.sgd_byte_length), (0, 0));

        let levels: Vec<_> = reader.levels().map(|level| level.data).collect();
        assert_eq!(levels, build_chain(format, EXTENT));
        assert_eq!(levels[0].len(), top_bytes);

        let mut end = u64::from(header.index.kvd_byte_offset + header.index.kvd_byte_length);
        for entry in reader.data()[80..][..5 * 24].chunks(24).rev() {
            let fields: Vec<_> =
                entry.as_chunks().0.iter().map(|&field| u64::from_le_bytes(field)).collect();
            assert_eq!(fields, [end.next_multiple_of(alignment), fields[1], fields[1]]);
            end = fields[0] + fields[1];
        }
        assert_eq!(end, reader.data().len() as u64);
    }
}

#[test]
fn ktx2_describes_its_format() {
    use GpuFormat::*;
    for (format, ..) in FORMATS {
        let reader = build_ktx2(format, &[]);
        let basic = reader.basic_dfd().unwrap();
        let transfer = match format {
            Rgba8Srgb | Bc1Srgb | Bc7Srgb => Some(TransferFunction::SRGB),
            R32Uint | Rgba32Uint => None,
            _ => Some(TransferFunction::Linear),
        };
        let (model, samples) = match format {
            Bc1 | Bc1Srgb => (ColorModel::BC1A, 1),
            Bc3 => (ColorModel::BC3, 2),
            Bc4 => (ColorModel::BC4, 1),
            Bc5 => (ColorModel::BC5, 2),
            Bc7 | Bc7Srgb => (ColorModel::BC7, 1),
            R8 | R32Float | R32Uint => (ColorModel::RGBSDA, 1),
            Rg8 => (ColorModel::RGBSDA, 2),
            _ => (ColorModel::RGBSDA, 4),
        };
        assert_eq!((basic.transfer_function, basic.color_model), (transfer, Some(model)));
        assert_eq!(basic.color_primaries.is_none(), matches!(format, R32Uint | Rgba32Uint));
        assert_eq!(basic.sample_information.len(), samples);
        assert_eq!(usize::from(basic.bytes_planes[0]), format.image_bytes(Extent::new(1, 1)));
        for (i, sample) in basic.sample_information.iter().enumerate() {
            let is_linear = sample.channel_type_qualifiers.contains(ChannelTypeQualifiers::LINEAR);
            assert_eq!(is_linear, (format, i) == (Rgba8Srgb, 3), "{format:?}");
        }
    }
}

#[test]
fn mobile_formats_are_written_as_ktx2_but_not_as_dds() {
    for (format, vulkan, model, sample_count) in [
        (GpuFormat::Astc, ktx2::Format::ASTC_4x4_UNORM_BLOCK, ColorModel::ASTC, 1),
        (GpuFormat::AstcSrgb, ktx2::Format::ASTC_4x4_SRGB_BLOCK, ColorModel::ASTC, 1),
        (GpuFormat::Etc2Srgb, ktx2::Format::ETC2_R8G8B8_SRGB_BLOCK, ColorModel::ETC2, 1),
        (GpuFormat::Etc2Rgba, ktx2::Format::ETC2_R8G8B8A8_UNORM_BLOCK, ColorModel::ETC2, 2),
        (GpuFormat::EacR11, ktx2::Format::EAC_R11_UNORM_BLOCK, ColorModel::ETC2, 1),
        (GpuFormat::EacRg11, ktx2::Format::EAC_R11G11_UNORM_BLOCK, ColorModel::ETC2, 2),
    ] {
        let reader = build_ktx2(format, &[]);
        let basic = reader.basic_dfd().unwrap();
        assert_eq!((reader.header().format, basic.color_model), (Some(vulkan), Some(model)));
        assert_eq!(basic.sample_information.len(), sample_count);
        let levels = build_chain(format, EXTENT);
        assert_eq!(reader.levels().map(|level| level.data).collect::<Vec<_>>(), levels);
        let error = write(GpuFile::Dds, (format, EXTENT), &levels, &[]).unwrap_err();
        assert!(error.to_string().contains(format.name()), "{error}");
    }
}

#[test]
fn ktx2_sorts_its_metadata() {
    let reader = build_ktx2(GpuFormat::Rg8, &[("step", "old"), ("base", "12.5"), ("step", "0.25")]);
    let pairs: Vec<_> = reader.key_value_data().collect();
    assert!(pairs[0].0 == "KTXwriter" && pairs[0].1.starts_with(b"mipwave "));
    assert_eq!(pairs[1..], [("base", &b"12.5\0"[..]), ("step", b"0.25\0")]);
    assert_eq!(reader.header().index.kvd_byte_length % 4, 0);
}

#[test]
fn only_8_bit_one_channel_ktx2_has_a_swizzle() {
    for (format, ..) in FORMATS {
        let reader = build_ktx2(format, &[]);
        let swizzle = reader.key_value_data().find(|(key, _)| *key == "KTXswizzle");
        let expected = matches!(format, GpuFormat::R8 | GpuFormat::Bc4).then_some(&b"rrr1\0"[..]);
        assert_eq!(swizzle.map(|(_, value)| value), expected, "{format:?}");
    }
}

#[test]
fn dds_holds_each_format_largest_level_first() {
    for (format, _, _, _, top_bytes, dxgi) in FORMATS {
        let levels = build_chain(format, EXTENT);
        let dds =
            Dds::read(&write(GpuFile::Dds, (format, EXTENT), &levels, &[]).unwrap()[..]).unwrap();
        assert_eq!((dds.get_width(), dds.get_height(), dds.get_num_mipmap_levels()), (20, 12, 5));
        assert_eq!((dds.get_dxgi_format(), dds.get_num_array_layers()), (Some(dxgi), 1));
        assert_eq!(dds.header.caps, Caps::TEXTURE | Caps::COMPLEX | Caps::MIPMAP);
        assert_eq!(
            dds.header.linear_size.or(dds.header.pitch.map(|row| 12 * row)),
            Some(top_bytes as u32)
        );
        assert_eq!(dds.data, levels.concat());
    }
}

#[test]
fn a_256_bc7_dds_has_9_levels_in_87408_bytes() {
    let shape = (GpuFormat::Bc7Srgb, Extent::new(256, 256));
    let dds =
        Dds::read(&write(GpuFile::Dds, shape, &build_chain(shape.0, shape.1), &[]).unwrap()[..])
            .unwrap();
    assert_eq!((dds.get_num_mipmap_levels(), dds.header.linear_size), (9, Some(65_536)));
    assert_eq!(dds.get_data(0).unwrap().len(), 87_408);
}

#[test]
fn inconsistent_textures_are_refused() {
    let get_error = |extent, levels: &[Vec<u8>], metadata: &[(&str, &str)]| {
        write(GpuFile::Ktx2, (GpuFormat::Bc1, extent), levels, metadata).unwrap_err().to_string()
    };
    let pixel = Extent::new(1, 1);
    let block = [vec![0; 8]];
    assert_eq!(get_error(EXTENT, &block, &[]), "mip 0 takes 120 bytes, not 8");
    assert_eq!(get_error(EXTENT, &[], &[]), "20x12 has 1 to 5 levels, not 0");
    assert_eq!(get_error(pixel, &vec![vec![0; 8]; 2], &[]), "1x1 has 1 to 1 levels, not 2");
    assert!(get_error(Extent::new(0, 4), &block, &[]).contains("0x4"));
    assert!(get_error(pixel, &block, &[("a\0b", "c")]).contains(r#""a\0b""#));
    assert!(get_error(pixel, &block, &[("", "c")]).contains("metadata"));
}

#[test]
fn the_extension_selects_the_container_in_any_case() {
    assert_eq!(GpuFile::from_path("a.KTX2").unwrap(), GpuFile::Ktx2);
    assert_eq!(GpuFile::from_path("a.Dds").unwrap(), GpuFile::Dds);
    assert!(GpuFile::from_path("a.ktx").is_err());
}
