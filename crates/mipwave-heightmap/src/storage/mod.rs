//! The `.mwh` file: conversion between stored bytes and a [`Heightmap`]'s GPU blocks.
//!
//! `metadata` codes what describes the map. `raw_blocks` is the storage method, which puts the
//! samples in the container's chunks. No other module depends on how a file is laid out.

mod metadata;
mod raw_blocks;

use mipwave_container::{FileKind, Header};

use crate::decoder::{Decoder, LevelView};
use crate::error::check_length;
use crate::sea::Sea;
use crate::{Error, Heightmap, Layout, Limits, MipLevel, SimdLevel};

/// The header of a `.mwh` file with block storage.
#[derive(Clone, Debug)]
pub struct FileInfo {
    header: Header,
    layout: Layout,
    sea: Sea,
}

impl FileInfo {
    /// Reads the header from a file or a prefix of it.
    ///
    /// # Errors
    /// If the header is incomplete or invalid, or the map exceeds `limits`.
    pub fn parse(prefix: &[u8], limits: &Limits) -> Result<Self, Error> {
        let header = Header::parse_as(FileKind::Heightmap, prefix, limits)?;
        let layout = metadata::read_layout(&header)?;
        let sea = metadata::read_sea(&header, layout.format)?;
        raw_blocks::check_chunk_sizes(&header, &layout)?;
        Ok(Self { header, layout, sea })
    }

    /// The format, mips and GPU layout.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The container's header, which gives the number of bytes that each mip needs.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// See [`Heightmap::sea_level`].
    pub fn sea_level(&self) -> Option<f32> {
        self.sea.is_present().then_some(self.sea.level())
    }

    /// Like [`Heightmap::height_range`], without loading the map.
    ///
    /// # Errors
    /// If `file` is truncated, or mip 0 is corrupt.
    pub fn height_range(&self, file: &[u8]) -> Result<Option<[f32; 2]>, Error> {
        Ok(self.read_level(file, MipLevel::FULL)?.height_range())
    }

    /// Decodes one mip from `prefix`, which need only extend to the end of that mip.
    ///
    /// # Errors
    /// If the file has no mip `level`, `prefix` is too short, or the mip is corrupt.
    pub fn decode(&self, prefix: &[u8], level: MipLevel) -> Result<Vec<f32>, Error> {
        let view = self.read_level(prefix, level)?;
        Ok(view.decode_to_vec(view.level.extent.into()))
    }

    /// Like [`decode`](Self::decode), into the caller's buffer.
    ///
    /// # Errors
    /// As for `decode`, and if `out` is not the size of the mip.
    pub fn decode_into(
        &self,
        prefix: &[u8],
        level: MipLevel,
        out: &mut [f32],
    ) -> Result<(), Error> {
        let view = self.read_level(prefix, level)?;
        check_length(view.level.extent, out)?;
        view.decode_rect(view.level.extent.into(), out);
        Ok(())
    }

    fn read_level<'a>(&self, prefix: &'a [u8], level: MipLevel) -> Result<LevelView<'a>, Error> {
        let decoder = Decoder::new(&self.layout, self.sea, SimdLevel::new());
        let blocks = raw_blocks::read_level(&self.header, prefix, level, &decoder)?;
        Ok(LevelView { decoder, level: *self.layout.level(level)?, blocks })
    }
}

impl Heightmap {
    /// Loads and verifies a `.mwh` file. With the feature `encoder`, a file with wavelet storage
    /// is converted to the block format that it names, with `point` mips.
    ///
    /// # Errors
    /// If `file` is truncated or corrupt, or the map exceeds `limits`.
    pub fn from_bytes(file: &[u8], limits: &Limits) -> Result<Self, Error> {
        let info = match FileInfo::parse(file, limits) {
            #[cfg(feature = "encoder")]
            Err(Error::WaveletStorage) => return crate::encode::transcode_file(file, limits),
            result => result?,
        };
        // Verify every level first, so that a header alone cannot cause a large allocation.
        let views = (0..info.layout.level_count())
            .map(|level| info.read_level(file, MipLevel(level)))
            .collect::<Result<Vec<_>, _>>()?;
        let mut map = Self::zeroed(info.layout, info.sea, SimdLevel::new());
        for view in views {
            map.blocks[view.level.blocks()].copy_from_slice(view.blocks);
        }
        Ok(map)
    }

    /// Serializes the map as a `.mwh` file: version 2 if it has a sea level, else version 1.
    pub fn to_bytes(&self) -> Vec<u8> {
        let levels = self.layout.levels.iter();
        let chunks: Vec<_> = levels
            .map(|level| raw_blocks::split_into_chunks(&self.blocks[level.blocks()]))
            .collect();
        let metadata = metadata::write_layout(&self.layout);
        let sea_tag = metadata::write_sea(self.sea);
        let tags = sea_tag.as_slice();
        mipwave_container::write_with_tags(
            FileKind::Heightmap,
            self.extent(),
            &metadata,
            tags,
            &chunks,
        )
        .expect("the largest heightmap is within the container's limits")
    }
}
