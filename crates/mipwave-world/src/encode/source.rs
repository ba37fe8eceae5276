//! The encoder's input, and the part of it that is in memory.

use std::io;

use crate::{Error, Extent, Heights, MipLevel, Rect, TileGrid, TileId};

/// Heights that are read a rectangle at a time, so that they need not fit in memory.
pub trait HeightSource {
    /// The width and height of the map.
    fn extent(&self) -> Extent;

    /// Fills `heights` with `rect`, row by row. Each call must see the same map.
    ///
    /// A hole is NaN, or a magnitude of at least [`Heights::HOLE_MAGNITUDE`].
    ///
    /// # Errors
    /// Any error ends the encoding.
    fn read_rect(&mut self, rect: Rect, heights: &mut [f32]) -> io::Result<()>;
}

impl<S: AsRef<[f32]>> HeightSource for Heights<S> {
    fn extent(&self) -> Extent {
        self.extent
    }

    fn read_rect(&mut self, rect: Rect, heights: &mut [f32]) -> io::Result<()> {
        // The fields are public, so they may have changed since `Heights::new` checked them.
        Heights::new(self.extent, self.samples.as_ref()).map_err(io::Error::other)?;
        let nodata = self.nodata().unwrap_or(f32::NAN);
        let rows = self.samples.as_ref().chunks_exact(self.extent.width as usize);
        let targets = heights.chunks_exact_mut(rect.width as usize);
        for (target, row) in targets.zip(rows.skip(rect.y as usize)) {
            for (height, &sample) in target.iter_mut().zip(&row[rect.x as usize..]) {
                *height = if sample == nodata { f32::NAN } else { sample };
            }
        }
        Ok(())
    }
}

/// Reads `rect` into `heights`, with NaN for every hole.
pub fn read_normalized(
    source: &mut dyn HeightSource,
    rect: Rect,
    heights: &mut Vec<f32>,
) -> Result<(), Error> {
    heights.resize(rect.extent().area() as usize, 0.0);
    source.read_rect(rect, heights).map_err(Error::Read)?;
    for height in heights {
        *height = if height.abs() < Heights::HOLE_MAGNITUDE { *height } else { f32::NAN };
    }
    Ok(())
}

/// A rectangle of one mip of the source.
pub struct Window {
    pub level: MipLevel,
    pub rect: Rect,
    pub heights: Vec<f32>,
}

impl Window {
    /// Reads the square of mip 0 with `size` samples a side from `origin`, clipped to the map.
    pub fn read(source: &mut dyn HeightSource, origin: [u32; 2], size: u32) -> Result<Self, Error> {
        let [x, y] = origin;
        let Extent { width, height } = source.extent();
        let rect = Rect::new(x, y, size.min(width - x), size.min(height - y));
        let mut heights = Vec::new();
        read_normalized(source, rect, &mut heights)?;
        Ok(Self { level: MipLevel::FULL, rect, heights })
    }

    pub fn as_heights(&self) -> Heights<&[f32]> {
        Heights::new(self.rect.extent(), self.heights.as_slice()).expect("the heights fill `rect`")
    }

    /// The samples of `tile`, which lies within the window and is not finer than it.
    pub fn extract_tile(&self, grid: TileGrid, tile: TileId) -> Vec<f32> {
        let extent = grid.tile_extent(tile);
        let shift = tile.level.0 - self.level.0;
        let [left, top] = tile.origin().map(|coordinate| coordinate << shift);
        let mut heights = Vec::with_capacity(extent.area() as usize);
        for y in (0..extent.height).map(|row| top + (row << shift) - self.rect.y) {
            let start = y as usize * self.rect.width as usize + (left - self.rect.x) as usize;
            let row = &self.heights[start..];
            match shift {
                0 => heights.extend_from_slice(&row[..extent.width as usize]),
                _ => heights.extend((0..extent.width as usize).map(|x| row[x << shift])),
            }
        }
        heights
    }
}
