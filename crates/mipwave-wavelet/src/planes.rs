//! A tile's codes, split by the parity of x and y into four planes.
//!
//! Plane 0 holds the parent's samples, and planes 1 to 3 the three bands. Every predictor tap is
//! then a contiguous load at a constant offset.

use std::ops::Range;

use fearless_simd::{i32x8, prelude::*};

use crate::{TILE_SIZE, Tile};

/// The codes in a vector.
pub const LANE_COUNT: usize = 8;
/// The largest width and height of a band.
pub const BAND_SIZE: usize = TILE_SIZE as usize / 2;

/// Taps reach this far before a plane's first row and column, and after its last.
const REACH_BEFORE: isize = 1;
const REACH_AFTER: isize = 2;
const STRIDE: usize = BAND_SIZE + 2 * LANE_COUNT;
const PLANE_LEN: usize = (BAND_SIZE + (REACH_BEFORE + REACH_AFTER) as usize) * STRIDE;
/// The index of (0, 0) in a plane.
const ORIGIN: usize = REACH_BEFORE as usize * STRIDE + LANE_COUNT;

/// The position of a vector within any plane. Its range lets the compiler drop bounds checks.
#[derive(Clone, Copy)]
pub struct Cursor(usize);

impl Cursor {
    #[inline(always)]
    pub fn new(column: usize, row: usize) -> Self {
        Self((row * STRIDE + column).min((BAND_SIZE - 1) * STRIDE + BAND_SIZE - LANE_COUNT))
    }
}

pub struct Planes {
    codes: Box<[i32; 4 * PLANE_LEN]>,
    /// The size of every plane. Where a side of the tile is odd, a band extends past the tile.
    pub width: usize,
    pub height: usize,
}

impl Planes {
    pub const HEAP_BYTES: usize = 4 * PLANE_LEN * size_of::<i32>();

    pub fn new() -> Self {
        let codes = vec![0; 4 * PLANE_LEN].try_into().expect("the length is the array's");
        Self { codes, width: 0, height: 0 }
    }

    /// Loads the codes that lie (`dx`, `dy`) tile samples from those of `plane` at `cursor`.
    #[inline(always)]
    pub fn load<S: Simd>(
        &self,
        simd: S,
        plane: usize,
        cursor: Cursor,
        [dx, dy]: [isize; 2],
    ) -> i32x8<S> {
        let x = (plane & 1) as isize + dx;
        let y = (plane >> 1) as isize + dy;
        let start = get_index((x & 1 | (y & 1) << 1) as usize, x >> 1, y >> 1);
        i32x8::from_slice(simd, &self.codes[start + cursor.0..][..LANE_COUNT])
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, plane: usize, cursor: Cursor, codes: i32x8<S>) {
        codes.store_slice(&mut self.codes[get_index(plane, 0, 0) + cursor.0..][..LANE_COUNT]);
    }

    /// Fills plane 0 with the quadrant of `parent` that `tile` refines, and with its surroundings.
    pub fn load_parent(&mut self, parent: &Tile, tile: &Tile) {
        assert_eq!(parent.id, tile.id.parent(), "the parent of {} is required", tile.id);
        self.width = tile.extent.width.div_ceil(2) as usize;
        self.height = tile.extent.height.div_ceil(2) as usize;
        let left = (tile.id.column % 2) as isize * BAND_SIZE as isize;
        let top = (tile.id.row % 2) as isize * BAND_SIZE as isize;
        let clip = |origin: isize, len: usize, parent_len: u32| {
            (-REACH_BEFORE).max(-origin)
                ..(len as isize + REACH_AFTER).min(parent_len as isize - origin)
        };
        let columns = clip(left, self.width, parent.extent.width);
        let rows = clip(top, self.height, parent.extent.height);
        for y in rows.clone() {
            let source = &parent.row((top + y) as usize)[(left + columns.start) as usize..];
            self.codes[get_index(0, columns.start, y)..][..columns.len()]
                .copy_from_slice(&source[..columns.len()]);
        }
        self.extrapolate(0, columns, rows);
    }

    /// Fills the surroundings of a complete band, for the taps of later bands.
    pub fn extrapolate_band(&mut self, plane: usize) {
        self.extrapolate(plane, 0..self.width as isize, 0..self.height as isize);
    }

    /// Extends the valid `columns` of each valid row linearly, and then the valid `rows`.
    fn extrapolate(&mut self, plane: usize, columns: Range<isize>, rows: Range<isize>) {
        let all_columns = -REACH_BEFORE..self.width as isize + REACH_AFTER;
        let all_rows = -REACH_BEFORE..self.height as isize + REACH_AFTER;
        for [x, near, far] in list_extrapolations(all_columns.clone(), columns) {
            for y in rows.clone() {
                self.extrapolate_code([x, near, far].map(|x| get_index(plane, x, y)));
            }
        }
        for [y, near, far] in list_extrapolations(all_rows, rows) {
            for x in all_columns.clone() {
                self.extrapolate_code([y, near, far].map(|y| get_index(plane, x, y)));
            }
        }
    }

    #[inline(always)]
    fn extrapolate_code(&mut self, [target, near, far]: [usize; 3]) {
        self.codes[target] = self.codes[near].wrapping_mul(2).wrapping_sub(self.codes[far]);
    }

    /// Interleaves the planes into the codes of `tile`.
    #[inline(always)]
    pub fn store_tile<S: Simd>(&self, simd: S, tile: &mut Tile) {
        let stride = tile.stride();
        for (y, row) in tile.codes.chunks_exact_mut(stride).take(2 * self.height).enumerate() {
            let even_plane = 2 * (y % 2);
            for (index, [low, high]) in
                row.as_chunks_mut().0.as_chunks_mut().0.iter_mut().enumerate()
            {
                let cursor = Cursor::new(index * LANE_COUNT, y / 2);
                let even = self.load(simd, even_plane, cursor, [0, 0]);
                let interleaved = even.interleave(self.load(simd, even_plane + 1, cursor, [0, 0]));
                interleaved.0.store_array(low);
                interleaved.1.store_array(high);
            }
        }
    }

    /// The reverse of [`store_tile`](Self::store_tile). It overwrites plane 0 too.
    #[cfg(feature = "encoder")]
    #[inline(always)]
    pub fn load_tile<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let row_count = tile.extent.height.next_multiple_of(2) as usize;
        for (y, row) in tile.codes.chunks_exact(tile.stride()).take(row_count).enumerate() {
            for (index, &[low, high]) in row.as_chunks().0.as_chunks().0.iter().enumerate() {
                let cursor = Cursor::new(index * LANE_COUNT, y / 2);
                let (even, odd) =
                    i32x8::load_array(simd, low).deinterleave(i32x8::load_array(simd, high));
                self.store(2 * (y % 2), cursor, even);
                self.store(2 * (y % 2) + 1, cursor, odd);
            }
        }
    }
}

#[inline(always)]
fn get_index(plane: usize, x: isize, y: isize) -> usize {
    ((plane * PLANE_LEN + ORIGIN) as isize + y * STRIDE as isize + x) as usize
}

/// Each coordinate of `all` outside `valid`, with the two that it is extrapolated from, in an order
/// in which those are already known. A single valid coordinate is replicated.
fn list_extrapolations(all: Range<isize>, valid: Range<isize>) -> impl Iterator<Item = [isize; 3]> {
    let far_distance = valid.len().min(2) as isize;
    let before = (all.start..valid.start).rev().map(move |i| [i, i + 1, i + far_distance]);
    before.chain((valid.end..all.end).map(move |i| [i, i - 1, i - far_distance]))
}
