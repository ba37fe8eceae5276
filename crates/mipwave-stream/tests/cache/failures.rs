//! Corrupt files and failing readers.

use std::assert_matches;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use mipwave_stream::{Error, MipLevel, Options, Source};
use mipwave_texture::{Decoder, Format, Target};

use crate::files::TestFile;
use crate::harness::CacheHarness;

/// Streams `source` beside a valid texture. Returns its shown level and its only error message.
fn stream_until_failure(source: Source) -> (Option<u8>, String) {
    let mut harness = CacheHarness::default();
    let file = TestFile::color(512, 512);
    let failing = harness.add_with(file, source, Options::default());
    harness.request(failing, 0, 1.0);
    let valid = harness.add_and_request(file, 0, 1.0);
    harness.run_until_settled();
    let settled = harness.cache.stats();
    harness.run_frames(100);
    assert_eq!((harness.shown_level(valid), harness.cache.stats()), (Some(0), settled));
    let [error] = &harness.textures[&failing].errors[..] else {
        panic!("expected exactly one error")
    };
    (harness.shown_level(failing), error.to_string())
}

#[test]
fn corrupt_strip_leaves_the_last_valid_mip() {
    let file = TestFile::color(512, 512);
    for level in 0..10 {
        let mut bytes = file.bytes.clone();
        bytes[file.last_strip_offset(level)] ^= 1;
        let mut texels = vec![0; 512 * 512];
        let target = Target::new(&mut texels, Format::R8);
        let result = Decoder::new(&bytes).unwrap().decode_mip(&bytes, MipLevel(level), target);
        let message = result.unwrap_err().to_string();
        assert_eq!(
            stream_until_failure(Source::bytes(bytes)),
            ((level < 9).then_some(level + 1), message)
        );
    }
}

#[test]
fn truncated_file_shows_its_complete_mips() {
    let file = TestFile::color(512, 512);
    for (len, expected_level) in [
        (0, None),
        (30, None),
        (file.last_strip_offset(3), Some(4)),
        (file.bytes.len() - 1, Some(1)),
    ] {
        let message = format!("the file is truncated at byte {len}");
        assert_eq!(
            stream_until_failure(Source::bytes(&file.bytes[..len])),
            (expected_level, message)
        );
    }
}

#[test]
fn foreign_file_and_panicking_reader_are_reported() {
    assert_eq!(
        stream_until_failure(Source::bytes(b"\x89PNG\r\n\x1a\n")),
        (None, "not a mipwave file".into())
    );
    let source = Source::polled(|_, _: &mut [u8]| panic!("a bug in the engine's reader"));
    assert_eq!(
        stream_until_failure(source),
        (None, "cannot read from byte 0: the reader panicked".into())
    );
}

#[test]
fn read_error_is_reported_after_no_room() {
    let mut harness = CacheHarness::with_memory(1000);
    let file = TestFile::color(64, 64);
    let id = harness.add_with(file, Source::bytes(&file.bytes[..30]), Options::default());
    harness.run_until_settled();
    harness.cache.set_memory_bytes(1 << 20);
    harness.run_until_settled();
    let errors = &harness.textures[&id].errors;
    assert_matches!(errors[..], [Error::NoRoom { .. }, Error::Truncated { offset: 30 }]);
}

#[test]
fn retry_resumes_loading_after_a_read_error() {
    let mut harness = CacheHarness::default();
    let file = TestFile::color(512, 512);
    let offline = Arc::new(AtomicBool::new(false));
    let is_offline = offline.clone();
    let source =
        Source::polled(move |offset, buffer: &mut [u8]| match is_offline.load(Ordering::Relaxed) {
            true => Err(io::ErrorKind::TimedOut.into()),
            false => file.read_at(offset, buffer),
        });
    let id = harness.add_with(file, source, Options::default());
    harness.request(id, 2, 1.0);
    harness.run_until_settled();

    offline.store(true, Ordering::Relaxed);
    harness.request(id, 0, 1.0);
    harness.run_until_settled();
    assert_eq!(harness.shown_level(id), Some(2));
    assert_matches!(harness.textures[&id].errors[..], [Error::Read { .. }]);

    offline.store(false, Ordering::Relaxed);
    harness.cache.retry(id).unwrap();
    harness.run_until_settled();
    assert_eq!(harness.shown_level(id), Some(0));
}

#[test]
fn stalled_reader_does_not_delay_other_textures() {
    let mut harness = CacheHarness::default();
    let file = TestFile::color(256, 256);
    let source = Source::polled(|_, _: &mut [u8]| Err(io::ErrorKind::WouldBlock.into()));
    let stalled = harness.add_with(file, source, Options::default());
    let valid = harness.add(file);
    harness.request(stalled, 0, 100.0);
    harness.request(valid, 0, 1.0);
    harness.run_frames(5);
    assert_eq!((harness.shown_level(stalled), harness.shown_level(valid)), (None, Some(0)));
    assert!(harness.textures[&stalled].errors.is_empty());
}
