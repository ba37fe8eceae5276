//! Overwrites a strip's 8-bit rows with its fills.

use fearless_simd::Level;
use mipwave_types::Extent;

use super::value_list::ValueListBuffers;
use crate::error::StripError;
use crate::format::Fill;

/// Reusable memory for the fills of one strip.
#[derive(Clone, Debug, Default)]
pub struct FillBuffers {
    list: ValueListBuffers,
    fills: Vec<Fill>,
}

impl FillBuffers {
    /// The most heap memory that `fill_count` fills need.
    pub fn required_memory(fill_count: usize, plane_count: usize) -> usize {
        if fill_count == 0 {
            return 0;
        }
        ValueListBuffers::required_memory(fill_count * (Fill::GEOMETRY_FIELD_COUNT + plane_count))
            + fill_count * size_of::<Fill>()
    }

    pub fn heap_bytes(&self) -> usize {
        self.list.heap_bytes() + self.fills.capacity() * size_of::<Fill>()
    }
}

/// Sweeps over the fills of a strip from the top, so the work is linear in their area.
pub struct FillSweep<'a> {
    /// In the file's order, which is by top row. The first `active_count` cross the current rows,
    /// and those from `next_index` on lie below them.
    fills: &'a mut [Fill],
    active_count: usize,
    next_index: usize,
}

impl<'a> FillSweep<'a> {
    /// Decodes the fill list in `bytes`, for a strip of `extent`.
    pub fn new(
        simd: Level,
        bytes: &[u8],
        extent: Extent,
        plane_count: usize,
        max_fill_count: usize,
        buffers: &'a mut FillBuffers,
    ) -> Result<Self, StripError> {
        let field_count = Fill::GEOMETRY_FIELD_COUNT + plane_count;
        let values = buffers.list.decode(simd, "fill", bytes, max_fill_count * field_count)?;
        let fill_count = values.len() / field_count;
        let fills = &mut buffers.fills;
        fills.clear();
        let bytes = fill_count * size_of::<Fill>();
        fills.try_reserve_exact(fill_count).or(Err(StripError::OutOfMemory { bytes }))?;
        let mut area = 0;
        for index in 0..fill_count {
            let mut fields = [0; 8];
            for (field_index, field) in fields[..field_count].iter_mut().enumerate() {
                *field = values[field_index * fill_count + index];
            }
            let fill = Fill::from_fields(fills.last().copied().unwrap_or_default(), fields);
            fills.push(fill);
            area += u64::from(fill.width) * u64::from(fill.height);
            if u32::from(fill.left) + u32::from(fill.width) > extent.width
                || u32::from(fill.top) + u32::from(fill.height) > extent.height
                || area > extent.area()
            {
                return Err(StripError::InvalidFill { index });
            }
        }
        Ok(Self { fills, active_count: 0, next_index: 0 })
    }

    pub fn is_empty(&self) -> bool {
        self.fills.is_empty()
    }

    /// Moves down to rows `y` and `y + 1`.
    pub fn advance_to(&mut self, y: usize) {
        let mut active_count = 0;
        let later_fills = &self.fills[self.next_index..];
        let end =
            self.next_index + later_fills.partition_point(|fill| usize::from(fill.top) < y + 2);
        for index in (0..self.active_count).chain(self.next_index..end) {
            let fill = self.fills[index];
            self.fills[active_count] = fill;
            active_count += usize::from(usize::from(fill.top + fill.height) > y);
        }
        self.active_count = active_count;
        self.next_index = end;
    }

    /// Applies the fills to the `line` of `plane` in row `y`, which is one of the current rows.
    pub fn apply(&self, y: usize, plane: usize, line: &mut [u8]) {
        for fill in &self.fills[..self.active_count] {
            if y.wrapping_sub(fill.top.into()) < fill.height.into() {
                line[fill.left.into()..][..fill.width.into()].fill(fill.values[plane]);
            }
        }
    }
}
