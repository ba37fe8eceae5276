//! Decoding of one tile from its chunk and its parent.

use fearless_simd::{dispatch, i32x8, i32x16, prelude::*};
use mipwave_coefficients::{
    BLOCK_HEIGHT, BLOCK_WIDTH, ScanOrder, SectionReader, SymbolBuffers, read_signed_varint,
};
use mipwave_container::Reader;

use crate::block_mode::{BlockMode, MAX_BLOCK_COUNT, ResidualRows, count_blocks};
use crate::holes::HoleMask;
use crate::planes::{BAND_SIZE, LANE_COUNT, Planes};
use crate::predictor::{DEFAULT_WEIGHTS, Weights, reconstruct_row};
use crate::{Error, SimdLevel, Tile, TileError, TileId, WorldInfo};

/// The reusable memory for decoding tiles.
pub struct TileDecoder {
    simd: SimdLevel,
    planes: Planes,
    symbols: SymbolBuffers,
}

impl Default for TileDecoder {
    fn default() -> Self {
        Self::new(SimdLevel::new())
    }
}

impl TileDecoder {
    /// A decoder that uses the instruction set `simd`, which does not affect the result.
    pub fn new(simd: SimdLevel) -> Self {
        Self { simd, planes: Planes::new(), symbols: SymbolBuffers::default() }
    }

    /// An upper bound on a decoder's heap memory.
    pub fn required_memory() -> usize {
        Planes::HEAP_BYTES + SymbolBuffers::required_memory(MAX_BLOCK_COUNT) + MAX_BLOCK_COUNT
    }

    /// Verifies and decodes tile `id`. `bytes` start at its [chunk](WorldInfo::chunk), and `parent`
    /// is `None` only for the coarsest level.
    ///
    /// # Errors
    /// If `info` has no such tile, or `bytes` are truncated or corrupt.
    ///
    /// # Panics
    /// If `parent` is not the tile's parent in the same file.
    pub fn decode(
        &mut self,
        info: &WorldInfo,
        id: TileId,
        bytes: &[u8],
        parent: Option<&Tile>,
    ) -> Result<Tile, Error> {
        let chunk = info.chunk(id)?.verify(bytes)?;
        let mut tile = Tile::unallocated();
        self.decode_into(info, id, chunk, parent, &mut tile)?;
        Ok(tile)
    }

    /// Decodes a verified `chunk` into the allocation of `tile`.
    pub(crate) fn decode_into(
        &mut self,
        info: &WorldInfo,
        id: TileId,
        chunk: &[u8],
        parent: Option<&Tile>,
        tile: &mut Tile,
    ) -> Result<(), Error> {
        let is_coarsest = id.level == info.header().coarsest();
        assert_eq!(parent.is_none(), is_coarsest, "only the coarsest level has no parent");
        tile.reset(info, id);
        self.decode_chunk(chunk, parent, tile)
            .map_err(|cause| Error::CorruptTile { tile: id, cause })
    }

    fn decode_chunk(
        &mut self,
        chunk: &[u8],
        parent: Option<&Tile>,
        tile: &mut Tile,
    ) -> Result<(), TileError> {
        let Self { simd, planes, symbols } = self;
        let mut reader = Reader::new(chunk);
        let holes =
            reader.read_length_prefixed().and_then(|runs| HoleMask::parse(runs, tile.extent));
        tile.holes = holes.ok_or(TileError::InvalidField("hole list"))?;
        let Some(parent) = parent else {
            let code = reader.remaining().try_into().or(Err(TileError::InvalidField("code")))?;
            tile.codes[0] = i32::from_le_bytes(code);
            return Ok(());
        };
        tile.weights = read_weights(&mut reader).ok_or(TileError::InvalidField("weight list"))?;
        planes.load_parent(parent, tile);

        let [block_columns, block_rows] = count_blocks(planes);
        let block_count = 3 * block_columns * block_rows;
        let mut mode_buffer = [0; MAX_BLOCK_COUNT];
        let (modes, low_bits) = read_modes(&mut reader, &mut mode_buffer[..block_count])?;
        let step = tile.quantizer.step();
        dispatch!(*simd, simd => {
            let section = SectionReader::new(simd, reader.remaining(), block_count, symbols)?;
            let mut residuals = ResidualReader { section, modes, low_bits, step };
            decode_band::<_, 0>(simd, planes, &tile.weights[0], &mut residuals)?;
            planes.extrapolate_band(1);
            decode_band::<_, 1>(simd, planes, &tile.weights[1], &mut residuals)?;
            planes.extrapolate_band(2);
            decode_band::<_, 2>(simd, planes, &tile.weights[2], &mut residuals)?;
            planes.store_tile(simd, tile);
            Ok(residuals.section.finish()?)
        })
    }
}

