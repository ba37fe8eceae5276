//! `mipwave bench` on a `.mwh` file.

use std::hint::black_box;
use std::path::Path;

use anyhow::Result;
use mipwave::{FileKind, MipLevel};

use super::source::{MipDecoder, check_working_memory};
use crate::console;
use crate::files::{InFile, MipwaveFile};
use crate::timing::Report;

pub fn run(path: &Path, json: bool) -> Result<()> {
    let file = MipwaveFile::open_as(FileKind::Heightmap, path)?.read_through(MipLevel::FULL)?;
    console::report(&measure(&file).in_file(path)?, json)
}

fn measure(file: &[u8]) -> Result<Report> {
    let parse = || MipDecoder::parse(black_box(file));
    let extent = parse()?.level_extent(MipLevel::FULL)?;
    check_working_memory(extent, extent.area() * size_of::<f32>() as u64)?;
    let mut heights = vec![0.0; extent.area() as usize];
    Report::measure(FileKind::Heightmap, extent, file.len(), "f32", || {
        parse()?.decode_into(file, MipLevel::FULL, black_box(&mut heights))
    })
}
