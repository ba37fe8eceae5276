//! The part of `info`'s report that is specific to a `.mwh` file with wavelet storage.

use std::fmt;

use anyhow::Result;
use mipwave::container::{Extent, Header, MipLevel};
use mipwave::world::{TileGrid, WorldInfo};
use serde::Serialize;

use super::Details;
use crate::height::meters::format_meters;
use crate::height::wavelet::Description;

#[derive(Serialize)]
pub(super) struct World {
    #[serde(skip)]
    grid: TileGrid,
    /// The bound that the file guarantees, which is 0 if it is lossless.
    error_bound: f32,
    tiles: usize,
    #[serde(flatten)]
    description: Description,
}

impl Details for World {
    fn read(header: &Header, _bytes: &[u8]) -> Result<Self> {
        let info = WorldInfo::from_header(header.clone())?;
        Ok(Self {
            grid: info.grid(),
            error_bound: info.metadata().max_error,
            tiles: info.grid().all_tiles().count(),
            description: Description::new(info.metadata(), info.source_bounds().total()),
        })
    }

    fn level_extent(&self, level: MipLevel) -> Extent {
        self.grid.level_extent(level)
    }
}

impl fmt::Display for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let accuracy = match self.error_bound {
            0.0 => "lossless".to_owned(),
            bound => format!("within {}", format_meters(bound.into())),
        };
        let Self { tiles, description, .. } = self;
        writeln!(f, "wavelet storage, {accuracy}, {tiles} tiles, loads as {}", description.format)?;
        writeln!(f, "{description}")
    }
}
