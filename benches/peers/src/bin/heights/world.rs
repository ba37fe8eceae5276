//! Large worlds, tiled from one corpus map: ray casts, encoding, and a streamed flight.

use std::fs::File;
use std::hint::black_box;
use std::io::{self, BufWriter};
use std::os::unix::fs::FileExt;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cpu_time::ThreadTime;
use mipwave_stream::{Budget, Cache, Config, Source};
use mipwave_world::{
    Camera, Extent, HeightSource, Heights, Limits, LodSelector, MipLevel, Options, Ray, Rect,
    Terrain, TileFormat,
};
use peers::{Heightmap, Table};

const MAX_ERROR: f64 = 0.01;
const RAY_COUNT: usize = 200_000;
const FRAME_COUNT: u32 = 3600;
const METERS_PER_FRAME: f64 = 5.0;

/// A map, mirrored at its edges so that it repeats without cliffs.
struct MirroredMap<'a> {
    map: &'a Heights,
    side: u32,
}

impl<'a> MirroredMap<'a> {
    /// Repeats the last of the largest maps.
    fn new(maps: &'a [Heightmap], side: u32) -> Result<Self> {
        let map = maps.iter().max_by_key(|map| map.heights.extent.area()).context("no maps")?;
        Ok(Self { map: &map.heights, side })
    }

    fn encode_to(&mut self, output: impl io::Write) -> Result<u64> {
        let options = Options::new(MAX_ERROR);
        Ok(mipwave_world::encode_to(self, &options, tempfile::tempfile()?, output, |_| {})?
            .file_bytes)
    }
}

impl HeightSource for MirroredMap<'_> {
    fn extent(&self) -> Extent {
        Extent::new(self.side, self.side)
    }

    fn read_rect(&mut self, rect: Rect, heights: &mut [f32]) -> io::Result<()> {
        let Extent { width, height } = self.map.extent;
        let mirror =
            |index: u32, len: u32| ((index + len - 1) % (2 * len - 2)).abs_diff(len - 1) as usize;
        let columns: Vec<_> = (rect.x..rect.x + rect.width).map(|x| mirror(x, width)).collect();
        for (y, row) in (rect.y..).zip(heights.chunks_mut(columns.len())) {
            let source = &self.map.samples[mirror(y, height) * width as usize..];
            row.iter_mut().zip(&columns).for_each(|(height, &x)| *height = source[x]);
        }
        Ok(())
    }
}

/// The median, the 99th percentile and the maximum.
fn find_percentiles(mut times: Vec<Duration>) -> [f64; 3] {
    times.sort();
    [times.len() / 2, times.len() * 99 / 100, times.len() - 1].map(|rank| times[rank].as_secs_f64())
}

pub fn report_rays(maps: &[Heightmap]) -> Result<()> {
    let mut file = Vec::new();
    MirroredMap::new(maps, 4096)?.encode_to(&mut file)?;
    let terrain = Terrain::from_bytes(&file, TileFormat::Heights, &Limits::default())?;
    let mut state = 1u64;
    let mut get_random = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 11) as f64 / (1u64 << 53) as f64
    };

    let mut table = Table::new(["Rays on 4096x4096", "hits %", "median µs", "99th percentile µs"]);
    for (name, altitude, pitches) in [
        ("line of sight: from 2 m, within 6 degrees of level", 2.0, [-6.0f64, 6.0]),
        ("picking: from 300 m, 5 to 60 degrees down", 300.0, [-60.0, -5.0]),
    ] {
        let mut create_ray = || {
            let [x, z, heading, pitch] = [(); 4].map(|()| get_random());
            let [x, z] = [x, z].map(|fraction| 4095.0 * fraction);
            let (sin, cos) = (std::f64::consts::TAU * heading).sin_cos();
            let rise = (pitches[0] + (pitches[1] - pitches[0]) * pitch).to_radians().tan();
            let origin = [x, f64::from(terrain.height_at(x, z)) + altitude, z];
            Ray { origin, direction: [cos, rise, sin], max_distance: f64::INFINITY }
        };
        let rays: Vec<_> = (0..RAY_COUNT).map(|_| create_ray()).collect();
        let mut hit_count = 0;
        let time_ray = |ray| {
            let start = Instant::now();
            hit_count += u32::from(black_box(terrain.cast_ray(ray)).is_some());
            start.elapsed()
        };
        let [median, tail, _] = find_percentiles(rays.iter().map(time_ray).collect());
        let hit_percent = 100.0 * f64::from(hit_count) / RAY_COUNT as f64;
        table.add_row([
            name.into(),
            format!("{hit_percent:.0}"),
            format!("{:.2}", median * 1e6),
            format!("{:.2}", tail * 1e6),
        ]);
    }
    println!("{table}");
    Ok(())
}

