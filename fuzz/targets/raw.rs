//! The raw reader takes any name, options and bytes without a panic, and uses every byte.

#![no_main]

mod height_file;

use mipwave_container::Extent;
use mipwave_io::{ByteOrder, HeightOptions, HeightRange};

const SAMPLE_LENS: [(&str, usize); 5] = [("r8", 1), ("raw", 2), ("R16", 2), ("hgt", 2), ("r32", 4)];

type Flags = (Option<(u32, u32)>, Option<(f64, f64)>, Option<f64>, Option<bool>);

libfuzzer_sys::fuzz_target!(|input: (u8, &str, Flags, &[u8])| {
    let (format_index, stem, (size, range, nodata, is_big_endian), file) = input;
    let (extension, sample_len) = SAMPLE_LENS[usize::from(format_index) % SAMPLE_LENS.len()];
    let stem: String = stem.chars().filter(|&c| c.is_alphanumeric() || c == '_').take(48).collect();
    let options = HeightOptions {
        size: size.map(|(width, height)| Extent::new(width, height)),
        range: range.map(|(low, high)| HeightRange { low, high }),
        nodata,
        byte_order: is_big_endian
            .map(|is_big| if is_big { ByteOrder::Big } else { ByteOrder::Little }),
        ..HeightOptions::default()
    };
    if let Some(bits) = height_file::read(&format!("a{stem}.{extension}"), file, &options) {
        assert_eq!(bits.len() * sample_len, file.len());
    }
});
