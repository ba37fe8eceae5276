//! Divides a file's download into few HTTP ranges.

use mipwave::MipLevel;
use mipwave::container::Header;

/// The length of a file's first range, which usually holds the header and the mips up to 32x32.
pub const FIRST_RANGE_BYTES: u64 = 4 << 10;
/// The largest prefix of a preview. A texture that needs much more gets its preview first, so that
/// all textures sharpen together although a browser opens few connections.
const PREVIEW_BYTES: u64 = 64 << 10;

/// The end of the range from `start` toward `target_level`. It is always the end of a level.
///
/// If `is_memory_short`, that is the next level, the only one that the cache has memory reserved for.
pub fn select_range_end(
    header: &Header,
    start: u64,
    target_level: MipLevel,
    is_memory_short: bool,
) -> u64 {
    let levels = (target_level.0..header.level_count()).map(MipLevel);
    let level_ends = levels.filter_map(|level| header.prefix_len(level).ok());
    let ends = level_ends.filter(|&end| end > start);
    let target_end = ends.clone().max().unwrap_or(start);
    let preview_end = ends.clone().filter(|&end| end <= PREVIEW_BYTES).max();
    if is_memory_short {
        preview_end.or(ends.min()).unwrap_or(start)
    } else {
        preview_end.filter(|_| target_end > 2 * PREVIEW_BYTES).unwrap_or(target_end)
    }
}
