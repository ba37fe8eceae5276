//! The entry points, which split the texels into groups of 16 blocks for a format's encoder.

use fearless_simd::{Level, Simd, dispatch};
use mipwave_types::Compression;

use crate::channel::{self, ChannelEncoder};
use crate::error::{Error, check_rows};
use crate::fit::cutoff::Cutoff;
use crate::group::{BlockGroup, BlockQueue, OutputOffsets};
use crate::lanes::{LANES, splat};
use crate::solid_cache::SolidBlockCache;
use crate::stages::StagedEncoder;
use crate::texels::{Texels, load_block_row};
use crate::{Format, astc, bc1, bc3, bc4, bc7, eac, etc2};

/// Encodes `texels` into rows of blocks that start `pitch` bytes apart in `blocks`.
///
/// Blocks that extend past the right or bottom edge repeat the edge's texels. Bytes between the
/// rows are not modified. An sRGB `format` gives the same bytes as its linear variant.
///
/// # Errors
/// If `format` is uncompressed, or `pitch` or `blocks` is too small. Nothing is written then.
pub fn encode(
    level: Level,
    format: Format,
    texels: Texels<'_>,
    blocks: &mut [u8],
    pitch: usize,
) -> Result<(), Error> {
    if !format.is_compressed() {
        return Err(Error::UnsupportedFormat { format });
    }
    check_rows(
        blocks.len(),
        format.row_count(texels.height),
        format.row_bytes(texels.width),
        pitch,
    )?;
    if texels.width > 0 {
        let job = Job { level, format: format.to_linear(), texels, pitch };
        dispatch!(level, simd => job.run(simd, blocks));
    }
    Ok(())
}

/// Like [`encode`], into a new buffer of tightly packed rows, with the CPU's best instruction set.
///
/// # Errors
/// If `format` is uncompressed.
pub fn encode_to_vec(format: Format, texels: Texels<'_>) -> Result<Vec<u8>, Error> {
    let pitch = format.row_bytes(texels.width);
    let mut blocks = vec![0; pitch * format.row_count(texels.height)];
    encode(Level::new(), format, texels, &mut blocks, pitch)?;
    Ok(blocks)
}

/// Encodes a group into the output buffer.
type GroupEncoder<'a> = dyn FnMut(&BlockGroup, &mut [u8]) + 'a;

/// The validated arguments of [`encode`].
#[derive(Clone, Copy)]
struct Job<'a> {
    level: Level,
    format: Format,
    texels: Texels<'a>,
    pitch: usize,
}

impl Job<'_> {
    /// Runs the format's encoder. A new format adds its arm here.
    fn run<S: Simd>(&self, simd: S, output: &mut [u8]) {
        let mut for_each_group = |encoder: &mut GroupEncoder| self.for_each_group(output, encoder);
        let planes = &mut [[splat(simd, 0); 16]; 4];
        let Texels { alpha_cutoff, rms_error, are_normals, .. } = self.texels;
        let cutoff = alpha_cutoff.map(|cutoff| Cutoff(cutoff.get().into()));
        let encode_channel: ChannelEncoder<S> = match self.format.compression() {
            Some(Compression::Bc) => bc4::encode_channel,
            _ => eac::encode_channel,
        };
        match self.format {
            Format::Bc1 => {
                let cutoff = cutoff.map_or(bc1::DEFAULT_CUTOFF, |cutoff| cutoff.0);
                for_each_group(&mut |group, out| bc1::encode(simd, group, cutoff, planes, out));
            }
            Format::Bc1Opaque => {
                for_each_group(&mut |group, out| bc1::encode(simd, group, 0, planes, out));
            }
            Format::Bc3 => {
                for_each_group(&mut |group, out| bc3::encode(simd, group, cutoff, planes, out));
            }
            Format::Bc4 | Format::EacR11 => for_each_group(&mut |group, out| {
                channel::encode_red(simd, encode_channel, group, planes, out);
            }),
            Format::Bc5 | Format::EacRg11 => for_each_group(&mut |group, out| {
                channel::encode_red_green(simd, encode_channel, group, are_normals, planes, out);
            }),
            Format::Etc2 => for_each_group(&mut |group, out| {
                etc2::encode_rgb(simd, group, planes, out);
            }),
            Format::Etc2Rgba => for_each_group(&mut |group, out| {
                etc2::encode_rgba(simd, group, cutoff, planes, out);
            }),
            Format::Bc7 | Format::Astc => {
                let stages =
                    if self.format == Format::Bc7 { bc7::stages() } else { astc::stages() };
                let mut encoder = StagedEncoder::new(simd, stages, rms_error, cutoff, planes);
                for_each_group(&mut |group, out| encoder.encode(group, out));
                encoder.flush(output);
            }
            format => unreachable!("{format} has a row in the format table, but no encoder"),
        }
    }

    /// Encodes runs of 16 whole blocks without copying them, and gathers the remainder of each row
    /// into further groups.
    fn for_each_group(&self, output: &mut [u8], encoder: &mut GroupEncoder) {
        let Self { format, texels, pitch, .. } = *self;
        let block_bytes = format.block_bytes();
        let run_count = texels.width / (4 * LANES);
        let mut solid_cache = SolidBlockCache::default();
        let mut remainder = BlockQueue::default();
        for block_y in 0..texels.height.div_ceil(4) {
            let strip = texels.strip(block_y);
            let offset = |block_x: usize| block_y * pitch + block_x * block_bytes;

            let runs = strip.map(|row| row.as_chunks().0.as_chunks().0);
            for run in 0..run_count {
                let rows = std::array::from_fn(|y| &runs[y][run]);
                let start = offset(run * LANES);
                let run_output = &mut output[start..][..LANES * block_bytes];
                if !solid_cache
                    .try_write(rows, run_output, |row, blocks| self.encode_solid(row, blocks))
                {
                    encoder(&BlockGroup { rows, offsets: OutputOffsets::Run(start) }, output);
                }
            }

            for block_x in run_count * LANES..texels.width.div_ceil(4) {
                let rows = std::array::from_fn(|y| load_block_row(strip[y], block_x));
                remainder.push(rows, offset(block_x));
                if remainder.is_full() {
                    remainder.take().inspect(|group| encoder(group, output));
                }
            }
        }
        remainder.take().inspect(|group| encoder(group, output));
    }

    /// Fills `blocks` with the encoding of the solid `row` of texels.
    fn encode_solid(&self, row: &[u8], blocks: &mut [u8; 16]) {
        let width = 4 * blocks.len() / self.format.block_bytes();
        encode(self.level, self.format, self.texels.with_row(row, width), blocks, 16)
            .expect("a run is wider than two blocks");
    }
}
