//! Reads ranges of a file through Bevy's asset sources.

use std::io::{self, SeekFrom};

use bevy::asset::io::Reader;
use bevy::asset::{AssetPath, AssetServerMode, AsyncReadExt, AsyncSeekExt};
use bevy::prelude::*;
use bevy::tasks::block_on;
use mipwave_wgpu::stream::Source;

/// Whether it is cheap to open the file again and read a part of it.
pub fn has_ranges(reader: &mut dyn Reader, path: &AssetPath) -> bool {
    // These can seek, but only because each opening fetches the whole file.
    let fetches_all =
        cfg!(target_os = "android") || matches!(path.source().as_str(), Some("http" | "https"));
    !fetches_all && reader.seekable().is_ok()
}

/// A source that has the file open only during a read, so thousands can stream at once.
pub fn create_ranged_source(server: AssetServer, path: AssetPath<'static>) -> Source {
    Source::blocking(move |offset, buffer: &mut [u8]| {
        block_on(read_at(&server, &path, offset, buffer))
    })
}

pub async fn read_file(server: &AssetServer, path: &AssetPath<'_>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    Reader::read_to_end(&mut open_file(server, path).await?, &mut bytes).await?;
    Ok(bytes)
}

async fn read_at(
    server: &AssetServer,
    path: &AssetPath<'_>,
    offset: u64,
    buffer: &mut [u8],
) -> io::Result<usize> {
    let mut file = open_file(server, path).await?;
    let file = file.seekable().map_err(io::Error::other)?;
    file.seek(SeekFrom::Start(offset)).await?;
    file.read(buffer).await
}

async fn open_file<'a>(
    server: &'a AssetServer,
    path: &'a AssetPath<'_>,
) -> io::Result<Box<dyn Reader + 'a>> {
    let source = server.get_source(path.source()).map_err(io::Error::other)?;
    let files = match server.mode() {
        AssetServerMode::Unprocessed => source.reader(),
        AssetServerMode::Processed => source.processed_reader().map_err(io::Error::other)?,
    };
    files.read(path.path()).await.map_err(io::Error::other)
}