pub fn report_flight(maps: &[Heightmap]) -> Result<()> {
    let file = tempfile::tempfile()?;
    let mut source = MirroredMap::new(maps, 32768)?;
    let start = ThreadTime::now();
    let (file_bytes, peak_bytes) =
        peers::measure_peak_heap(|| source.encode_to(BufWriter::new(&file)));
    let mut table = Table::new(["32768x32768 within 1 cm", "value"]);
    table.add_row(["file MB".into(), format!("{:.0}", file_bytes? as f64 / 1e6)]);
    table.add_row(["encoding, CPU s".into(), format!("{:.1}", start.elapsed().as_secs_f64())]);
    table.add_row(["encoding, peak heap MB".into(), format!("{:.0}", peak_bytes as f64 / 1e6)]);
    fly(file, &mut table)?;
    println!("{table}");
    Ok(())
}

/// Reads and decodes within the update, on a clock of CPU time.
fn fly(file: File, table: &mut Table) -> Result<()> {
    let config = Config { memory_bytes: 64 << 20, ..Config::default() };
    let mut cache = Cache::with_clock(config, || ThreadTime::now().as_duration());
    let source = Source::polled(move |offset, buffer: &mut [u8]| file.read_at(buffer, offset));
    let world = cache.add_world(source, TileFormat::Blocks);
    let mut selector = LodSelector::default();
    let mut update_times = Vec::new();
    let mut selection_times = Vec::new();
    let mut first_frame = None;
    let mut full_detail_count = 0;
    for frame in 0..FRAME_COUNT {
        let start = ThreadTime::now();
        cache.update(Budget::default(), |_, _| {});
        update_times.push(start.elapsed());
        let Some(terrain) = cache.terrain(world) else { continue };

        let [x, z] = [0.8, 0.6].map(|axis| 3000.0 + axis * METERS_PER_FRAME * f64::from(frame));
        let position = [x, f64::from(terrain.height_at(x, z).max(0.0)) + 30.0, z];
        let camera = Camera::perspective(position, [0.8, -0.2, 0.6], 0.9, [1920, 1080], 0.5);
        let start = ThreadTime::now();
        selector.update(terrain, &camera, 1.0 / 60.0);
        cache.request_tiles(world, selector.requests(), 1.0)?;
        selection_times.push(start.elapsed());
        if let Some(nearest) = selector.patches().first() {
            first_frame.get_or_insert((frame + 1, cache.stats().bytes_read));
            full_detail_count += u32::from(nearest.id.level == MipLevel::FULL);
        }
    }

    let (update_count, first_bytes) = first_frame.context("nothing was drawn")?;
    let format_times =
        |times| find_percentiles(times).map(|s| format!("{:.2}", s * 1e3)).join(", ");
    let over_budget_count =
        update_times.iter().filter(|&&time| time > Budget::default().time).count();
    let stats = cache.stats();
    for (name, value) in [
        ("first frame, updates", update_count.to_string()),
        ("first frame, kB read", format!("{:.0}", first_bytes as f64 / 1e3)),
        ("flight, peak MiB", format!("{:.1}", stats.peak_memory_bytes as f64 / f64::from(1 << 20))),
        ("flight, MB read", format!("{:.1}", stats.bytes_read as f64 / 1e6)),
        ("update ms: median, 99th percentile, worst", format_times(update_times)),
        ("updates over 2 ms, of 3600", over_budget_count.to_string()),
        (
            "selection and requests ms: median, 99th percentile, worst",
            format_times(selection_times),
        ),
        ("frames that draw mip 0, of 3600", full_detail_count.to_string()),
    ] {
        table.add_row([name, &value]);
    }
    Ok(())
}
