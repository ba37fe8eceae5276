//! The cache's sources, callbacks and failures. The C example checks the texels that it uploads.

use std::ffi::{CStr, c_void};
use std::ptr;

use mipwave_capi::*;

use crate::{assert_fails, attempt, handle, texture};

fn new_cache() -> Box<Cache> {
    handle(|cache| mipwave_cache_new(Some(&mipwave_cache_config()), cache)).unwrap()
}

/// Requests mip 0 and updates until there is nothing left to do.
fn update_until_settled(cache: &Cache, id: u64, mut on_event: impl FnMut(&Event)) {
    unsafe extern "C" fn forward(user: *mut c_void, event: *const Event) {
        unsafe { (*user.cast::<&mut dyn FnMut(&Event)>())(&*event) }
    }
    let mut on_event: &mut dyn FnMut(&Event) = &mut on_event;
    loop {
        assert_eq!(mipwave_cache_request_footprint(Some(cache), id, 0.0, 1.0), Status::Ok);
        let user = (&raw mut on_event).cast();
        assert_eq!(
            unsafe { mipwave_cache_update(Some(cache), u64::MAX, 1024, Some(forward), user) },
            Status::Ok
        );
        if attempt(|stats| mipwave_cache_stats(Some(cache), stats)).unwrap().settled {
            return;
        }
    }
}

fn wait_for_failure(cache: &Cache, id: u64) -> (Status, String) {
    let mut failure = None;
    update_until_settled(cache, id, |event| {
        if event.kind == EventKind::Failed {
            failure = Some((
                event.status,
                unsafe { CStr::from_ptr(event.message) }.to_string_lossy().into(),
            ));
        }
    });
    failure.unwrap()
}

/// Returns up to 100 bytes of a file on every other call, and -1 on the others.
unsafe extern "C" fn read_slowly(
    user: *mut c_void,
    offset: u64,
    buffer: *mut u8,
    size: usize,
) -> i64 {
    let (file, is_ready) = unsafe { &mut *user.cast::<(Vec<u8>, bool)>() };
    *is_ready ^= true;
    let rest = &file[offset as usize..];
    let count = rest.len().min(size).min(100);
    unsafe { buffer.copy_from(rest.as_ptr(), count) };
    if *is_ready { count as i64 } else { -1 }
}

#[test]
fn slow_reader_streams_with_the_given_options() {
    let cache = new_cache();
    let mut state = (texture::file(), false);
    let options = StreamOptions { format: 3, set_format: true, srgb: false, set_srgb: true };
    let user = (&raw mut state).cast();
    let id = attempt(|id| unsafe {
        mipwave_cache_add_reader(Some(&cache), Some(read_slowly), user, Some(&options), id)
    })
    .unwrap();
    let mut shown = GpuImage::default();
    update_until_settled(&cache, id, |event| {
        if event.kind == EventKind::Show {
            shown = event.image;
        }
    });
    let size = attempt(|info| mipwave_cache_texture_info(Some(&cache), id, info)).unwrap().size;
    assert_eq!(
        shown,
        GpuImage { size, top_mip: 0, level_count: 6, format: Format(3), srgb: false }
    );
}

#[test]
fn reentrant_call_is_rejected() {
    let cache = new_cache();
    let file = texture::file();
    let mut statuses = Vec::new();
    let id = attempt(|id| unsafe {
        mipwave_cache_add_memory(Some(&cache), file.as_ptr(), file.len(), None, id)
    })
    .unwrap();
    update_until_settled(&cache, id, |_| statuses.push(mipwave_cache_remove(Some(&cache), id)));
    statuses.dedup();
    assert_eq!(statuses, [Status::Busy]);
    assert_eq!(mipwave_cache_remove(Some(&cache), id), Status::Ok);
    assert_fails(
        mipwave_cache_request(Some(&cache), id, 0, 1.0),
        Status::BadArgument,
        "not in this cache",
    );
}

#[test]
fn sources_that_fail_send_an_event() {
    let cache = new_cache();
    let id = attempt(|id| unsafe {
        mipwave_cache_add_file(Some(&cache), c"no such file.mwt".as_ptr(), None, id)
    })
    .unwrap();
    assert_eq!(wait_for_failure(&cache, id).0, Status::ReadFailed);
    assert_eq!(mipwave_cache_retry(Some(&cache), id), Status::Ok);
    assert_eq!(wait_for_failure(&cache, id).0, Status::ReadFailed);

    let id = attempt(|id| unsafe {
        mipwave_cache_add_file(Some(&cache), c"Cargo.toml".as_ptr(), None, id)
    })
    .unwrap();
    assert_eq!(wait_for_failure(&cache, id), (Status::BadFile, "not a mipwave file".into()));

    let file = texture::file();
    let id = attempt(|id| unsafe {
        mipwave_cache_add_memory(Some(&cache), file.as_ptr(), 30, None, id)
    })
    .unwrap();
    let expected = (Status::BadFile, "the file is truncated at byte 30".into());
    assert_eq!(wait_for_failure(&cache, id), expected);

    extern "C" fn overrun(_: *mut c_void, _: u64, _: *mut u8, size: usize) -> i64 {
        size as i64 + 1
    }
    let id = attempt(|id| unsafe {
        mipwave_cache_add_reader(Some(&cache), Some(overrun), ptr::null_mut(), None, id)
    })
    .unwrap();
    assert!(wait_for_failure(&cache, id).1.contains("the reader returned"));
}

#[test]
fn bad_arguments_name_their_cause() {
    let owner = new_cache();
    let cache = Some(&*owner);
    let path = c"a.mwt".as_ptr();
    let user = ptr::null_mut();
    let options = StreamOptions { format: 99, set_format: true, ..Default::default() };
    unsafe {
        assert_fails(
            mipwave_cache_add_file(cache, ptr::null(), None, None),
            Status::NullPointer,
            "`path`",
        );
        assert_fails(mipwave_cache_add_file(cache, path, None, None), Status::NullPointer, "`id`");
        assert_fails(
            mipwave_cache_add_file(cache, c"\xff".as_ptr(), None, None),
            Status::BadArgument,
            "UTF-8",
        );
        assert_fails(
            mipwave_cache_add_file(cache, path, Some(&options), None),
            Status::BadArgument,
            "99",
        );
        assert_fails(
            mipwave_cache_add_reader(cache, None, user, None, None),
            Status::NullPointer,
            "`read`",
        );
        assert_fails(
            mipwave_cache_update(cache, 1, 1, None, user),
            Status::NullPointer,
            "`on_event`",
        );
    }
    assert_fails(mipwave_cache_set_memory(None, 0), Status::NullPointer, "`cache`");
    assert_fails(mipwave_cache_retry(cache, 0), Status::BadArgument, "not in this cache");
    let config = CacheConfig { workers: u32::MAX, ..mipwave_cache_config() };
    assert_fails(mipwave_cache_new(Some(&config), None), Status::BadArgument, "workers");
}
