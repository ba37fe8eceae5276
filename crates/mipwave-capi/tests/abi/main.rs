//! The C ABI, called as C would call it, and compared with the Rust API.

#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, reason = "every test calls the C ABI")]

mod cache;
mod heightmap;
mod limits;
mod texture;
mod world;

use std::ffi::CStr;
use std::mem::MaybeUninit;

use mipwave_capi::{Buffer, Status, mipwave_buffer_free, mipwave_last_error};

/// What a call writes to its output pointer, or its status.
fn attempt<T>(call: impl FnOnce(Option<&mut MaybeUninit<T>>) -> Status) -> Result<T, Status> {
    let mut output = MaybeUninit::uninit();
    match call(Some(&mut output)) {
        Status::Ok => Ok(unsafe { output.assume_init() }),
        status => Err(status),
    }
}

fn handle<T>(
    call: impl FnOnce(Option<&mut MaybeUninit<*mut T>>) -> Status,
) -> Result<Box<T>, Status> {
    attempt(call).map(|handle| unsafe { Box::from_raw(handle) })
}

fn bytes(mut buffer: Buffer) -> Vec<u8> {
    let bytes = unsafe { std::slice::from_raw_parts(buffer.data, buffer.size) }.to_vec();
    unsafe { mipwave_buffer_free(Some(&mut buffer)) };
    assert!(buffer.data.is_null());
    bytes
}

#[track_caller]
fn assert_fails(status: Status, expected: Status, words: &str) {
    let message = unsafe { CStr::from_ptr(mipwave_last_error()) }.to_str().unwrap();
    assert!(status == expected && message.contains(words), "{status:?}: {message}");
}

/// An enum that only comments name is left out unless `cbindgen.toml` lists it.
#[test]
fn the_header_defines_every_type_that_it_names() {
    let header = include_str!("../../include/mipwave.h");
    let words = header.split(|c: char| !c.is_alphanumeric());
    for name in words.filter(|word| word.starts_with("Mipwave")) {
        let defines = |line: &str| line.contains(&format!(" {name}")) && !line.contains("//");
        assert!(header.lines().any(defines), "{name}");
    }
}
