//! The baseline without streaming: it decodes all mips of a texture when it first becomes visible.

use std::path::Path;
use std::{fs, mem};

use mipwave_texture::{Decoder, Target};

use crate::clock::measure_ms;
use crate::report::bytes_to_mb;
use crate::scene::{FRAME_COUNT, Scene};
use crate::workload::Workload;
use crate::{EagerReport, Error, FrameTimes};

/// Calls `read` and `decode` once for each texture that becomes visible, and times `decode`.
pub fn time_loading<T, E>(
    workload: &Workload,
    mut read: impl FnMut(&Path) -> Result<T, E>,
    mut decode: impl FnMut(&Path, &T) -> Result<(), E>,
) -> Result<FrameTimes, E> {
    let mut scene = Scene::new(workload.settings.textures);
    let mut is_loaded = vec![false; workload.settings.textures];
    let mut frame_ms = vec![0.0; FRAME_COUNT];
    for total_ms in &mut frame_ms {
        for panel in scene.advance_frame() {
            if !mem::replace(&mut is_loaded[panel.index], true) {
                let path = workload.texture_path(panel.index);
                let file = read(path)?;
                let (decode_ms, result) = measure_ms(|| decode(path, &file));
                result?;
                *total_ms += decode_ms;
            }
        }
    }
    Ok(FrameTimes::new(frame_ms))
}

pub fn decode_textures(workload: &Workload) -> Result<EagerReport, Error> {
    let mut bytes_read = 0;
    let mut resident_bytes = 0;
    let mut buffer = Vec::new();
    let read = |path: &Path| fs::read(path).map_err(|cause| Error::in_file(path, cause));
    let times = time_loading(workload, read, |path, file| {
        bytes_read += file.len() as u64;
        resident_bytes +=
            decode_mips(file, &mut buffer).map_err(|cause| Error::in_file(path, cause))?;
        Ok(())
    })?;
    Ok(EagerReport { times, peak_mb: bytes_to_mb(resident_bytes), bytes_read })
}

/// Decodes each mip of `file` in its default format, and returns their total size.
///
/// All mips overwrite `buffer`, so that the baseline pays for no page faults that a GPU would not.
fn decode_mips(file: &[u8], buffer: &mut Vec<u8>) -> Result<u64, mipwave_texture::Error> {
    let mut decoder = Decoder::new(file)?;
    let extent = decoder.texture().extent();
    let format = decoder.texture().default_format();
    buffer.resize(format.image_bytes(extent).max(buffer.len()), 0);
    while let Some(level) = decoder.next_level() {
        decoder.decode_mip(file, level, Target::new(buffer, format))?;
    }
    Ok(format.chain_bytes(extent) as u64)
}
