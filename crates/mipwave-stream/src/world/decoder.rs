//! The part of a tile's job that can run on a worker.

use std::mem;
use std::sync::{Arc, Mutex, PoisonError};

use mipwave_world::wavelet::TileDecoder;
use mipwave_world::{ResidentTile, TileBuilder};

use super::loader::TileLoader;
use crate::scheduler::{Chunk, ChunkDecoder};
use crate::{Error, MipLevel};

/// One world's idle decoders. There are never more than threads that decode.
#[derive(Clone, Default)]
pub struct DecoderPool(Arc<Mutex<Vec<TileDecoder>>>);

impl DecoderPool {
    fn with_decoder<T>(&self, work: impl FnOnce(&mut TileDecoder) -> T) -> T {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let idle_decoder = lock().pop();
        let mut decoder = idle_decoder.unwrap_or_default();
        let result = work(&mut decoder);
        lock().push(decoder);
        result
    }
}

pub struct TileJob {
    /// `None` once the tile has been taken.
    builder: Option<TileBuilder>,
    pool: DecoderPool,
    /// What the tile has yet to take from the upload budget.
    upload_bytes: usize,
}

impl TileJob {
    pub fn new(loader: &TileLoader) -> Self {
        let builder = Some(loader.builder.clone());
        Self { builder, pool: loader.pool.clone(), upload_bytes: loader.upload_bytes }
    }

    pub fn take_upload_bytes(&mut self) -> usize {
        mem::take(&mut self.upload_bytes)
    }

    pub fn take_tile(&mut self) -> Option<ResidentTile> {
        self.builder.take()?.finish()
    }
}

impl ChunkDecoder for TileJob {
    type Scratch = ();

    fn next_chunk(&self) -> Option<Chunk> {
        Some(Chunk { level: MipLevel::FULL, byte_range: self.builder.as_ref()?.next_range()? })
    }

    fn has_output_space(&self) -> bool {
        true
    }

    fn decode_chunk(&mut self, input: &[u8], (): &mut (), _: usize) -> Result<u64, Error> {
        let Some(builder) = &mut self.builder else { return Ok(0) };
        Ok(self.pool.with_decoder(|decoder| builder.advance(input, decoder))?)
    }

    fn min_upload_bytes(&self) -> Option<usize> {
        (self.upload_bytes > 0 && self.next_chunk().is_none()).then_some(self.upload_bytes)
    }

    /// A tile is small enough to free in one step, and no job resumes from it.
    fn heap_bytes(&self) -> usize {
        0
    }

    fn free_incrementally(&mut self, _max_bytes: usize) -> bool {
        false
    }

    fn cancel(&mut self) {
        self.builder = None;
    }
}
