//! Decoding of samples and rectangles, dispatched on block format and instruction set.

use fearless_simd::{dispatch, prelude::*};

use crate::classic::ClassicKernel;
use crate::dense::{DenseKernel, FixedPointScale};
use crate::format::{Block, MAX_BLOCK_SAMPLES};
use crate::kernel::{Kernel, MAX_BATCH_LEN, batch_len};
use crate::layout::Level;
use crate::rect::copy_rect;
use crate::sea::Sea;
use crate::{Extent, Format, Layout, Rect, SimdLevel};

/// The per-map parameters that decoding a block needs.
#[derive(Clone, Copy)]
pub(crate) struct Decoder {
    pub format: Format,
    pub scale: FixedPointScale,
    pub sea: Sea,
    pub simd: SimdLevel,
}

/// Evaluates `$body`, monomorphized for the decoder's instruction set and kernel.
macro_rules! with_kernel {
    ($decoder:expr, |$simd:ident, $kernel:ident| $body:expr) => {
        with_kernel!(@ $decoder, $simd, $kernel, $body,
            Classic => ClassicKernel,
            Dense8 => DenseKernel::<4, 4, 16> { scale: $decoder.scale, sea: $decoder.sea },
            Dense4 => DenseKernel::<8, 4, 32> { scale: $decoder.scale, sea: $decoder.sea },
            Dense2 => DenseKernel::<8, 8, 64> { scale: $decoder.scale, sea: $decoder.sea })
    };
    (@ $decoder:expr, $simd:ident, $kernel:ident, $body:expr, $($format:ident => $value:expr),*) => {
        match $decoder.format {
            $(Format::$format => {
                let $kernel = $value;
                dispatch!($decoder.simd, $simd => $body)
            })*
        }
    };
}

impl Decoder {
    #[inline]
    pub fn new(layout: &Layout, sea: Sea, simd: SimdLevel) -> Self {
        Self { format: layout.format, scale: layout.scale, sea, simd }
    }

    /// Decodes sample (`x`, `y`) of `block`.
    pub fn decode_sample(&self, block: &Block, x: u32, y: u32) -> f32 {
        with_kernel!(self, |simd, kernel| kernel.decode_sample(simd, block, x as usize, y as usize))
    }

    /// Decodes every sample of `block` into the start of an array, row by row.
    #[cfg(feature = "encoder")]
    pub fn decode_block(&self, block: Block) -> [f32; MAX_BLOCK_SAMPLES] {
        let mut heights = [0.0; _];
        let rect = self.format.block_extent().into();
        self.decode_rect(Extent::new(1, 1), &[block], rect, &mut heights);
        heights
    }

    /// Decodes `rect`, in samples, out of a `grid` of full-size `blocks`.
    fn decode_rect(&self, grid: Extent, blocks: &[Block], rect: Rect, out: &mut [f32]) {
        with_kernel!(self, |simd, kernel| decode_batches(simd, kernel, grid, blocks, rect, out));
    }
}

#[inline(always)]
fn decode_batches<S: Simd, K: Kernel>(
    simd: S,
    kernel: K,
    grid: Extent,
    blocks: &[Block],
    rect: Rect,
    out: &mut [f32],
) {
    let block_rect = rect.cells(K::BLOCK_EXTENT);
    let batch_len = batch_len::<S>();
    let mut scratch = K::Scratch::default();
    // Receives the batches that extend past `rect`.
    let mut edge_buffer = [0.0; MAX_BATCH_LEN * MAX_BLOCK_SAMPLES];
    for row in block_rect.rows() {
        let first_index = Rect::from(grid).index(block_rect.x, row);
        let batches = blocks[first_index..][..block_rect.width as usize].chunks(batch_len);
        for (batch, column) in batches.zip(block_rect.columns().step_by(batch_len)) {
            let batch_rect = Rect::new(column, row, batch_len as u32, 1).scaled(K::BLOCK_EXTENT);
            let overlap = batch_rect.clipped(rect);
            let (target, pitch) = if overlap == batch_rect {
                (&mut out[rect.index(batch_rect.x, batch_rect.y)..], rect.width)
            } else {
                (&mut edge_buffer[..], batch_rect.width)
            };
            kernel.decode_batch(simd, batch, &mut scratch, target, pitch as usize);
            if overlap != batch_rect {
                copy_rect(overlap, (batch_rect, &edge_buffer), (rect, out));
            }
        }
    }
}

/// The blocks of one mip with their decoder, whether they lie in a map or in a file.
#[derive(Clone, Copy)]
pub(crate) struct LevelView<'a> {
    pub decoder: Decoder,
    pub level: Level,
    pub blocks: &'a [Block],
}

impl LevelView<'_> {
    /// Decodes `rect` into `out`. The caller checks that `rect` lies within the level.
    pub fn decode_rect(&self, rect: Rect, out: &mut [f32]) {
        if self.level.is_exact() || out.is_empty() {
            for ((x, y), height) in rect.points().zip(out) {
                let block = &self.blocks[Rect::from(self.level.grid).index(x, y)];
                *height = self.decoder.decode_sample(block, 0, 0);
            }
        } else {
            self.decoder.decode_rect(self.level.grid, self.blocks, rect, out);
        }
    }

    pub fn decode_to_vec(&self, rect: Rect) -> Vec<f32> {
        let mut heights = vec![0.0; rect.extent().area() as usize];
        self.decode_rect(rect, &mut heights);
        heights
    }

    /// Decodes the level from the top, and passes each strip of rows to `visit`.
    pub fn for_each_strip(&self, mut visit: impl FnMut(Rect, &[f32])) {
        let mut heights = Vec::new();
        for strip in Rect::strips(self.level.extent) {
            heights.resize(strip.extent().area() as usize, 0.0);
            self.decode_rect(strip, &mut heights);
            visit(strip, &heights);
        }
    }

    /// The lowest and highest heights, or `None` if every sample is a hole.
    pub fn height_range(&self) -> Option<[f32; 2]> {
        let mut low = f32::INFINITY;
        let mut high = f32::NEG_INFINITY;
        self.for_each_strip(|_, heights| {
            low = heights.iter().copied().fold(low, f32::min);
            high = heights.iter().copied().fold(high, f32::max);
        });
        (low <= high).then_some([low, high])
    }
}
