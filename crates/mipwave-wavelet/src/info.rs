//! The header of a file with wavelet storage.

use mipwave_container::{Chunk, FileKind, Header, TagId};

use crate::metadata::WAVELET_FORMAT;
use crate::{BoundsPyramid, Error, HeightBounds, Limits, Metadata, MipLevel, TileGrid, TileId};

/// The tag that holds the bounds of each tile of mip 0.
const TILE_BOUNDS: TagId = TagId(64);

/// The verified header of a `.mwh` file with wavelet storage.
#[derive(Clone, Debug)]
pub struct WorldInfo {
    header: Header,
    metadata: Metadata,
    source_bounds: BoundsPyramid,
}

impl WorldInfo {
    /// Reads the header from a file or a prefix of it.
    ///
    /// # Errors
    /// If the header is incomplete or invalid, the file has block storage, or it exceeds `limits`.
    pub fn parse(prefix: &[u8], limits: &Limits) -> Result<Self, Error> {
        Self::from_header(Header::parse_as(FileKind::Heightmap, prefix, limits)?)
    }

    /// Whether `header` is that of a heightmap with wavelet storage.
    pub fn is_wavelet(header: &Header) -> bool {
        header.kind() == FileKind::Heightmap && header.metadata().first() == Some(&WAVELET_FORMAT)
    }

    /// Interprets a container's header.
    ///
    /// # Errors
    /// If the file has block storage, or its metadata or index is invalid.
    pub fn from_header(header: Header) -> Result<Self, Error> {
        if !Self::is_wavelet(&header) {
            return Err(Error::NotWavelet);
        }
        let metadata = Metadata::parse(header.metadata())?;
        let grid = TileGrid::new(header.extent());
        let has_all_tiles = |level| {
            let tile_count = grid.tile_counts(level).area();
            header.chunks(level).is_ok_and(|chunks| chunks.len() as u64 == tile_count)
        };
        if header.coarsest() != grid.coarsest_level()
            || !(0..header.level_count()).map(MipLevel).all(has_all_tiles)
        {
            return Err(Error::InvalidMetadata { field: "tile count" });
        }
        let source_bounds = header.tag(TILE_BOUNDS).and_then(|value| read_bounds(value, grid));
        let source_bounds = source_bounds.ok_or(Error::InvalidMetadata { field: "bounds tag" })?;
        Ok(Self { header, metadata, source_bounds })
    }

    /// Builds a header. `index[n]` describes the tiles of mip `n`, and `source_bounds` is as in
    /// [`source_bounds`](Self::source_bounds).
    ///
    /// # Errors
    /// If the map exceeds the container's limits.
    #[cfg(feature = "encoder")]
    pub fn write_header(
        grid: TileGrid,
        metadata: &Metadata,
        source_bounds: &BoundsPyramid,
        index: &[Vec<mipwave_container::IndexEntry>],
    ) -> Result<Vec<u8>, Error> {
        let heights = source_bounds.leaves().iter().flat_map(|bounds| [bounds.min, bounds.max]);
        let value = heights.flat_map(f32::to_le_bytes).collect();
        let tags = [mipwave_container::Tag { id: TILE_BOUNDS, value }];
        let metadata = metadata.to_bytes();
        let kind = FileKind::Heightmap;
        Ok(mipwave_container::write_header(kind, grid.extent(), &metadata, &tags, index)?)
    }

    /// The container's header, which gives the number of bytes that each mip needs.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The error bound, sea level, placement and other shared parameters.
    #[inline]
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// The map's levels and tiles.
    #[inline]
    pub fn grid(&self) -> TileGrid {
        TileGrid::new(self.header.extent())
    }

    /// The bounds of the source's heights. A leaf covers a tile of mip 0 and the first column and
    /// row of the next tiles, and tier `n` the tiles of mip `n`.
    ///
    /// Decoded heights can exceed them by [`Metadata::max_error`].
    pub fn source_bounds(&self) -> &BoundsPyramid {
        &self.source_bounds
    }

    /// The byte range and checksum of `tile`.
    ///
    /// # Errors
    /// If the map has no such tile.
    pub fn chunk(&self, tile: TileId) -> Result<&Chunk, Error> {
        let grid = self.grid();
        if !grid.contains(tile) {
            return Err(Error::NoSuchTile { tile, extent: grid.extent() });
        }
        Ok(&self.header.chunks(tile.level)?[grid.tile_index(tile)])
    }

    /// The heap memory that this value holds.
    pub fn heap_bytes(&self) -> usize {
        self.header.heap_bytes() + self.source_bounds.heap_bytes()
    }
}

fn read_bounds(value: &[u8], grid: TileGrid) -> Option<BoundsPyramid> {
    let tile_counts = grid.tile_counts(MipLevel::FULL);
    if value.len() as u64 != 8 * tile_counts.area() {
        return None;
    }
    let read_leaf = |pair: &[[u8; 4]; 2]| {
        let [min, max] = pair.map(f32::from_le_bytes);
        let bounds = HeightBounds { min, max };
        let is_interval = min.is_finite() && max.is_finite() && min <= max;
        (is_interval || bounds == HeightBounds::EMPTY).then_some(bounds)
    };
    let leaves = value.as_chunks().0.as_chunks().0.iter().map(read_leaf).collect::<Option<_>>()?;
    Some(BoundsPyramid::new(tile_counts, leaves))
}
