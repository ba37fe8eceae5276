//! The ASC reader takes any text without a panic, and reads it the same with any line endings.

#![no_main]

mod height_file;

use mipwave_io::HeightOptions;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let read = |text: &[u8]| height_file::read("fuzz.asc", text, &HeightOptions::default());
    // Most mutations corrupt the header, so the data is also tried after a valid one.
    read(&[b"ncols 3\nnrows 2\n", data].concat());
    if let Some(heights) = read(data)
        && let Ok(text) = str::from_utf8(data)
    {
        assert_eq!(read(text.replace('\n', "\r\n").as_bytes()), Some(heights));
    }
});
