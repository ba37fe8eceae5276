//! Maps that may not fit in memory: one large raw or TIFF file, or a mosaic of adjacent files.

mod georeference;
mod mosaic;
mod spool;

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use mipwave_types::Extent;

pub use self::georeference::MapPosition;
pub(super) use self::georeference::{Georeference, HorizontalUnit};
pub(super) use self::spool::Spool;
use super::geotiff;
use super::grid::Conversion;
use super::options::HeightOptions;
use super::raw::RawFile;
use super::read::{DecodedHeights, OpenFile, spans_unit_range};
use crate::{Error, FileError, source};

/// How a [`HeightRaster`] holds its samples.
#[derive(Clone, Debug)]
pub struct RasterOptions {
    /// The directory for an unnamed temporary file of 4 bytes a sample, which a large TIFF file or
    /// a mosaic needs.
    pub temp_directory: PathBuf,
    /// Raw and TIFF files with more samples are not loaded whole. Other formats always are.
    pub max_loaded_samples: u64,
}

impl Default for RasterOptions {
    /// The system's temporary directory, and 4096x4096 samples.
    fn default() -> Self {
        Self { temp_directory: std::env::temp_dir(), max_loaded_samples: 1 << 24 }
    }
}

/// A map that is read a rectangle at a time, in meters, with NaN for holes.
pub struct HeightRaster {
    extent: Extent,
    georeference: Option<Georeference>,
    is_normalized: bool,
    storage: Storage,
}

enum Storage {
    Memory(Vec<f32>),
    Raw(RawFile<BufReader<File>>, Conversion),
    Spool(Spool),
}

impl HeightRaster {
    /// Opens one height file of any format, or several HGT or GeoTIFF files on a common grid.
    ///
    /// A mosaic covers the files' bounding box, with holes where there is no file.
    ///
    /// # Errors
    /// As [`DecodedHeights::read`], if the files do not form a mosaic of at most 65536 a side, or
    /// if the temporary file cannot be written.
    ///
    /// # Panics
    /// If `paths` is empty.
    pub fn open(
        paths: &[&Path],
        options: &HeightOptions,
        raster_options: &RasterOptions,
    ) -> Result<Self, FileError> {
        let mut raster = match paths {
            [path] => Self::open_file(path, options, raster_options).map_err(|e| e.at(path))?,
            _ => mosaic::open(paths, options, &raster_options.temp_directory)?,
        };
        raster.is_normalized &= options.range.is_none();
        if raster.is_normalized && !matches!(raster.storage, Storage::Memory(_)) {
            let rows = raster.read_sparse_rows().map_err(|error| error.at(paths[0]))?;
            raster.is_normalized = spans_unit_range(&rows);
        }
        Ok(raster)
    }

    fn open_file(
        path: &Path,
        options: &HeightOptions,
        raster_options: &RasterOptions,
    ) -> Result<Self, Error> {
        let is_large = |extent: Extent| extent.area() > raster_options.max_loaded_samples;
        let georeference = match OpenFile::open(path, options)? {
            OpenFile::Raw(file) if is_large(file.extent) => {
                return Self::from_raw(file, path, options);
            }
            OpenFile::Raw(file) => file.find_georeference(path),
            OpenFile::Tiff(file) => {
                let geotiff::Description { extent, orientation, georeference } =
                    geotiff::describe(file)?;
                if is_large(extent) && !orientation.transpose {
                    options.check_extent(extent)?;
                    let mut spool = Spool::create(extent, &raster_options.temp_directory)?;
                    let file = source::open(path)?;
                    let is_normalized =
                        geotiff::copy_to_spool(file, path, options, &mut spool, [0, 0])?;
                    return Ok(Self {
                        extent,
                        georeference,
                        is_normalized,
                        storage: Storage::Spool(spool),
                    });
                }
                georeference
            }
            OpenFile::Other { .. } => None,
        };
        let DecodedHeights { heights, is_normalized } =
            DecodedHeights::read(path, options).map_err(|error| error.cause)?;
        let storage = Storage::Memory(heights.samples);
        Ok(Self { extent: heights.extent, georeference, is_normalized, storage })
    }

    fn from_raw(
        file: RawFile<BufReader<File>>,
        path: &Path,
        options: &HeightOptions,
    ) -> Result<Self, Error> {
        let declarations = file.create_grid(Extent::new(1, 1), options)?;
        Ok(Self {
            extent: file.extent,
            georeference: file.find_georeference(path),
            is_normalized: declarations.is_unscaled_float(),
            storage: Storage::Raw(file, declarations.conversion(options)),
        })
    }

    /// The width and height.
    pub fn extent(&self) -> Extent {
        self.extent
    }

    /// The position and spacing that GeoTIFF tags or an HGT file's name give.
    pub fn position(&self) -> Option<MapPosition> {
        self.georeference.map(|georeference| georeference.to_meters(self.extent))
    }

    /// As [`DecodedHeights::is_normalized`]. For a map that is not loaded, it is judged by 64 rows.
    pub fn is_normalized(&self) -> bool {
        self.is_normalized
    }

    /// Fills `heights` with rows of `width` samples, from column `x` of row `y` down.
    ///
    /// # Errors
    /// If the file has become unreadable.
    ///
    /// # Panics
    /// If those rows do not lie within the map.
    pub fn read_rect(
        &mut self,
        [x, y]: [u32; 2],
        width: u32,
        heights: &mut [f32],
    ) -> Result<(), Error> {
        for (y, row) in (y..).zip(heights.chunks_exact_mut(width as usize)) {
            assert!(x + width <= self.extent.width && y < self.extent.height, "out of range");
            match &mut self.storage {
                Storage::Memory(samples) => {
                    let start = y as usize * self.extent.width as usize + x as usize;
                    row.copy_from_slice(&samples[start..][..row.len()]);
                }
                Storage::Raw(file, conversion) => {
                    file.read_run([x, y], row)?;
                    conversion.apply(row);
                }
                Storage::Spool(spool) => spool.read_run([x, y], row)?,
            }
        }
        Ok(())
    }

    fn read_sparse_rows(&mut self) -> Result<Vec<f32>, Error> {
        let Extent { width, height } = self.extent;
        let rows = (0..height).step_by(height.div_ceil(64) as usize);
        let mut heights = vec![0.0; rows.len() * width as usize];
        for (y, row) in rows.zip(heights.chunks_exact_mut(width as usize)) {
            self.read_rect([0, y], width, row)?;
        }
        Ok(heights)
    }
}
