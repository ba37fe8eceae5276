//! The working memory for decoding one strip.

use mipwave_coefficients::{BLOCK_WIDTH, SymbolBuffers};
use mipwave_types::{Format, MipLevel};

use super::block_modes::ModeBuffers;
use super::fills::FillBuffers;
use crate::buffer::{AlignedBuffer, MAX_LANES};
use crate::format::{BlockGrid, StripLayout};
use crate::output::RowWriter;
use crate::texture::Texture;

/// The buffers that decoding a strip needs. One per thread can serve any number of decoders.
///
/// Each buffer grows on demand and never shrinks.
#[derive(Clone, Debug, Default)]
pub struct Scratch {
    pub(super) coefficients: SectionBuffers,
    pub(super) modes: ModeBuffers,
    pub(super) fills: FillBuffers,
    pub(super) output: OutputBuffers,
}

#[derive(Clone, Debug, Default)]
pub(super) struct OutputBuffers {
    pub corrections: SectionBuffers,
    /// Two rows of every plane, rounded to 8 bits.
    pub rounded_rows: AlignedBuffer,
    /// RGBA rows for the block encoder.
    pub staging: Vec<u8>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct SectionBuffers {
    pub symbols: SymbolBuffers,
    pub residuals: AlignedBuffer,
}

impl Scratch {
    /// The most heap memory that decoding one strip of `level` into `format` adds to a scratch.
    pub fn required_memory(texture: &Texture, level: MipLevel, format: Format) -> usize {
        let extent = texture.extent().mip(level);
        let plane_count = texture.channels_in_use().count();
        let width = extent.width as usize;
        let height = StripLayout::new(extent).row_range(0).len();
        let params = texture.metadata.levels.get(level.index()).copied().unwrap_or_default();
        let grid = BlockGrid::for_coefficients(width, height, plane_count);
        let correction_grid =
            params.correction.map(|_| BlockGrid::for_corrections(width, height, plane_count));
        SectionBuffers::required_memory(grid)
            + params.fine_steps.map_or(0, |_| ModeBuffers::required_memory(grid))
            + FillBuffers::required_memory(params.max_fill_count.into(), plane_count)
            + correction_grid.map_or(0, SectionBuffers::required_memory)
            + AlignedBuffer::required_memory(plane_count * width.next_multiple_of(2 * MAX_LANES))
            + RowWriter::staging_bytes(format, width, height)
    }

    /// The heap memory that the buffers hold.
    pub fn heap_bytes(&self) -> usize {
        self.coefficients.heap_bytes()
            + self.modes.heap_bytes()
            + self.fills.heap_bytes()
            + self.output.corrections.heap_bytes()
            + self.output.rounded_rows.heap_bytes()
            + self.output.staging.len()
    }
}

impl SectionBuffers {
    fn required_memory(grid: BlockGrid) -> usize {
        SymbolBuffers::required_memory(grid.block_count())
            + AlignedBuffer::required_memory(grid.row_buffer_len() * BLOCK_WIDTH)
    }

    fn heap_bytes(&self) -> usize {
        self.symbols.heap_bytes() + self.residuals.heap_bytes()
    }
}
