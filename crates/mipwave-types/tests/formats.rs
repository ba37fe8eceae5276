//! The format table is consistent, and selection follows the device and the size.

use mipwave_types::{Capabilities, Compression, Extent, Format};

#[test]
fn names_and_c_values_round_trip() {
    for &format in Format::ALL {
        assert_eq!(format.name().to_uppercase().parse(), Ok(format));
        if let Some(value) = format.c_value() {
            assert_eq!(Format::from_c_value(value), Some(format.to_linear()));
        }
    }
    assert_eq!("bc9".parse::<Format>().unwrap_err().to_string(), "unknown GPU format \"bc9\"");
}

#[test]
fn fallbacks_keep_channels_and_transfer_function() {
    for &format in Format::ALL {
        let fallback = format.to_uncompressed();
        assert!(!fallback.is_compressed(), "{format}");
        assert!(fallback.channel_count() >= format.channel_count(), "{format}");
        assert_eq!(fallback.is_srgb(), format.is_srgb(), "{format}");
    }
}

#[test]
fn selection_takes_the_smallest_format_that_holds_the_channels() {
    let select =
        |capabilities| [1, 2, 3, 4].map(|count| Format::select(count, capabilities).name());
    assert_eq!(select(Capabilities::BC), ["bc4", "bc5", "bc7", "bc7"]);
    assert_eq!(select(Capabilities::ALL), select(Capabilities::BC));
    let [etc2, astc] = [Compression::Etc2, Compression::Astc]
        .map(|family| Capabilities::UNCOMPRESSED.with(family, true));
    assert_eq!(select(etc2), ["eac-r11", "eac-rg11", "etc2", "etc2-rgba"]);
    assert_eq!(select(astc), ["astc"; 4]);
    assert_eq!(select(etc2.with(Compression::Astc, true)), ["eac-r11", "eac-rg11", "astc", "astc"]);
    assert_eq!(select(Capabilities::UNCOMPRESSED), ["r8", "rg8", "rgba8", "rgba8"]);
}

#[test]
fn unaligned_or_unsupported_block_formats_fall_back() {
    let fall_back = |width, height, capabilities| {
        Format::Bc7Srgb.or_fallback(Extent::new(width, height), capabilities)
    };
    assert_eq!(fall_back(52, 8, Capabilities::BC), Format::Bc7Srgb);
    assert_eq!(fall_back(50, 8, Capabilities::BC), Format::Rgba8Srgb);
    assert_eq!(fall_back(8, 63, Capabilities::BC), Format::Rgba8Srgb);
    assert_eq!(fall_back(52, 8, Capabilities::UNCOMPRESSED), Format::Rgba8Srgb);
}

#[test]
fn chain_size_counts_whole_blocks() {
    // 8x8, then one block each for 4x4, 2x2 and 1x1.
    assert_eq!(Format::Bc7.chain_bytes(Extent::new(8, 8)), 7 * 16);
    assert_eq!(Format::R8.chain_bytes(Extent::new(5, 3)), 15 + 2 + 1);
}
