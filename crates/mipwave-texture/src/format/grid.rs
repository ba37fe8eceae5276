//! The arrangement of a section's blocks over a strip.

use mipwave_coefficients::{BLOCK_HEIGHT, BLOCK_WIDTH, ScanOrder};

/// The horizontal, vertical and diagonal subbands of a Haar step.
pub const SUBBAND_COUNT: usize = 3;

/// The subband that responds to horizontal edges.
pub const VERTICAL_SUBBAND: usize = 1;

/// One line of a block.
pub type BlockLine = [i16; BLOCK_WIDTH];

/// The scan order pairs values along the edges that `subband` responds to, where they correlate.
#[inline(always)]
pub fn get_scan_order(subband: usize) -> ScanOrder {
    if subband == VERTICAL_SUBBAND { ScanOrder::ZOrder } else { ScanOrder::ColumnMajor }
}

/// The blocks of one section. They are ordered by row, component, subband and column.
#[derive(Clone, Copy, Debug)]
pub struct BlockGrid {
    pub row_count: usize,
    pub component_count: usize,
    pub subband_count: usize,
    pub column_count: usize,
}

impl BlockGrid {
    /// The Haar coefficients of `width` by `height` texels: three subbands at half the resolution.
    pub fn for_coefficients(width: usize, height: usize, component_count: usize) -> Self {
        Self {
            row_count: height.div_ceil(2 * BLOCK_HEIGHT),
            component_count,
            subband_count: SUBBAND_COUNT,
            column_count: width.div_ceil(2 * BLOCK_WIDTH),
        }
    }

    /// The corrections of `width` by `height` texels: one value for each texel.
    pub fn for_corrections(width: usize, height: usize, component_count: usize) -> Self {
        Self {
            row_count: height.div_ceil(BLOCK_HEIGHT),
            component_count,
            subband_count: 1,
            column_count: width.div_ceil(BLOCK_WIDTH),
        }
    }

    pub fn blocks_per_row(self) -> usize {
        self.component_count * self.subband_count * self.column_count
    }

    pub fn block_count(self) -> usize {
        self.row_count * self.blocks_per_row()
    }

    /// The columns, padded to the 64 texels that the widest vectors reconstruct at once.
    pub fn padded_column_count(self) -> usize {
        self.column_count.next_multiple_of(if self.subband_count == 1 { 4 } else { 2 })
    }

    /// The block lines in a buffer that holds one row of blocks.
    pub fn row_buffer_len(self) -> usize {
        self.component_count * self.subband_count * BLOCK_HEIGHT * self.padded_column_count()
    }

    /// Where a line starts in the encoder's row buffer, which is ordered by plane, subband and line.
    #[cfg(feature = "encoder")]
    #[inline]
    pub fn line_offset(self, plane: usize, subband: usize, line: usize) -> usize {
        ((plane * self.subband_count + subband) * BLOCK_HEIGHT + line) * self.padded_column_count()
    }

    /// One `line` of each subband of `plane`, in the encoder's row buffer.
    #[cfg(feature = "encoder")]
    #[inline]
    pub fn split_subbands(
        self,
        buffer: &mut [BlockLine],
        plane: usize,
        line: usize,
    ) -> [&mut [BlockLine]; SUBBAND_COUNT] {
        let subband_len = BLOCK_HEIGHT * self.padded_column_count();
        let (horizontal, rest) =
            buffer[self.line_offset(plane, 0, line)..].split_at_mut(subband_len);
        let (vertical, diagonal) = rest.split_at_mut(subband_len);
        [
            &mut horizontal[..self.column_count],
            &mut vertical[..self.column_count],
            &mut diagonal[..self.column_count],
        ]
    }
}
