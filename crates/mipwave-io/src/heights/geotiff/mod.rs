//! Heights from TIFF and GeoTIFF, with the meaning that GDAL gives them.

mod georeference;
mod metadata;
mod units;

use std::path::Path;

use mipwave_types::Extent;
use tiff::tags::{PhotometricInterpretation as Photometric, SampleFormat};

use self::metadata::BandMetadata;
use super::grid::Grid;
use super::options::HeightOptions;
use super::raster::{Georeference, Spool};
use super::sample_type::{ByteOrder, SampleType};
use crate::Error;
use crate::images::raster::to_channels;
use crate::orientation::Orientation;
use crate::source::{self, Source};
use crate::tiff_file::{Run, TiffFile};

/// Reads `source`, which was opened at `path`, with the sidecar files that GDAL keeps beside it.
pub(super) fn read(
    mut source: impl Source,
    path: &Path,
    options: &HeightOptions,
) -> Result<Grid, Error> {
    let mut file = TiffFile::open(&mut source)?;
    let extent = file.extent;
    let (mut grid, bands) = create_grid(&mut file, path, extent, options)?;
    read_samples(file, &bands, &mut grid, |_, _| Ok(()))?;
    visit_masked_runs(source, path, extent, |x, y, len| {
        grid.run_mut(x, y, len).fill(f32::NAN);
        Ok(())
    })?;
    Ok(grid)
}

/// What a file declares of its size and position, without its samples.
pub(super) struct Description {
    /// As stored, before `orientation`.
    pub extent: Extent,
    pub orientation: Orientation,
    pub georeference: Option<Georeference>,
}

pub(super) fn describe(source: impl Source) -> Result<Description, Error> {
    let mut file = TiffFile::open(source)?;
    Ok(Description {
        extent: file.extent,
        orientation: georeference::find_orientation(&mut file)?,
        georeference: georeference::find_georeference(&mut file)?,
    })
}

/// Like [`read`], one strip or tile at a time, into the area of `spool` that starts at `origin`.
/// The file must not be transposed. Returns whether its values are floats without a scale.
pub(super) fn copy_to_spool(
    mut source: impl Source,
    path: &Path,
    options: &HeightOptions,
    spool: &mut Spool,
    origin: [u32; 2],
) -> Result<bool, Error> {
    let mut file = TiffFile::open(&mut source)?;
    let extent = file.extent;
    let (mut row, bands) = create_grid(&mut file, path, Extent::new(extent.width, 1), options)?;
    let conversion = row.conversion(options);
    let Orientation { flip_x, flip_y, .. } = row.orientation;
    let locate_run = |x: usize, y: usize, len: usize| {
        let x = if flip_x { extent.width - (x + len) as u32 } else { x as u32 };
        let y = if flip_y { extent.height - 1 - y as u32 } else { y as u32 };
        [origin[0] + x, origin[1] + y]
    };
    read_samples(file, &bands, &mut row, |run, heights| {
        conversion.apply(heights);
        if flip_x {
            heights.reverse();
        }
        spool.write_ground(locate_run(run.x, run.y, run.len), heights)
    })?;
    visit_masked_runs(source, path, extent, |x, y, len| {
        spool.write_run(locate_run(x, y, len), &vec![f32::NAN; len])
    })?;
    Ok(row.is_unscaled_float())
}

/// A grid of `extent` with the file's declarations, and the bands that hold the heights.
fn create_grid(
    file: &mut TiffFile<impl Source>,
    path: &Path,
    extent: Extent,
    options: &HeightOptions,
) -> Result<(Grid, Vec<usize>), Error> {
    let sample_type = get_sample_type(file)?;
    let bands = select_bands(file, options.channel.as_deref())?;
    let mut grid = Grid::new(extent, sample_type, to_channels(bands.len() as u8)?, options)?;
    if file.bits_per_sample < 8 {
        grid.full_scale = [0.0, f64::from((1 << file.bits_per_sample) - 1)];
    }
    let metadata = BandMetadata::read(file, path, bands[0])?;
    grid.nodata = metadata.nodata;
    if options.range.is_none() {
        grid.scale = metadata.to_meters()?;
    }
    grid.orientation = georeference::find_orientation(file)?;
    Ok((grid, bands))
}

fn get_sample_type(file: &TiffFile<impl Source>) -> Result<SampleType, Error> {
    use SampleFormat::{IEEEFP, Int, Uint};
    Ok(match (file.sample_format, file.bits_per_sample) {
        (Uint, ..=8) => SampleType::U8,
        (Uint, 16) => SampleType::U16,
        (Uint, 32) => SampleType::U32,
        (Uint, 64) => SampleType::U64,
        (Int, 8) => SampleType::I8,
        (Int, 16) => SampleType::I16,
        (Int, 32) => SampleType::I32,
        (Int, 64) => SampleType::I64,
        (IEEEFP, 16) => SampleType::F16,
        (IEEEFP, 32) => SampleType::F32,
        (IEEEFP, 64) => SampleType::F64,
        _ => return Err(file.unsupported_layout("integer or floating-point heights")),
    })
}

