//! A map in an unnamed temporary file.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use mipwave_types::Extent;

use crate::Error;

/// Heights are stored XORed with this NaN, so that the unwritten parts of a sparse file are holes.
const HOLE_BITS: u32 = 0x7fc0_0000;

pub struct Spool {
    file: File,
    directory: PathBuf,
    width: u32,
    words: Vec<u32>,
}

impl Spool {
    /// A map of only holes.
    pub fn create(extent: Extent, directory: &Path) -> Result<Self, Error> {
        let create = || -> io::Result<_> {
            let file = tempfile::tempfile_in(directory)?;
            file.set_len(extent.area() * size_of::<f32>() as u64)?;
            Ok(file)
        };
        let file = create().map_err(|cause| describe_error(directory, cause))?;
        Ok(Self { file, directory: directory.to_owned(), width: extent.width, words: Vec::new() })
    }

    /// Writes `heights` from column `x` of row `y` on.
    pub fn write_run(&mut self, position: [u32; 2], heights: &[f32]) -> Result<(), Error> {
        self.words.clear();
        self.words.extend(heights.iter().map(|height| height.to_bits() ^ HOLE_BITS));
        let result = self
            .seek(position)
            .and_then(|_| self.file.write_all(bytemuck::cast_slice(&self.words)));
        result.map_err(|cause| describe_error(&self.directory, cause))
    }

    /// Like [`write_run`](Self::write_run), but a hole keeps what an overlapping file has written.
    pub fn write_ground(&mut self, position: [u32; 2], heights: &mut [f32]) -> Result<(), Error> {
        if heights.iter().any(|height| height.is_nan()) {
            let mut previous = vec![0.0; heights.len()];
            self.read_run(position, &mut previous)?;
            for (height, previous) in heights.iter_mut().zip(previous) {
                *height = if height.is_nan() { previous } else { *height };
            }
        }
        self.write_run(position, heights)
    }

    pub fn read_run(&mut self, position: [u32; 2], heights: &mut [f32]) -> Result<(), Error> {
        let words: &mut [u32] = bytemuck::cast_slice_mut(heights);
        let result =
            self.seek(position).and_then(|_| self.file.read_exact(bytemuck::cast_slice_mut(words)));
        words.iter_mut().for_each(|word| *word ^= HOLE_BITS);
        result.map_err(|cause| describe_error(&self.directory, cause))
    }

    fn seek(&mut self, [x, y]: [u32; 2]) -> io::Result<u64> {
        let index = u64::from(y) * u64::from(self.width) + u64::from(x);
        self.file.seek(SeekFrom::Start(index * size_of::<f32>() as u64))
    }
}

fn describe_error(directory: &Path, cause: io::Error) -> Error {
    let message = format!("cannot use a temporary file in {}: {cause}", directory.display());
    Error::Io(io::Error::new(cause.kind(), message))
}
