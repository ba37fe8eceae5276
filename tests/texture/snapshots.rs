//! The encoder's bytes and the decoder's texels, so that any change to either fails a test.

use std::fmt::Write;

use mipwave::texture::{Goal, Settings};

use crate::images::{
    create_settings, decode_each_mip, encode, generate_image, list_fixtures, load_fixture,
};

#[test]
fn fixtures_encode_and_decode_as_before() {
    let mut report = String::new();
    for (name, description) in list_fixtures() {
        for (mode, goal) in [("default", Goal::default()), ("lossless", Goal::Lossless)] {
            let file =
                encode(&load_fixture(name), &Settings { goal, ..create_settings(description) });
            writeln!(
                report,
                "{name}, {mode}: {} bytes, crc {:08x}",
                file.len(),
                crc32fast::hash(&file)
            )
            .unwrap();
            for mip in decode_each_mip(&file) {
                writeln!(
                    report,
                    "  {:>7} {:08x}",
                    mip.extent().to_string(),
                    crc32fast::hash(mip.texels())
                )
                .unwrap();
            }
        }
    }
    insta::assert_snapshot!(report);
}

#[test]
fn a_tiny_file_byte_for_byte() {
    let file = encode(
        &generate_image(4, 2, |x, y| [[11, 1, 1, 7][x as usize] * (10 + y as u8)]),
        &Settings::default(),
    );
    let hex: Vec<String> = file.chunks(16).map(|line| format!("{line:02x?}")).collect();
    let mips: Vec<String> = decode_each_mip(&file)
        .iter()
        .map(|mip| format!("{}: {:?}", mip.extent(), mip.texels()))
        .collect();
    insta::assert_snapshot!([hex, mips].concat().join("\n"));
}
