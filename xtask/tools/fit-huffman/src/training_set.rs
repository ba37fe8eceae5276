//! The quantized blocks of real textures, read back from their encoded files.

use std::fs;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use mipwave::Limits;
use mipwave::texture::Texture;
use mipwave_assets::{Options, Source};
use mipwave_coefficients::fearless_simd::{Level, dispatch};
use mipwave_coefficients::{
    BLOCK_LEN, Block, MAX_BLOCK_COUNT, Packing, ScanOrder, SectionReader, SymbolBuffers, TokenRuns,
    needs_escape, pack_block, put_signed_varint,
};
use mipwave_entropy::{Histogram, histogram};

const QUALITIES: [u8; 4] = [30, 60, 75, 90];

pub const PACKINGS: [Packing; 3] = [Packing::Quads, Packing::Pairs, Packing::Singles];

#[derive(Default)]
pub struct TrainingSet {
    pub blocks: Vec<TrainingBlock>,
    /// The range of `blocks` in each nonempty section.
    pub sections: Vec<Range<usize>>,
}

pub struct TrainingBlock {
    pub values: Block,
    /// The zero blocks before it in its section.
    gap: usize,
    /// The bits of its escapes in each of [`PACKINGS`].
    pub escape_bits: [u32; 3],
}

impl TrainingBlock {
    pub fn new(values: Block, gap: usize) -> Self {
        let escape_bits = PACKINGS.map(|packing| {
            let mut escapes = Vec::new();
            for value in
                values.into_iter().filter(|&value| needs_escape(value, packing.values_per_symbol()))
            {
                put_signed_varint(&mut escapes, value);
            }
            8 * escapes.len() as u32
        });
        Self { values, gap, escape_bits }
    }

    pub fn for_each_symbol(&self, packing: Packing, visit: impl FnMut(usize)) {
        pack_block(&self.values, packing, &mut [0; BLOCK_LEN])
            .iter()
            .copied()
            .map(usize::from)
            .for_each(visit);
    }
}

impl TrainingSet {
    /// Encodes every image in `directory` at each of [`QUALITIES`].
    pub fn from_directory(directory: &Path) -> Result<Self> {
        let entries = fs::read_dir(directory).with_context(|| directory.display().to_string())?;
        let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        paths.retain(|path| mipwave::io::has_image_extension(path));
        paths.sort();
        let mut set = Self::default();
        for path in paths {
            let source = Source::read(&path)?;
            for quality in QUALITIES {
                let (file, _) =
                    source.encode(&Options { quality: Some(quality), ..Options::default() })?;
                set.add_file(&file)?;
            }
        }
        ensure!(!set.blocks.is_empty(), "{} has no image with any detail", directory.display());
        Ok(set)
    }

    fn add_file(&mut self, file: &[u8]) -> Result<()> {
        let texture = Texture::parse(file, &Limits::default())?;
        for level in texture.extent().mip_levels() {
            let sections = texture.read_sections(file, level)?;
            sections.into_iter().try_for_each(|section| self.add_section(section))?;
        }
        Ok(())
    }

    pub fn add_section(&mut self, section: &[u8]) -> Result<()> {
        // Unpacking and scanning in any one order gives the values in the order they were coded.
        const ORDER: ScanOrder = ScanOrder::ColumnMajor;
        let first_block = self.blocks.len();
        let mut next_position = 0;
        let mut buffers = SymbolBuffers::default();
        dispatch!(Level::baseline(), simd => {
            let mut reader = SectionReader::new(simd, section, MAX_BLOCK_COUNT, &mut buffers)?;
            reader.read_blocks(MAX_BLOCK_COUNT, |position, block| {
                if block.is_empty() {
                    return Ok(());
                }
                let values = *block.unpack(simd, ORDER)?;
                let (lines, _) = values.as_chunks();
                let gap = (position - next_position) as usize;
                self.blocks.push(TrainingBlock::new(ORDER.scan(&[lines[0], lines[1]]), gap));
                next_position = position + 1;
                Ok(())
            })
        })?;
        if self.blocks.len() > first_block {
            self.sections.push(first_block..self.blocks.len());
        }
        Ok(())
    }

    /// Given each block's class: the histogram of each section's tokens, and of all long gaps.
    pub fn count_tokens(&self, classes: &[usize]) -> (Vec<Histogram>, Histogram) {
        let mut token_counts = Vec::new();
        let mut long_gaps = Vec::new();
        for section in &self.sections {
            let mut runs = TokenRuns::default();
            section.clone().for_each(|index| runs.push(classes[index], self.blocks[index].gap));
            token_counts.push(histogram(&runs.tokens));
            long_gaps.extend(runs.long_gaps);
        }
        (token_counts, histogram(&long_gaps))
    }
}
