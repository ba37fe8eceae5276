//! Encoding of a whole file in bounded memory, with two passes over the source.
//!
//! `survey` reads every row, and keeps the height bounds and an overview mip. The overview's tiles
//! are encoded first. Each is then the root of a subtree that one window of the source covers.

mod measure;
mod options;
mod quantizer;
mod source;
mod spool;
mod subtree;
mod survey;

use std::io::{Cursor, Read, Seek, Write};

use mipwave_heightmap::Transcoder;
use mipwave_wavelet::Metadata;

pub use self::measure::{ErrorSummary, StageErrors};
pub use self::options::Options;
use self::quantizer::select_quantizer;
pub use self::source::HeightSource;
use self::source::Window;
use self::spool::Spool;
use self::subtree::SubtreeEncoder;
use self::survey::Survey;
use crate::{Error, HeightBounds, Heights, MipLevel, TILE_SIZE, TileGrid, WorldInfo};

/// The most samples in the overview, and so in a window: 64 MiB of heights.
const MAX_OVERVIEW_SAMPLES: u64 = 1 << 24;
/// The approximate share of the time that the survey takes.
const SURVEY_SHARE: f64 = 0.15;

/// What [`encode_to`] found and wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// The length of the file.
    pub file_bytes: u64,
    /// The lowest and highest heights of the source.
    pub bounds: HeightBounds,
    /// The parameters in the header, such as the detected sea level.
    pub metadata: Metadata,
    /// The errors of mip 0, if [`Options::measure_errors`] is set.
    pub errors: Option<StageErrors>,
}

/// Encodes a map that is in memory as a `.mwh` file with wavelet storage.
///
/// # Errors
/// If a side exceeds 65536, or `options` are invalid.
pub fn encode(heights: Heights<impl AsRef<[f32]>>, options: &Options) -> Result<Vec<u8>, Error> {
    let mut file = Vec::new();
    encode_to(&mut heights.as_view(), options, Cursor::new(Vec::new()), &mut file, |_| {})?;
    Ok(file)
}

/// Encodes a map of any size, in about 300 MB of memory at most, plus 2 MB for each thread.
///
/// `spool` is empty temporary storage as large as the output, such as a temporary file.
/// `report_progress` receives the completed fraction of the work.
///
/// # Errors
/// As for [`encode`], and if reading `source` or writing `spool` or `output` fails.
pub fn encode_to(
    source: &mut dyn HeightSource,
    options: &Options,
    mut spool: impl Read + Write + Seek,
    mut output: impl Write,
    mut report_progress: impl FnMut(f64),
) -> Result<Summary, Error> {
    options.validate(source.extent())?;
    let grid = TileGrid::new(source.extent());
    let overview_level = (0..=u8::MAX)
        .map(MipLevel)
        .find(|&level| grid.level_extent(level).area() <= MAX_OVERVIEW_SAMPLES)
        .expect("the levels shrink to one sample");
    let mut spool = Spool::new(grid, &mut spool);
    let (header, mut summary) =
        encode_tiles(source, options, overview_level, &mut spool, &mut report_progress)?;
    output.write_all(&header).map_err(Error::Write)?;
    summary.file_bytes = header.len() as u64 + spool.copy_to(&mut output).map_err(Error::Write)?;
    Ok(summary)
}

/// Appends every tile to `spool`, and returns the header.
fn encode_tiles(
    source: &mut dyn HeightSource,
    options: &Options,
    overview_level: MipLevel,
    spool: &mut Spool<'_>,
    report_progress: &mut dyn FnMut(f64),
) -> Result<(Vec<u8>, Summary), Error> {
    let grid = TileGrid::new(source.extent());
    let mut report_survey = |fraction| report_progress(SURVEY_SHARE * fraction);
    let Survey { overview, bounds, exact_scale } =
        Survey::run(source, overview_level, &mut report_survey)?;
    let sea_level = options.sea_level.resolve(overview.as_heights())?;
    let (quantizer, max_error) =
        select_quantizer(options.max_error, bounds.total(), sea_level, exact_scale);
    let block_bits = options.block_format.bits_per_sample() as u8;
    let metadata =
        Metadata { block_bits, quantizer, max_error, sea_level, placement: options.placement };
    let transcoder = options.measure_errors.then(|| Transcoder::new(&metadata, bounds.total()));
    let encoder = SubtreeEncoder { grid, quantizer, simd: options.simd, transcoder };

    let mut encoded = encoder.encode_overview(&overview);
    drop(overview);
    let mut errors = StageErrors::default();
    spool.append(&encoded.chunks)?;
    errors.add(&encoded.errors);
    let subtree_roots = std::mem::take(&mut encoded.leaves);
    let window_count = subtree_roots.len();
    for (index, root) in subtree_roots.into_iter().enumerate() {
        let origin = root.id().origin().map(|coordinate| coordinate << overview_level.0);
        let window = Window::read(source, origin, TILE_SIZE << overview_level.0)?;
        let encoded = encoder.encode_children(&window, &root);
        spool.append(&encoded.chunks)?;
        errors.add(&encoded.errors);
        let fraction = (index + 1) as f64 / window_count as f64;
        report_progress(SURVEY_SHARE + (1.0 - SURVEY_SHARE) * fraction);
    }
    report_progress(1.0);

    let header = WorldInfo::write_header(grid, &metadata, &bounds, spool.index())?;
    let errors = options.measure_errors.then_some(errors);
    Ok((header, Summary { file_bytes: 0, bounds: bounds.total(), metadata, errors }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Extent;

    #[test]
    fn bytes_do_not_depend_on_the_overview_level() {
        let extent = Extent::new(1100, 530);
        let samples = (0..extent.area()).map(|i| (i % 1100 * (i / 1100) % 977) as f32 * 0.013);
        let mut heights = Heights::new(extent, samples.collect::<Vec<_>>()).unwrap();
        let options = Options::new(0.05);
        let expected = encode(heights.as_view(), &options).unwrap();
        for level in [1, 2, 3].map(MipLevel) {
            let mut storage = Cursor::new(Vec::new());
            let mut spool = Spool::new(TileGrid::new(extent), &mut storage);
            let (mut file, _) =
                encode_tiles(&mut heights, &options, level, &mut spool, &mut |_| {}).unwrap();
            spool.copy_to(&mut file).unwrap();
            assert!(file == expected, "{level} changes the file");
        }
    }
}
