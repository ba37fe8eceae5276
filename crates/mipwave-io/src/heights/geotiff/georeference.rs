//! The GeoTIFF tags and keys that affect heights: the position, the axes and the vertical system.

use tiff::decoder::ifd::Value;
use tiff::tags::Tag;

use crate::Error;
use crate::heights::raster::{Georeference, HorizontalUnit};
use crate::orientation::Orientation;
use crate::source::Source;
use crate::tiff_file::TiffFile;

const MODEL_TYPE_KEY: u16 = 1024;
const RASTER_TYPE_KEY: u16 = 1025;
const GEOGRAPHIC_CRS_KEY: u16 = 2048;
const PROJECTED_CRS_KEY: u16 = 3072;
const LINEAR_UNITS_KEY: u16 = 3076;
pub(super) const VERTICAL_CRS_KEY: u16 = 4096;
pub(super) const VERTICAL_UNITS_KEY: u16 = 4099;

/// The transform that puts north at the top and east at the right. As in GDAL, georeferencing
/// outranks the `Orientation` tag, and the sign of `ModelPixelScale`'s Y is ignored.
pub(super) fn find_orientation(file: &mut TiffFile<impl Source>) -> Result<Orientation, Error> {
    if let [scale_x, _, ..] = get_doubles(file, Tag::ModelPixelScaleTag)?[..] {
        return Ok(Orientation { flip_x: scale_x < 0.0, ..Orientation::default() });
    }
    let [east_per_column, east_per_row, _, _, north_per_column, north_per_row, ..] =
        get_doubles(file, Tag::ModelTransformationTag)?[..]
    else {
        return Ok(file.orientation());
    };
    let transpose =
        (east_per_row * north_per_column).abs() > (east_per_column * north_per_row).abs();
    Ok(if transpose {
        Orientation { flip_x: north_per_column > 0.0, flip_y: east_per_row < 0.0, transpose }
    } else {
        Orientation { flip_x: east_per_column < 0.0, flip_y: north_per_row > 0.0, transpose }
    })
}

/// The position of the samples, unless the file has none or is rotated.
pub(super) fn find_georeference(
    file: &mut TiffFile<impl Source>,
) -> Result<Option<Georeference>, Error> {
    const GEOGRAPHIC_MODEL: u16 = 2;
    const PIXEL_IS_POINT: u16 = 2;

    let pixel_scale = get_doubles(file, Tag::ModelPixelScaleTag)?;
    let tiepoint = get_doubles(file, Tag::ModelTiepointTag)?;
    let matrix = get_doubles(file, Tag::ModelTransformationTag)?;
    // The model coordinates of raster position (0, 0), and their change with column and row.
    let (corner, step) = match (&pixel_scale[..], &tiepoint[..], &matrix[..]) {
        (&[x, y, ..], &[column, row, _, east, north, ..], _) => {
            ([east - column * x, north + row * y.abs()], [x, -y.abs()])
        }
        (_, _, &[x, 0.0, _, east, 0.0, y, _, north, ..]) => ([east, north], [x, y]),
        _ => return Ok(None),
    };
    let first = if find_key(file, RASTER_TYPE_KEY) == Some(PIXEL_IS_POINT) { 0.0 } else { 0.5 };
    let get_ends = |axis: usize, len: u32| {
        [first, first + f64::from(len) - 1.0].map(|index| corner[axis] + step[axis] * index)
    };
    let [east_ends, north_ends] = [get_ends(0, file.extent.width), get_ends(1, file.extent.height)];
    let (unit, crs_key) = match (find_key(file, MODEL_TYPE_KEY), find_key(file, LINEAR_UNITS_KEY)) {
        (Some(GEOGRAPHIC_MODEL), _) => (HorizontalUnit::Degree, GEOGRAPHIC_CRS_KEY),
        (_, Some(9002)) => (HorizontalUnit::Meters(0.3048), PROJECTED_CRS_KEY),
        (_, Some(9003)) => (HorizontalUnit::Meters(1200.0 / 3937.0), PROJECTED_CRS_KEY),
        _ => (HorizontalUnit::Meters(1.0), PROJECTED_CRS_KEY),
    };
    let georeference = Georeference {
        west: east_ends[0].min(east_ends[1]),
        north: north_ends[0].max(north_ends[1]),
        spacing: step.map(f64::abs),
        unit,
        crs: find_key(file, crs_key),
    };
    Ok(georeference.is_valid().then_some(georeference))
}

/// The scale and offset in the Z of `ModelPixelScale` and `ModelTiepoint`. GDAL uses them only in
/// a file that has a vertical coordinate system.
pub(super) fn find_z_transform(
    file: &mut TiffFile<impl Source>,
) -> Result<Option<[f64; 2]>, Error> {
    let pixel_scale = get_doubles(file, Tag::ModelPixelScaleTag)?;
    let tiepoint = get_doubles(file, Tag::ModelTiepointTag)?;
    Ok(match (&pixel_scale[..], &tiepoint[..], find_key(file, VERTICAL_CRS_KEY)) {
        (&[_, _, scale], &[_, _, raster_z, _, _, model_z, ..], Some(_)) if scale != 0.0 => {
            Some([scale, model_z - raster_z * scale])
        }
        _ => None,
    })
}

/// The value of a GeoKey that is stored in the key directory itself.
pub(super) fn find_key(file: &mut TiffFile<impl Source>, key: u16) -> Option<u16> {
    // After a header of the same length, each entry is a key, a location, a count and a value.
    let directory = file.get_shorts(Tag::GeoKeyDirectoryTag);
    directory.as_chunks().0.iter().skip(1).find_map(|&[id, location, _, value]| {
        (id == key && location == 0 && value != 0).then_some(value)
    })
}

fn get_doubles(file: &mut TiffFile<impl Source>, tag: Tag) -> Result<Vec<f64>, Error> {
    Ok(file.find_tag(tag)?.map(Value::into_f64_vec).transpose()?.unwrap_or_default())
}
