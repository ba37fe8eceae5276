//! The flags that tell which block formats a GPU samples.

use mipwave::texture::{Capabilities, Compression};

use crate::arguments::bad_argument;
use crate::status::Result;

/// The GPU samples BC1 to BC7.
pub const MIPWAVE_CAPABILITY_BC: u32 = 1;
/// The GPU samples ETC2 and EAC.
pub const MIPWAVE_CAPABILITY_ETC2: u32 = 2;
/// The GPU samples ASTC with low dynamic range.
pub const MIPWAVE_CAPABILITY_ASTC: u32 = 4;

pub(crate) fn parse_capabilities(flags: u32) -> Result<Capabilities> {
    if flags & !(MIPWAVE_CAPABILITY_BC | MIPWAVE_CAPABILITY_ETC2 | MIPWAVE_CAPABILITY_ASTC) != 0 {
        return Err(bad_argument(format_args!("capabilities has an unknown flag: {flags:#x}")));
    }
    Ok(Capabilities::UNCOMPRESSED
        .with(Compression::Bc, flags & MIPWAVE_CAPABILITY_BC != 0)
        .with(Compression::Etc2, flags & MIPWAVE_CAPABILITY_ETC2 != 0)
        .with(Compression::Astc, flags & MIPWAVE_CAPABILITY_ASTC != 0))
}