/// The indices of the one gray band or the three color bands, and then of any alpha band.
fn select_bands(
    file: &mut TiffFile<impl Source>,
    requested: Option<&str>,
) -> Result<Vec<usize>, Error> {
    let alpha = file.find_alpha().map(|alpha| alpha.band);
    let band_numbers: Vec<_> = (1..=file.band_count).map(|number| number.to_string()).collect();
    let data_band_count = file.band_count - usize::from(alpha.is_some());
    let mut bands = match (file.photometric, requested) {
        (Photometric::BlackIsZero | Photometric::WhiteIsZero | Photometric::RGB, Some(name)) => {
            let band = band_numbers.iter().position(|number| number == name);
            let name = name.to_owned();
            vec![band.ok_or(Error::ChannelNotFound { name, channels: band_numbers })?]
        }
        (Photometric::BlackIsZero | Photometric::WhiteIsZero, None) if data_band_count > 1 => {
            return Err(Error::AmbiguousChannel { channels: band_numbers });
        }
        (Photometric::BlackIsZero | Photometric::WhiteIsZero, None) => vec![0],
        (Photometric::RGB, None) if data_band_count >= 3 => vec![0, 1, 2],
        _ => return Err(file.unsupported_layout("one gray band of heights")),
    };
    bands.extend(alpha.filter(|alpha| !bands.contains(alpha)));
    Ok(bands)
}

/// Stores each run in `grid`, and then passes its stored values to `finish_run`.
fn read_samples(
    file: TiffFile<impl Source>,
    bands: &[usize],
    grid: &mut Grid,
    mut finish_run: impl FnMut(&Run, &mut [f32]) -> Result<(), Error>,
) -> Result<(), Error> {
    let sample_type = get_sample_type(&file)?;
    let band_count = file.band_count;
    let mut stored = Vec::new();
    let mut selected = Vec::new();
    file.for_each_run(|run| {
        if let Some(bytes) = run.bytes {
            stored.resize(run.len * band_count, 0.0);
            sample_type.decode(ByteOrder::NATIVE, bytes, &mut stored);
            let has_other_bands = !bands.iter().copied().eq(0..band_count);
            selected.clear();
            for texel in stored.chunks_exact(band_count).take_while(|_| has_other_bands) {
                selected.extend(bands.iter().map(|&band| texel[band]));
            }
            grid.store_texels(run.x, run.y, if has_other_bands { &selected } else { &stored })?;
        } else {
            // GDAL omits a chunk that holds only the no-data value, or only 0 if there is none.
            let value = grid.nodata.unwrap_or(0.0);
            grid.run_mut(run.x, run.y, run.len).fill(value);
        }
        finish_run(&run, grid.run_mut(run.x, run.y, run.len))
    })
}

/// Calls `visit` with the x, y and length of each run that the file's mask or its sidecar hides.
fn visit_masked_runs(
    source: impl Source,
    path: &Path,
    extent: Extent,
    visit: impl FnMut(usize, usize, usize) -> Result<(), Error>,
) -> Result<(), Error> {
    let mask_path = path.with_added_extension("msk");
    if let Some(mask) = TiffFile::open_mask(source)? {
        visit_zero_runs(mask, extent, visit)
    } else if mask_path.is_file() {
        let read = |mask_source| visit_zero_runs(TiffFile::open(mask_source)?, extent, visit);
        source::open(&mask_path).and_then(read).map_err(|error| Error::invalid_data(".msk", error))
    } else {
        Ok(())
    }
}

/// Visits the runs in which the first band of `mask` is 0.
fn visit_zero_runs(
    mask: TiffFile<impl Source>,
    extent: Extent,
    mut visit: impl FnMut(usize, usize, usize) -> Result<(), Error>,
) -> Result<(), Error> {
    if mask.extent != extent || mask.bits_per_sample > 8 {
        let found = format!("{} with {} bits", mask.extent, mask.bits_per_sample);
        let reason = format_args!("its mask is {found}, not {extent} with 1 to 8");
        return Err(Error::invalid_data("TIFF", reason));
    }
    let band_count = mask.band_count;
    mask.for_each_run(|run| {
        let is_zero = |index: usize| run.bytes.is_none_or(|bytes| bytes[index * band_count] == 0);
        let mut end = 0;
        while let Some(start) = (end..run.len).find(|&index| is_zero(index)) {
            end = (start..run.len).find(|&index| !is_zero(index)).unwrap_or(run.len);
            visit(run.x + start, run.y, end - start)?;
        }
        Ok(())
    })
}
