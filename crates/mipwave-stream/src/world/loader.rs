//! A world's header and each of its tiles, behind the scheduler's [`Loader`] interface.
//!
//! To the scheduler a tile has two levels. Level 1 is always resident and takes no memory: it stands
//! for the parent tile, which shows while this one is missing. Level 0 is the tile itself.

use mipwave_world::{ResidentTile, Terrain, TileBuilder, TileFormat, WorldInfo, wavelet};

use super::decoder::{DecoderPool, TileJob};
use crate::scheduler::{
    EventSink, Goal, HeaderStatus, LevelGroup, Levels, Loader, Plan, PlanContext,
};
use crate::{Error, Limits, MipLevel};

/// The size of the first read, which covers the header of a map of 4096x4096.
const INITIAL_PREFIX_BYTES: u64 = 8 << 10;
/// A parsed header takes at most this many bytes for each of its bytes in the file.
const HEADER_EXPANSION: usize = 8;

const PARENT_LEVEL: MipLevel = MipLevel(1);

pub enum WorldEvent {
    Loaded(Box<ResidentTile>),
    Evicted,
}

pub enum WorldLoader {
    Header(Box<HeaderLoader>),
    Tile(Box<TileLoader>),
}

pub struct HeaderLoader {
    format: TileFormat,
    limits: Limits,
    prefix_bytes: u64,
    /// The memory of the tile decoders, which the header's entry accounts for.
    decoder_bytes: usize,
    /// The memory of the terrain without its tiles, once the header is parsed.
    terrain_bytes: Option<usize>,
    /// The parsed header, until the cache takes it.
    pub terrain: Option<Terrain>,
}

pub struct TileLoader {
    pub builder: TileBuilder,
    pub pool: DecoderPool,
    pub resident_bytes: usize,
    pub upload_bytes: usize,
    pub is_resident: bool,
}

impl HeaderLoader {
    pub fn new(format: TileFormat, limits: Limits, thread_count: usize) -> Self {
        Self {
            format,
            limits,
            prefix_bytes: INITIAL_PREFIX_BYTES,
            decoder_bytes: thread_count.saturating_mul(wavelet::TileDecoder::required_memory()),
            terrain_bytes: None,
            terrain: None,
        }
    }
}

impl TileLoader {
    fn level_group(&self) -> LevelGroup {
        LevelGroup {
            finest_level: MipLevel::FULL,
            coarsest_level: MipLevel::FULL,
            sample_count: u64::from(mipwave_world::TILE_SIZE).pow(2),
            bytes: self.resident_bytes,
        }
    }
}

impl WorldLoader {
    fn as_resident_tile(&self) -> Option<&TileLoader> {
        match self {
            Self::Tile(tile) if tile.is_resident => Some(tile),
            _ => None,
        }
    }
}

impl Loader for WorldLoader {
    type Event<'a> = WorldEvent;
    type DecoderSettings = TileJob;
    type Decoder = TileJob;

    fn levels(&self) -> Levels {
        let (coarsest, resident) = match self {
            Self::Header(header) if header.terrain_bytes.is_none() => return Levels::UNKNOWN,
            Self::Header(_) => (MipLevel::FULL, MipLevel::FULL),
            Self::Tile(tile) if tile.is_resident => (PARENT_LEVEL, MipLevel::FULL),
            Self::Tile(_) => (PARENT_LEVEL, PARENT_LEVEL),
        };
        Levels { coarsest, finest: MipLevel::FULL, resident: Some(resident) }
    }

    fn resident_bytes(&self) -> usize {
        self.as_resident_tile().map_or(0, |tile| tile.resident_bytes)
    }

    fn heap_bytes(&self) -> usize {
        match self {
            Self::Header(header) => {
                let parsed_bytes = header.terrain_bytes.map(|bytes| bytes + header.decoder_bytes);
                size_of::<HeaderLoader>() + parsed_bytes.unwrap_or(0)
            }
            Self::Tile(_) => size_of::<TileLoader>(),
        }
    }

    fn plan_job(&self, context: &PlanContext<TileJob>) -> Plan<TileJob> {
        let (goal, input_range, heap_bytes) = match self {
            Self::Header(header) => {
                let heap_bytes = HEADER_EXPANSION * header.prefix_bytes as usize;
                (Goal::Header, 0..header.prefix_bytes, heap_bytes + header.decoder_bytes)
            }
            Self::Tile(tile) => {
                let goal = Goal::Levels { group: tile.level_group(), settings: TileJob::new(tile) };
                (goal, tile.builder.input_range(), TileBuilder::WORKING_BYTES)
            }
        };
        Plan {
            uses_worker: context.has_workers && matches!(self, Self::Tile(_)),
            max_chunk_bytes: input_range.end - input_range.start,
            goal,
            input_range,
            heap_bytes,
            scratch_bytes: 0,
            resumes_decoder: false,
        }
    }

    fn parse_header(&mut self, prefix: &[u8]) -> Result<HeaderStatus, Error> {
        let Self::Header(header) = self else { unreachable!("a tile's job reads no header") };
        match WorldInfo::parse(prefix, &header.limits) {
            Ok(info) => {
                let terrain = header.terrain.insert(Terrain::new(info, header.format));
                header.terrain_bytes = Some(terrain.heap_bytes());
                Ok(HeaderStatus::Parsed { requested_level: None })
            }
            Err(wavelet::Error::Container(mipwave_container::Error::NeedMoreBytes { missing })) => {
                let required_bytes = prefix.len() as u64 + missing;
                header.prefix_bytes = header.prefix_bytes.max(required_bytes);
                Ok(HeaderStatus::Incomplete { required_bytes })
            }
            Err(error) => Err(Error::World(error.into())),
        }
    }

    fn create_decoder(job: TileJob, _previous: Option<TileJob>) -> TileJob {
        job
    }

    /// The renderer fetches the tile from the terrain, so this only spends the upload budget.
    fn upload(&mut self, job: &mut TileJob, _: usize, _: &mut EventSink<Self>) -> usize {
        job.take_upload_bytes()
    }

    fn commit(&mut self, job: &mut TileJob, emit: &mut EventSink<Self>) {
        if let (Self::Tile(loader), Some(tile)) = (self, job.take_tile()) {
            loader.is_resident = true;
            emit(WorldEvent::Loaded(Box::new(tile)));
        }
    }

    fn roll_back(&mut self, _emit: &mut EventSink<Self>) {}

    fn evictable_groups(&self) -> impl Iterator<Item = LevelGroup> {
        self.as_resident_tile().map(TileLoader::level_group).into_iter()
    }

    fn shrink(&mut self, emit: &mut EventSink<Self>) {
        if let Self::Tile(tile) = self {
            tile.is_resident = false;
            emit(WorldEvent::Evicted);
        }
    }

    /// An entry is removed only with its whole terrain, or while it is not resident.
    fn unload(&mut self, _emit: &mut EventSink<Self>) {}

    fn report_error(_error: Error, _emit: &mut EventSink<Self>) {
        unreachable!("`Either` reports the errors of both its kinds")
    }
}
