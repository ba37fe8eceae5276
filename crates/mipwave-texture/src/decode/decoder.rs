//! The resumable decoder: it holds the last decoded level, and advances by a level or a strip.

use std::ops::Range;
use std::sync::Arc;

use mipwave_container::{Chunk, Limits};
use mipwave_types::{Extent, MipLevel};

use super::scratch::Scratch;
use super::strip::{LevelDecoder, StripJob};
use crate::error::Error;
use crate::execution::ExecutionOptions;
use crate::format::StripLayout;
use crate::output::{Target, TargetRows};
use crate::planes::Planes;
use crate::texture::Texture;

/// Decodes a texture from coarse to fine.
///
/// It does not borrow the file, so the bytes can arrive incrementally. After an error it stays
/// valid, and the call can be retried.
#[derive(Clone, Debug)]
pub struct Decoder {
    texture: Arc<Texture>,
    execution: ExecutionOptions,
    /// The level in progress and the index of its next strip, or `None` after mip 0.
    cursor: Option<(MipLevel, usize)>,
    /// The last completed level.
    parent: Option<Planes>,
    /// The level in progress. Mip 0 is not stored, as no level is predicted from it.
    current: Option<Planes>,
    /// The buffers of levels that are no longer needed, indexed by the parity of the level.
    free_buffers: [Vec<i16>; 2],
    scratch: Scratch,
}

/// The unit of decoding: consecutive rows of one level.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Strip {
    /// The level that the strip belongs to.
    pub level: MipLevel,
    /// The strip's rows of texels. The first is a multiple of 4.
    pub rows: Range<u32>,
    /// The strip's byte range in the file.
    pub bytes: Range<u64>,
}

/// Returns the bytes of a chunk, after verifying its checksum.
type ChunkLoader<'a, 'file> =
    &'a (dyn Fn(&Chunk) -> Result<&'file [u8], mipwave_container::Error> + Sync);

impl Decoder {
    /// A decoder for a file, or any prefix that holds its header, with the default [`Limits`].
    ///
    /// # Errors
    /// As for [`Texture::parse`].
    pub fn new(prefix: &[u8]) -> Result<Self, Error> {
        Ok(Self::for_texture(Texture::parse(prefix, &Limits::default())?))
    }

    /// A single-threaded decoder for a parsed header.
    pub fn for_texture(texture: impl Into<Arc<Texture>>) -> Self {
        let texture = texture.into();
        Self {
            cursor: Some((texture.header().coarsest(), 0)),
            texture,
            execution: ExecutionOptions::single_threaded(),
            parent: None,
            current: None,
            free_buffers: Default::default(),
            scratch: Scratch::default(),
        }
    }

    /// Sets the instruction set and threads to use.
    pub fn with_execution(self, execution: ExecutionOptions) -> Self {
        Self { execution, ..self }
    }

    /// Restarts on `texture`, and keeps the buffers that [`decode_mip`](Self::decode_mip) allocated.
    ///
    /// A loader of many textures then takes the page faults only once.
    pub fn reset(&mut self, texture: impl Into<Arc<Texture>>) {
        self.cancel();
        self.texture = texture.into();
        self.cursor = Some((self.texture.header().coarsest(), 0));
    }

    /// The file's header.
    pub fn texture(&self) -> &Texture {
        &self.texture
    }

    /// The coarsest level that is not yet completely decoded, or `None` after mip 0.
    pub fn next_level(&self) -> Option<MipLevel> {
        self.cursor.map(|(level, _)| level)
    }

    /// Decodes `level` into `target`, from a prefix of the file.
    ///
    /// [`next_level`](Self::next_level) costs only its own coefficients. A finer level also decodes
    /// those between, and a coarser one restarts from 1x1.
    ///
    /// # Errors
    /// If `file` is corrupt or too short, has no such `level`, or `target` is too small.
    pub fn decode_mip(
        &mut self,
        file: &[u8],
        level: MipLevel,
        target: Target,
    ) -> Result<(), Error> {
        self.check_prefix(file, level)?;
        let mut target = target.into_rows(self.texture.extent().mip(level))?;
        match &mut self.cursor {
            Some((next_level, strip)) if *next_level == level => *strip = 0,
            Some((next_level, _)) if *next_level > level => {}
            _ => self.reset(self.texture.clone()),
        }
        let mut scratch = std::mem::take(&mut self.scratch);
        while let Some((next_level, strip)) =
            self.cursor.filter(|&(next_level, _)| next_level >= level)
        {
            let end = if self.execution.threads {
                self.texture.header().chunks(next_level)?.len()
            } else {
                strip + 1
            };
            let target = (next_level == level).then_some(&mut target);
            self.decode_strips(
                next_level,
                strip..end,
                &|chunk| chunk.read(file),
                target,
                &mut scratch,
            )?;
        }
        self.scratch = scratch;
        Ok(())
    }

    /// The strip that [`decode_strip`](Self::decode_strip) decodes next, or `None` after mip 0.
    pub fn next_strip(&self) -> Option<Strip> {
        let (level, strip) = self.cursor?;
        let rows = StripLayout::new(self.texture.extent().mip(level)).row_range(strip);
        let bytes = self.texture.header().chunks(level).ok()?[strip].range();
        Some(Strip { level, rows: rows.start as u32..rows.end as u32, bytes })
    }

