//! The files of a map that `--tile` cuts into regions.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use mipwave::FileKind;

use crate::files::MipwaveFile;

/// `world.mwh` becomes `world_2_1.mwh` for column 2 and row 1.
pub fn get_region_path(output: &Path, column: u32, row: u32) -> PathBuf {
    let mut name = OsString::from(output.file_stem().unwrap_or_default());
    name.push(format!("_{column}_{row}."));
    name.push(output.extension().unwrap_or("mwh".as_ref()));
    output.with_file_name(name)
}

/// The heightmap files that are named as regions of `output`, but are not among `current`. They
/// come by row, then column.
pub fn find_orphans(output: &Path, current: &[PathBuf]) -> io::Result<Vec<PathBuf>> {
    let current: HashSet<_> = current.iter().collect();
    let first_region = std::path::absolute(get_region_path(output, 0, 0))?;
    let mut orphans = Vec::new();
    for entry in first_region.parent().unwrap_or(&first_region).read_dir()? {
        let entry = entry?;
        let Some((column, row)) = parse_column_and_row(&entry.path()) else { continue };
        let path = get_region_path(output, column, row);
        if path.file_name() == Some(&entry.file_name())
            && !current.contains(&path)
            && entry.file_type()?.is_file()
            && MipwaveFile::open_as(FileKind::Heightmap, &path).is_ok()
        {
            orphans.push((row, column, path));
        }
    }
    orphans.sort();
    Ok(orphans.into_iter().map(|(.., path)| path).collect())
}

fn parse_column_and_row(path: &Path) -> Option<(u32, u32)> {
    let stem = path.file_stem()?.to_string_lossy();
    let mut numbers = stem.rsplit('_').map(str::parse);
    let row = numbers.next()?.ok()?;
    Some((numbers.next()?.ok()?, row))
}
