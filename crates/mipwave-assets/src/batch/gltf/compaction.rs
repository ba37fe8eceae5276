//! Removes the bytes of converted images from a model's buffers.
//!
//! No buffer or buffer view is deleted, since unknown extensions may refer to them by index.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde_json::Value;

use super::blob::Blob;
use super::buffers::{BufferRange, Buffers};
use super::json::{as_integer, visit_objects};
use crate::Error;

/// Data moves by multiples of this many bytes, the largest component size in any extension.
const ALIGNMENT: u64 = 8;

pub struct Compaction {
    /// The remaining parts of each buffer that shrank, by buffer index.
    pub buffers: BTreeMap<usize, Vec<Blob>>,
    /// The indices of the buffer views that nothing refers to any more.
    pub free_views: Vec<usize>,
}

/// Shrinks each unreferenced view among `image_views` to one byte, and updates the offsets and
/// lengths in `document` for buffers without the rest. The views must have been read before.
pub fn compact_buffers(
    document: &mut Value,
    buffers: &mut Buffers,
    mut image_views: BTreeSet<usize>,
) -> Result<Compaction, Error> {
    visit_objects(document, &mut |object| {
        as_integer(&object["bufferView"]).map(|index| image_views.remove(&index));
    });
    let mut images_by_buffer: BTreeMap<usize, Vec<Range<u64>>> = BTreeMap::new();
    for &index in &image_views {
        let view = &mut document["bufferViews"][index];
        let range = BufferRange::parse(view).expect("the view has been read");
        view["byteLength"] = range.len.min(1).into();
        images_by_buffer.entry(range.buffer_index).or_default().push(range.offset + 1..range.end());
    }
    let mut gaps_by_buffer: BTreeMap<usize, Gaps> =
        images_by_buffer.into_iter().map(|(index, images)| (index, Gaps::new(images))).collect();

    visit_objects(document, &mut |object| {
        if let Some(range) = BufferRange::parse(object)
            && let Some(gaps) = gaps_by_buffer.get_mut(&range.buffer_index)
        {
            gaps.remove_overlapping(range.offset..range.end());
        }
    });
    gaps_by_buffer.retain(|_, gaps| !gaps.0.is_empty());

    let mut compacted = BTreeMap::new();
    let mut shifts_by_buffer = BTreeMap::new();
    for (&index, gaps) in &gaps_by_buffer {
        let buffer = buffers.get(document, index)?.expect("the buffer has been read");
        let parts = gaps.split(&buffer);
        document["buffers"][index]["byteLength"] = parts.iter().map(Blob::len).sum::<u64>().into();
        compacted.insert(index, parts);
        shifts_by_buffer.insert(index, gaps.accumulate_shifts());
    }
    visit_objects(document, &mut |object| {
        if let Some(range) = BufferRange::parse(object)
            && let Some(shifts) = shifts_by_buffer.get(&range.buffer_index)
            && let Some((_, shift)) = shifts.range(..=range.offset).next_back()
        {
            object["byteOffset"] = (range.offset - shift).into();
        }
    });
    Ok(Compaction { buffers: compacted, free_views: image_views.into_iter().collect() })
}

/// The disjoint, aligned ranges to remove from one buffer: each one's start, by its end.
struct Gaps(BTreeMap<u64, u64>);

impl Gaps {
    fn new(mut ranges: Vec<Range<u64>>) -> Self {
        ranges.sort_by_key(|range| range.start);
        let mut gaps = BTreeMap::new();
        let mut previous_end = 0;
        for range in ranges {
            let start = range.start.next_multiple_of(ALIGNMENT).max(previous_end);
            let end = range.end - range.end % ALIGNMENT;
            if start < end {
                gaps.insert(end, start);
                previous_end = end;
            }
        }
        Self(gaps)
    }

    fn remove_overlapping(&mut self, used: Range<u64>) {
        while let Some((&end, &start)) = self.0.range(used.start.saturating_add(1)..).next()
            && start < used.end.max(used.start + 1)
        {
            self.0.remove(&end);
        }
    }

    /// The parts of `buffer` around the gaps.
    fn split(&self, buffer: &Blob) -> Vec<Blob> {
        let starts = [0].into_iter().chain(self.0.keys().copied());
        let ends = self.0.values().copied().chain([buffer.len()]);
        let parts = starts.zip(ends).map(|(start, end)| buffer.slice(start, end - start));
        parts.collect::<Option<_>>().expect("the gaps are in the buffer")
    }

    /// The number of bytes removed up to the end of each gap, by that end.
    fn accumulate_shifts(&self) -> BTreeMap<u64, u64> {
        let mut shift = 0;
        let shifts = self.0.iter().map(|(&end, &start)| {
            shift += end - start;
            (end, shift)
        });
        shifts.collect()
    }
}
