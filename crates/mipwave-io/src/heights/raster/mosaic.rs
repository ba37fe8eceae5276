//! Assembles HGT or GeoTIFF files on a common grid into one map.

use std::path::Path;

use mipwave_types::Extent;

use super::{Georeference, HeightRaster, Spool, Storage};
use crate::heights::geotiff;
use crate::heights::options::HeightOptions;
use crate::heights::read::OpenFile;
use crate::{Error, FileError};

/// How far from the common grid a file's first and last samples may lie, in samples.
const MAX_MISALIGNMENT: f64 = 0.05;

struct Member<'a> {
    path: &'a Path,
    extent: Extent,
    georeference: Georeference,
}

/// Where files overlap, the one further south, and then further east, has precedence.
pub fn open(
    paths: &[&Path],
    options: &HeightOptions,
    temp_directory: &Path,
) -> Result<HeightRaster, FileError> {
    let mut members = paths
        .iter()
        .map(|path| describe_member(path, options).map_err(|error| error.at(path)))
        .collect::<Result<Vec<_>, _>>()?;
    members.sort_by(|left, right| {
        let [a, b] = [left.georeference, right.georeference];
        b.north.total_cmp(&a.north).then(a.west.total_cmp(&b.west)).then(left.path.cmp(right.path))
    });
    let first = members.first().expect("`paths` must not be empty");
    let west = members.iter().map(|member| member.georeference.west).fold(f64::INFINITY, f64::min);
    let grid = Georeference { west, ..first.georeference };

    let mut extent = Extent::new(0, 0);
    let mut origins = Vec::new();
    for member in &members {
        let origin = locate_member(member, &grid, first.path).map_err(|e| e.at(member.path))?;
        extent.width = extent.width.max(origin[0].saturating_add(member.extent.width));
        extent.height = extent.height.max(origin[1].saturating_add(member.extent.height));
        options.extent_limit().check(extent).map_err(|error| error.at(member.path))?;
        origins.push(origin);
    }

    let mut spool = Spool::create(extent, temp_directory).map_err(|error| error.at(first.path))?;
    let mut is_normalized = true;
    for (member, origin) in members.iter().zip(origins) {
        let result = copy_member(member.path, options, &mut spool, origin);
        is_normalized &= result.map_err(|error| error.at(member.path))?;
    }
    Ok(HeightRaster {
        extent,
        georeference: Some(grid),
        is_normalized,
        storage: Storage::Spool(spool),
    })
}

fn describe_member<'a>(path: &'a Path, options: &HeightOptions) -> Result<Member<'a>, Error> {
    let placed = match OpenFile::open(path, options)? {
        OpenFile::Raw(file) => file.find_georeference(path).map(|found| (file.extent, found)),
        OpenFile::Tiff(file) => {
            let description = geotiff::describe(file)?;
            description.georeference.map(|found| (description.extent, found))
        }
        OpenFile::Other { .. } => None,
    };
    let reason =
        "the file has no position; expected an unrotated GeoTIFF, or a name like N44W072.hgt";
    let (extent, georeference) = placed.ok_or_else(|| Error::invalid_data("mosaic", reason))?;
    Ok(Member { path, extent, georeference })
}

/// The column and row of `grid` at which `member` starts. `grid_path` is the file that defines it.
fn locate_member(
    member: &Member,
    grid: &Georeference,
    grid_path: &Path,
) -> Result<[u32; 2], Error> {
    let Georeference { west, north, spacing, unit, crs } = member.georeference;
    let mismatch = |property: &str| {
        let reason = format_args!("its {property} differs from that of {}", grid_path.display());
        Error::invalid_data("mosaic", reason)
    };
    if unit != grid.unit || crs.zip(grid.crs).is_some_and(|(own, other)| own != other) {
        return Err(mismatch("coordinate system"));
    }
    let locate = |axis: usize, offset: f64, len: u32| {
        let start = offset / grid.spacing[axis];
        if (spacing[axis] / grid.spacing[axis] - 1.0).abs() * f64::from(len) > MAX_MISALIGNMENT {
            Err(mismatch("sample spacing"))
        } else if (start - start.round()).abs() > MAX_MISALIGNMENT {
            Err(mismatch("grid alignment"))
        } else {
            Ok(start.round() as u32)
        }
    };
    let Extent { width, height } = member.extent;
    Ok([locate(0, west - grid.west, width)?, locate(1, grid.north - north, height)?])
}

/// Returns whether the file's values are floats without a scale.
fn copy_member(
    path: &Path,
    options: &HeightOptions,
    spool: &mut Spool,
    origin: [u32; 2],
) -> Result<bool, Error> {
    let mut raster = match OpenFile::open(path, options)? {
        OpenFile::Raw(file) => HeightRaster::from_raw(file, path, options)?,
        OpenFile::Tiff(file) | OpenFile::Other { file, .. } => {
            return geotiff::copy_to_spool(file, path, options, spool, origin);
        }
    };
    let Extent { width, height } = raster.extent;
    let mut row = vec![0.0; width as usize];
    for y in 0..height {
        raster.read_rect([0, y], width, &mut row)?;
        spool.write_ground([origin[0], origin[1] + y], &mut row)?;
    }
    Ok(raster.is_normalized)
}
