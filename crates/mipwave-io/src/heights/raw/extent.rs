//! The size of a raw file, which has no header to state it.

use std::path::Path;

use mipwave_types::Extent;

use crate::Error;
use crate::heights::options::parse_extent;
use crate::heights::sample_type::SampleType;

/// A `WxH` with one of these after it is a size on the ground, as in `alps_8x8km.r16`.
const LENGTH_UNITS: [&str; 5] = ["km", "m", "mi", "ft", "deg"];

/// The `specified` size; else the last `WxH` in the name that fits `file_len`; else a square.
pub(super) fn find_extent(
    file_len: u64,
    path: &Path,
    sample_type: SampleType,
    specified: Option<Extent>,
) -> Result<Extent, Error> {
    let sample_len = sample_type.byte_count() as u64;
    let byte_count = |extent: Extent| extent.area().saturating_mul(sample_len);
    let (ground_sizes, stated) = match specified {
        Some(extent) => (Vec::new(), vec![extent]),
        None => find_extents_in_name(path),
    };
    // A smaller `WxH` may be a tile index. A larger one means that the file is truncated.
    let may_be_square =
        specified.is_none() && stated.iter().all(|&extent| byte_count(extent) < file_len);
    let side = (file_len / sample_len).isqrt() as u32;
    let square = may_be_square.then_some(Extent::new(side, side));
    let mut candidates = stated.iter().rev().copied().chain(square).chain(ground_sizes);
    candidates.find(|&extent| byte_count(extent) == file_len).ok_or_else(|| {
        let sample_type = sample_type.into();
        match stated.last() {
            Some(&extent) => {
                let expected = byte_count(extent);
                Error::RawLengthMismatch { extent, sample_type, expected, found: file_len }
            }
            None => Error::RawNotSquare { sample_type, found: file_len },
        }
    })
}

/// Each `WxH` in the file's name: those that have a unit of length, and those that have none.
fn find_extents_in_name(path: &Path) -> (Vec<Extent>, Vec<Extent>) {
    let name = path.file_stem().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let mut with_unit = Vec::new();
    let mut without_unit = Vec::new();
    for word in name.split(|c: char| !c.is_ascii_alphanumeric()) {
        let suffix = word.rsplit(|c: char| c.is_ascii_digit()).next().unwrap_or_default();
        let extents =
            if LENGTH_UNITS.contains(&suffix) { &mut with_unit } else { &mut without_unit };
        let candidates = word.split(|c: char| !c.is_ascii_digit() && c != 'x');
        extents.extend(candidates.filter_map(|text| parse_extent(text.trim_matches('x')).ok()));
    }
    (with_unit, without_unit)
}
