//! Frames until every texture is sharp after a camera cut, at one CPU budget for both codecs.
//!
//! The files are in memory and have equal PSNR. JPEG is given an ideal scheduler: its decoding time
//! is divided by the budget with no overhead, and it builds no mips and no blocks.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use cpu_time::ThreadTime;
use mipwave_stream::{Budget, Cache, Config, Event, Options, Source};
use mipwave_types::{Format, MipLevel};
use peers::jpeg::{self, EqualPsnrFiles};
use peers::{Table, Texture, measure_seconds};

const BUDGET: Budget = Budget { time: Duration::from_millis(2), upload_bytes: usize::MAX };
const JPEG_QUALITY: u8 = 90;
const ROUND_COUNT: usize = 5;
/// libjpeg-turbo scales down to 1/8.
const LEVELS: [MipLevel; 4] = [MipLevel(0), MipLevel(1), MipLevel(2), MipLevel(3)];

pub fn report(textures: &[Texture]) -> Result<()> {
    let mut jpegs = Vec::new();
    let mut sources = Vec::new();
    for texture in textures {
        let files = EqualPsnrFiles::encode(&texture.to_opaque()?, JPEG_QUALITY)?;
        jpegs.push(files.jpeg);
        sources.push(Source::bytes(Arc::<[u8]>::from(files.mwt)));
    }
    let lengths = textures.iter().map(|texture| Format::Rgba8.image_bytes(texture.extent()));
    let mut output = vec![1; lengths.max().unwrap_or_default()];
    let mut decoder = turbojpeg::Decompressor::new()?;

    let mut table =
        Table::new(["Frames until sharp", "JPEG", "Uncompressed", "JPEG / that", "GPU blocks"]);
    for level in LEVELS {
        let mut decode_jpegs = || {
            jpegs.iter().for_each(|file| jpeg::decode_rgba(&mut decoder, file, level, &mut output))
        };
        let [jpeg_seconds] = measure_seconds(ROUND_COUNT, [&mut decode_jpegs]);
        let jpeg_frames = (jpeg_seconds / BUDGET.time.as_secs_f64()).ceil();
        let [uncompressed_frames, block_frames] = [false, true].map(|block_formats| {
            let config = Config { block_formats, ..Config::default() };
            (0..ROUND_COUNT).try_fold(f64::INFINITY, |minimum, _| {
                count_frames(config, &sources, level).map(|count| minimum.min(count.into()))
            })
        });
        let uncompressed_frames = uncompressed_frames?;
        table.add_row([
            level.to_string(),
            jpeg_frames.to_string(),
            uncompressed_frames.to_string(),
            format!("{:.1}", jpeg_frames / uncompressed_frames),
            block_frames?.to_string(),
        ]);
    }
    println!("{table}");
    Ok(())
}

/// Counts the updates that an empty cache needs until it shows `level` of every texture.
fn count_frames(config: Config, sources: &[Source], level: MipLevel) -> Result<u32> {
    const MAX_FRAME_COUNT: u32 = 100_000;
    let mut cache = Cache::with_clock(config, || ThreadTime::now().as_duration());
    let ids: Vec<_> =
        sources.iter().map(|source| cache.add(source.clone(), Options::default())).collect();
    let mut frame_count = 0;
    while !ids.iter().all(|&id| cache.shown(id).is_some_and(|image| image.first_level <= level)) {
        ensure!(frame_count < MAX_FRAME_COUNT, "{level} is missing after {frame_count} frames");
        for &id in &ids {
            cache.request(id, level, 1.0)?;
        }
        cache.update(BUDGET, |id, event| {
            assert!(!matches!(event, Event::Failed(_)), "{id}: {event:?}");
        });
        frame_count += 1;
    }
    Ok(frame_count)
}
