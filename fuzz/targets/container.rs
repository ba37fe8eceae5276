//! The container parses any bytes without panicking, and round-trips whatever it writes.

#![no_main]

use mipwave_container::{Error, Header, Limits, MipLevel};
use mipwave_fuzz::Contents;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    check_file(data);
    if let Some(file) = fix_header_checksum(data) {
        check_file(&file);
    }
    if let Some(contents) = Contents::parse_leniently(data)
        && let Some(file) = contents.to_file()
    {
        match Header::parse(&file, &Limits::default()) {
            Err(Error::UnsupportedTag { id }) => assert!(id % 2 == 1, "tag {id} is optional"),
            header => assert_eq!(read_contents(&header.unwrap(), &file), contents),
        }
    }
});

/// Incremental parsing must agree with parsing the whole file, and the chunks must be contiguous.
fn check_file(file: &[u8]) {
    let parsed = Header::parse(file, &Limits::default());
    let streamed = Header::read_from(file, &mut Vec::new(), &Limits::default());
    assert_eq!(streamed.map_err(|error| error.downcast::<Error>().unwrap()), parsed);

    let Ok(header) = parsed else { return };
    let mut end = header.header_len() as u64;
    for level in (0..header.level_count()).rev().map(MipLevel) {
        for chunk in header.chunks(level).unwrap() {
            assert_eq!(chunk.range().start, end);
            end = chunk.range().end;
            let is_truncated = matches!(chunk.read(file), Err(Error::NeedMoreBytes { .. }));
            assert_eq!(is_truncated, end > file.len() as u64);
        }
        assert_eq!(header.prefix_len(level), Ok(end));
    }
    assert_eq!(header.file_len(), end);
}

/// Lets a malformed index reach its parser. [`Contents`] would rewrite the index.
fn fix_header_checksum(data: &[u8]) -> Option<Vec<u8>> {
    let header_len = u32::from_le_bytes(*data.get(6..)?.first_chunk()?) as usize;
    let mut file = data.to_vec();
    let (body, checksum) = file.get_mut(..header_len)?.split_last_chunk_mut()?;
    *checksum = crc32fast::hash(body).to_le_bytes();
    Some(file)
}

fn read_contents<'a>(header: &'a Header, file: &'a [u8]) -> Contents<'a> {
    let read_level = |level| {
        let chunks = header.chunks(MipLevel(level)).unwrap();
        chunks.iter().map(|chunk| chunk.read(file).unwrap()).collect()
    };
    Contents {
        kind: header.kind(),
        extent: header.extent(),
        metadata: header.metadata(),
        tags: header.tags().to_vec(),
        levels: (0..header.level_count()).map(read_level).collect(),
    }
}
