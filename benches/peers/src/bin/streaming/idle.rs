//! The cost of a frame in which every requested mip is already resident.

use std::sync::Arc;

use anyhow::{Context, Result};
use mipwave_stream::{Budget, Cache, Config, Options, Source};
use mipwave_texture::Goal;
use peers::{Table, Texture, measure_seconds};

const TEXTURE_COUNT: usize = 10_000;
const FRAME_COUNT: u32 = 100;
const ROUND_COUNT: usize = 10;

pub fn report(textures: &[Texture]) -> Result<()> {
    let sources = textures
        .iter()
        .map(|texture| Ok(Source::bytes(Arc::<[u8]>::from(texture.encode(Goal::default())?))))
        .collect::<Result<Vec<_>>>()?;
    let mut cache = Cache::new(Config::default());
    let ids: Vec<_> = (sources.iter().cycle().take(TEXTURE_COUNT))
        .map(|source| cache.add(source.clone(), Options::default()))
        .collect();
    cache.update(Budget::UNLIMITED, |_, _| {});
    let resident_levels: Vec<_> = ids
        .into_iter()
        .map(|id| {
            Ok((id, cache.shown(id).with_context(|| format!("{id} did not load"))?.first_level))
        })
        .collect::<Result<_>>()?;

    let mut table = Table::new(["Idle frame with 10,000 textures", "Microseconds"]);
    for request_count in [0, 1000, TEXTURE_COUNT] {
        let mut run_frames = || {
            for _ in 0..FRAME_COUNT {
                for &(id, level) in &resident_levels[..request_count] {
                    cache.request(id, level, 1.0).expect("no texture is removed");
                }
                cache.update(Budget::default(), |_, event| panic!("not idle: {event:?}"));
            }
        };
        let [seconds] = measure_seconds(ROUND_COUNT, [&mut run_frames]);
        table.add_row([
            format!("{request_count} requests and the update"),
            format!("{:.2}", seconds * 1e6 / f64::from(FRAME_COUNT)),
        ]);
    }
    println!("{table}");
    Ok(())
}