fn read_weights(reader: &mut Reader<'_>) -> Option<[Weights; 3]> {
    let mut weights = DEFAULT_WEIGHTS;
    for weight in weights.as_flattened_mut() {
        *weight = weight.wrapping_add(read_signed_varint(reader)?);
    }
    Some(weights)
}

/// Returns the value of each block's mode, or no values if all are 0, and the planes of low bits.
fn read_modes<'a>(
    reader: &mut Reader<'a>,
    modes: &'a mut [i16],
) -> Result<(&'a [i16], &'a [[u8; 4]]), TileError> {
    const INVALID_MODES: TileError = TileError::InvalidField("block mode list");
    let section = reader.read_length_prefixed().ok_or(INVALID_MODES)?;
    if section.is_empty() {
        return Ok((&[], &[]));
    }
    mipwave_coefficients::decode(section, modes)?;
    let shifts = modes.iter().map(|&value| Some(BlockMode::from_value(value)?.shift as usize));
    let plane_count = shifts.sum::<Option<usize>>().ok_or(INVALID_MODES)?;
    let low_bits = reader.read_bytes(4 * plane_count);
    Ok((modes, low_bits.ok_or(TileError::InvalidField("low bit list"))?.as_chunks().0))
}

#[inline(always)]
fn decode_band<S: Simd, const BAND: usize>(
    simd: S,
    planes: &mut Planes,
    weights: &Weights,
    reader: &mut ResidualReader<'_>,
) -> Result<(), TileError> {
    let [block_columns, block_rows] = count_blocks(planes);
    for block_row in 0..block_rows {
        let mut rows = [[0; BAND_SIZE]; BLOCK_HEIGHT];
        let step = reader.read_block_row(simd, block_columns, &mut rows)?;
        for (row, residuals) in (block_row * BLOCK_HEIGHT..planes.height).zip(&rows) {
            reconstruct_row::<S, BAND>(
                simd,
                planes,
                weights,
                row,
                #[inline(always)]
                |column, _, _| i32x8::from_slice(simd, &residuals[column..][..LANE_COUNT]) * step,
            );
        }
    }
    Ok(())
}

/// The unread parts of the three lists that make up the residuals.
struct ResidualReader<'a> {
    section: SectionReader<'a>,
    modes: &'a [i16],
    low_bits: &'a [[u8; 4]],
    step: i32,
}

impl ResidualReader<'_> {
    /// Reads `block_count` blocks into the zeroed `rows`, and returns the factor that they lack.
    #[inline(always)]
    fn read_block_row<S: Simd>(
        &mut self,
        simd: S,
        block_count: usize,
        rows: &mut ResidualRows,
    ) -> Result<i32, TileError> {
        self.section.read_blocks(
            block_count,
            #[inline(always)]
            |position, block| {
                let (top, bottom) = block.unpack(simd, ScanOrder::ZOrder)?.widen();
                let column = position as usize * BLOCK_WIDTH;
                top.store_slice(&mut rows[0][column..][..BLOCK_WIDTH]);
                bottom.store_slice(&mut rows[1][column..][..BLOCK_WIDTH]);
                Ok(())
            },
        )?;
        let modes = self.modes.split_off(..block_count).unwrap_or_default();
        if modes.iter().all(|&value| value == 0) {
            return Ok(self.step);
        }
        let lanes = i32x16::from_fn(simd, |lane| lane as i32);
        for (position, &value) in modes.iter().enumerate() {
            let mode = BlockMode::from_value(value).unwrap_or_default();
            let bit_planes = self.low_bits.split_off(..mode.shift as usize).unwrap_or_default();
            for (line, row) in rows.iter_mut().enumerate() {
                let residuals = &mut row[position * BLOCK_WIDTH..][..BLOCK_WIDTH];
                let mut values = i32x16::from_slice(simd, residuals);
                for &plane in bit_planes {
                    let bits = i32::from_le_bytes(plane) >> (line * BLOCK_WIDTH);
                    values = values + values + ((i32x16::splat(simd, bits) >> lanes) & 1);
                }
                let step = if mode.is_exact { 1 } else { self.step };
                ((values - mode.bias()) * step).store_slice(residuals);
            }
        }
        Ok(1)
    }
}
