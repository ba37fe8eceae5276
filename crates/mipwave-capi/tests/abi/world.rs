//! Worlds: encoding, streaming, queries, edits and failures.

use std::ffi::{CStr, c_char, c_void};

use mipwave_capi::*;

use crate::{assert_fails, attempt, bytes, handle};

/// A plane of 600x40 samples, 2 m apart from x = -100, that rises by 0.25 m for each meter of x.
fn encode_ramp() -> Vec<u8> {
    let heights: Vec<f32> = (0..600 * 40).map(|index| (index % 600) as f32 / 2.0).collect();
    let settings =
        WorldSettings { origin: [-100.0, 0.0], spacing: [2.0; 2], ..mipwave_world_settings(0.0) };
    let size = Size { width: 600, height: 40 };
    let encode = |file: Option<&mut _>| unsafe {
        mipwave_world_encode(heights.as_ptr(), heights.len(), size, Some(&settings), file)
    };
    bytes(attempt(encode).unwrap())
}

/// Adds `file`, and updates until the area around x = 412 has loaded or failed.
fn load_area(file: &[u8]) -> (Box<Cache>, u64, bool) {
    let cache = handle(|cache| mipwave_cache_new(Some(&mipwave_cache_config()), cache)).unwrap();
    let world = attempt(|world| unsafe {
        mipwave_world_add_memory(Some(&cache), file.as_ptr(), file.len(), world)
    })
    .unwrap();
    unsafe extern "C" fn ignore_event(_: *mut c_void, _: *const Event) {}
    loop {
        let is_loaded = attempt(|out| {
            mipwave_world_request_area(Some(&cache), world, 412.0, 20.0, 30.0, 1.0, out)
        })
        .unwrap();
        let status = unsafe {
            mipwave_cache_update(
                Some(&cache),
                u64::MAX,
                usize::MAX,
                Some(ignore_event),
                std::ptr::null_mut(),
            )
        };
        assert_eq!(status, Status::Ok);
        if attempt(|stats| mipwave_cache_stats(Some(&cache), stats)).unwrap().settled {
            return (cache, world, is_loaded);
        }
    }
}

#[test]
fn queries_are_in_world_space() {
    let file = encode_ramp();
    let (cache, world, is_loaded) = load_area(&file);
    let cache = Some(&*cache);
    assert!(is_loaded);
    let info = attempt(|info| mipwave_world_info(cache, world, info)).unwrap();
    assert_eq!((info.size.width, info.origin, info.max_error), (600, [-100.0, 0.0], 0.0));
    assert_eq!(attempt(|out| mipwave_world_height_at(cache, world, 411.0, 7.0, out)), Ok(127.75));
    assert_eq!(
        attempt(|out| mipwave_world_triangle_height_at(cache, world, 411.0, 7.0, out)),
        Ok(127.75)
    );
    let normal = attempt(|out| mipwave_world_normal_at(cache, world, 412.0, 7.0, out)).unwrap();
    assert_eq!((normal.x / normal.y, normal.z), (-0.25, 0.0));
    let bounds = attempt(|out| mipwave_world_bounds(cache, world, 400.0, 0.0, 420.0, 9.0, out));
    assert_eq!(bounds, Ok(HeightBounds { min: 125.0, max: 130.0 }));

    let ray = Ray { origin: [0.0, 129.0, 9.0], direction: [2.0, 0.0, 0.0], max_distance: 1e3 };
    let hit = attempt(|hit| mipwave_world_cast_ray(cache, world, Some(&ray), hit)).unwrap();
    assert_eq!((hit.is_hit, hit.distance, hit.mip, hit.normal), (true, 416.0, 0, normal));
    let short_ray = Ray { max_distance: 400.0, ..ray };
    assert!(
        !attempt(|hit| mipwave_world_cast_ray(cache, world, Some(&short_ray), hit)).unwrap().is_hit
    );

    assert_eq!(mipwave_world_remove(cache, world), Status::Ok);
    let status = attempt(|out| mipwave_world_height_at(cache, world, 0.0, 0.0, out)).unwrap_err();
    assert_fails(status, Status::BadArgument, "world 1 is not in this cache");
}

#[test]
fn edits_are_saved() {
    let file = encode_ramp();
    let (cache, world, _) = load_area(&file);
    let cache = Some(&*cache);
    let rect = Rect { x: 255, y: 3, width: 2, height: 1 };
    assert_eq!(
        unsafe { mipwave_world_edit(cache, world, rect, [7.0, 8.5].as_ptr(), 2) },
        Status::Ok
    );
    let unloaded = Rect { x: 590, ..rect };
    let status = unsafe { mipwave_world_edit(cache, world, unloaded, [0.0; 2].as_ptr(), 2) };
    assert_fails(status, Status::BadArgument, "tile (2, 0) of mip 0 is not loaded");

    let saved =
        attempt(|out| unsafe { mipwave_world_save(cache, world, file.as_ptr(), file.len(), out) });
    let saved = bytes(saved.unwrap());
    let (cache, world, _) = load_area(&saved);
    let mut heights = [0.0; 4];
    let rect = Rect { x: 254, width: 4, ..rect };
    assert_eq!(
        unsafe { mipwave_world_read(Some(&cache), world, rect, heights.as_mut_ptr(), 4) },
        Status::Ok
    );
    assert_eq!(heights, [127.0, 7.0, 8.5, 128.5]);
}

#[test]
fn a_damaged_tile_is_reported_once() {
    unsafe extern "C" fn record(
        user: *mut c_void,
        world: u64,
        status: Status,
        message: *const c_char,
    ) {
        let message = unsafe { CStr::from_ptr(message) }.to_str().unwrap();
        unsafe {
            (*user.cast::<Vec<_>>()).push((world, status, message.contains("checksum of mip 0")))
        };
    }
    let mut file = encode_ramp();
    let header = mipwave::container::Header::parse(&file, &Default::default()).unwrap();
    file[header.prefix_len(mipwave::MipLevel(1)).unwrap() as usize] ^= 1;
    let (cache, world, is_loaded) = load_area(&file);
    let mut failures: Vec<(u64, Status, bool)> = Vec::new();
    for _ in 0..2 {
        let status = unsafe {
            mipwave_world_take_failures(Some(&cache), Some(record), (&raw mut failures).cast())
        };
        assert_eq!(status, Status::Ok);
    }
    assert_eq!((is_loaded, failures), (false, vec![(world, Status::BadFile, true)]));
    assert_eq!(
        attempt(|out| mipwave_world_height_at(Some(&cache), world, 400.0, 7.0, out)),
        Ok(125.0)
    );
}
