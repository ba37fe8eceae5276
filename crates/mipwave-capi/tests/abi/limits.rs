//! The version, size limits and format selection.

use std::ffi::CStr;

use mipwave::heightmap::{self, Extent, Heights};
use mipwave::texture;
use mipwave_capi::*;

use crate::{assert_fails, attempt, handle};

#[test]
fn version_matches_the_header() {
    let version = unsafe { CStr::from_ptr(mipwave_version()) }.to_str().unwrap();
    let header = include_str!("../../include/mipwave.h");
    assert!(header.contains(&format!("#define MIPWAVE_VERSION \"{version}\"")));
}

#[test]
fn texture_over_the_limit_is_refused() {
    let file = crate::texture::file();
    let open = |max_texture_dimension| {
        let limits = Limits { max_texture_dimension, ..mipwave_limits() };
        handle(|decoder| unsafe {
            mipwave_decoder_new_with_limits(file.as_ptr(), file.len(), Some(&limits), decoder)
        })
    };
    assert!(open(52).is_ok());
    assert_fails(open(51).unwrap_err(), Status::TooLarge, "51");
}

#[test]
fn heightmap_over_the_limit_is_refused() {
    let heights = Heights::new(Extent::new(9, 2), &[1.0; 18]).unwrap();
    let file = heightmap::encode(heights, &Default::default()).unwrap().to_bytes();
    let load = |max_heightmap_dimension| {
        let limits = Limits { max_heightmap_dimension, ..mipwave_limits() };
        handle(|map| unsafe {
            mipwave_heightmap_load_with_limits(file.as_ptr(), file.len(), Some(&limits), map)
        })
    };
    assert!(load(9).is_ok());
    assert_fails(load(8).unwrap_err(), Status::TooLarge, "9x2");
}

#[test]
fn selected_format_depends_on_the_top_mip_and_the_device() {
    let file = crate::texture::file();
    let decoder =
        handle(|decoder| unsafe { mipwave_decoder_new(file.as_ptr(), file.len(), decoder) })
            .unwrap();
    let select = |top_mip, capabilities| {
        attempt(|format| {
            mipwave_decoder_select_format(Some(&decoder), top_mip, capabilities, format)
        })
    };
    assert_eq!(select(0, MIPWAVE_CAPABILITY_BC), Ok(texture::Format::Bc7.into()));
    assert_eq!(select(0, 0), Ok(texture::Format::Rgba8.into()));
    let phone = MIPWAVE_CAPABILITY_ASTC | MIPWAVE_CAPABILITY_ETC2;
    assert_eq!(select(0, phone), Ok(texture::Format::Astc.into()));
    assert_eq!(select(0, 8), Err(Status::BadArgument));
    // Mip 1 is 26x20.
    assert_eq!(select(1, MIPWAVE_CAPABILITY_BC), Ok(texture::Format::Rgba8.into()));
    assert_eq!(select(9, MIPWAVE_CAPABILITY_BC), Err(Status::BadArgument));
}