    /// Decodes the next strip from `bytes`, which start at the start of [`Strip::bytes`].
    ///
    /// `target` receives only the strip's rows. Without one, the strip is decoded only to predict
    /// finer levels.
    ///
    /// # Errors
    /// If `bytes` is corrupt or too short, `target` is too small, or no strip is left.
    pub fn decode_strip(
        &mut self,
        bytes: &[u8],
        target: Option<Target>,
        scratch: &mut Scratch,
    ) -> Result<(), Error> {
        let (level, strip) = self.cursor.ok_or(Error::Finished)?;
        let extent = self.texture.extent().mip(level);
        // Callers budget by `required_memory`, which does not include free buffers.
        self.free_buffers = Default::default();
        let height = StripLayout::new(extent).row_range(strip).len() as u32;
        let mut target =
            target.map(|target| target.into_rows(Extent { height, ..extent })).transpose()?;
        self.decode_strips(
            level,
            strip..strip + 1,
            &|chunk| chunk.verify(bytes),
            target.as_mut(),
            scratch,
        )
    }

    /// Frees up to `bytes` of the levels that are no longer needed, and returns whether more remain.
    ///
    /// Freeing a large level takes milliseconds, so a caller with a frame budget spreads it over
    /// several calls. Otherwise the next strip frees it all.
    pub fn free_incrementally(&mut self, bytes: usize) -> bool {
        if let Some(buffer) = self.free_buffers.iter_mut().find(|buffer| buffer.capacity() > 0) {
            buffer.clear();
            buffer.shrink_to(buffer.capacity().saturating_sub(bytes.div_ceil(size_of::<i16>())));
        }
        self.free_buffers.iter().any(|buffer| buffer.capacity() > 0)
    }

    /// Ends decoding early. [`free_incrementally`](Self::free_incrementally) can then free its levels.
    pub fn cancel(&mut self) {
        let Some((level, _)) = self.cursor.take() else { return };
        for (planes, level_index) in
            [self.current.take(), self.parent.take()].into_iter().zip(level.index()..)
        {
            if let Some(planes) = planes {
                self.free_buffers[level_index % 2] = planes.into_buffer();
            }
        }
    }

    /// The heap memory that the decoder holds, without its [`Texture`].
    pub fn heap_bytes(&self) -> usize {
        let plane_bytes =
            [&self.parent, &self.current].into_iter().flatten().map(Planes::heap_bytes);
        let free_bytes =
            self.free_buffers.iter().map(|buffer| buffer.capacity() * size_of::<i16>());
        plane_bytes.chain(free_bytes).sum::<usize>() + self.scratch.heap_bytes()
    }

    /// The memory that a decoder allocates at the first strip of `level`, and holds until the next
    /// finer level is complete.
    pub fn required_memory(texture: &Texture, level: MipLevel) -> usize {
        let plane_count = texture.channels_in_use().count();
        level
            .finer()
            .map_or(0, |_| Planes::required_memory(texture.extent().mip(level), plane_count))
    }

    pub(super) fn check_prefix(&self, file: &[u8], level: MipLevel) -> Result<(), Error> {
        match self.texture.header().prefix_len(level)?.saturating_sub(file.len() as u64) {
            0 => Ok(()),
            missing => Err(mipwave_container::Error::NeedMoreBytes { missing }.into()),
        }
    }

    fn decode_strips(
        &mut self,
        level: MipLevel,
        strip_range: Range<usize>,
        load_chunk: ChunkLoader,
        mut target: Option<&mut TargetRows>,
        scratch: &mut Scratch,
    ) -> Result<(), Error> {
        let metadata = &self.texture.metadata;
        let chunks = self.texture.header().chunks(level)?;
        let extent = self.texture.extent().mip(level);
        if self.current.is_none() && level != MipLevel::FULL {
            let buffer = std::mem::take(&mut self.free_buffers[level.index() % 2]);
            self.current = Some(Planes::with_buffer(buffer, extent, metadata.planes.count())?);
        }
        let refinement = self.parent.as_ref().zip(metadata.levels.get(level.index()));
        let decoder =
            LevelDecoder { simd: self.execution.simd, metadata, width: extent.width, refinement };

        let strips = StripLayout::new(extent);
        let mut samples = self
            .current
            .iter_mut()
            .flat_map(|planes| planes.strips_mut(strips, strip_range.clone()));
        let jobs = strip_range.clone().map(|strip| {
            let rows = strips.row_range(strip);
            let target = target.as_mut().map(|target| target.split_off(rows.len()));
            (strip, rows, samples.next(), target)
        });
        let results =
            self.execution.map_jobs(jobs, scratch, |scratch, (strip, rows, samples, target)| {
                let job = StripJob { chunk: load_chunk(&chunks[strip])?, rows, samples, target };
                decoder.decode_strip(job, scratch).map_err(|error| error.locate(level, strip))
            });
        results.into_iter().collect::<Result<(), Error>>()?;

        self.cursor = Some((level, strip_range.end));
        if strip_range.end == strips.strip_count() {
            self.finish_level(level);
        }
        Ok(())
    }

    fn finish_level(&mut self, level: MipLevel) {
        if let Some(old_parent) = std::mem::replace(&mut self.parent, self.current.take()) {
            self.free_buffers[(level.index() + 1) % 2] = old_parent.into_buffer();
        }
        if let Some(parent) = &mut self.parent {
            parent.fill_border_rows(self.texture.description().wrap);
        }
        self.cursor = level.finer().map(|finer| (finer, 0));
    }
}
