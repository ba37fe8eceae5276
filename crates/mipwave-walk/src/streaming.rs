//! Follows the camera path with the streaming cache.

use std::thread;
use std::time::Duration;

use mipwave_stream::{Cache, Config, Event, Options, Source, TextureId};

use crate::clock::{measure_ms, thread_time};
use crate::report::bytes_to_mb;
use crate::scene::{FRAME_COUNT, Scene, VisiblePanel};
use crate::waits::WaitRecorder;
use crate::workload::Workload;
use crate::{Error, FrameTimes, StreamingReport};

/// The simulated remainder of a frame, during which reads proceed. A settled cache skips it.
const FRAME_REMAINDER: Duration = Duration::from_millis(4);

pub fn stream_textures(
    workload: &Workload,
    on_event: impl FnMut(TextureId, &Event),
) -> Result<StreamingReport, Error> {
    let mut simulation = Simulation::new(workload, on_event);
    let startup_frames = simulation.load_mip_tails()?;
    let startup_bytes_read = simulation.cache.stats().bytes_read;

    let mut scene = Scene::new(workload.settings.textures);
    let mut waits = WaitRecorder::default();
    for _ in 0..FRAME_COUNT {
        let panels = scene.advance_frame();
        simulation.run_frame(&panels)?;
        waits.record_frame(panels.iter().map(|panel| (panel.index, simulation.is_sharp(panel))));
    }

    let Simulation { cache, ids, frame_ms, frame_mb, .. } = simulation;
    let stats = cache.stats();
    let textures = ids.iter().filter_map(|&id| cache.texture(id));
    Ok(StreamingReport {
        times: FrameTimes::new(frame_ms),
        peak_mb: bytes_to_mb(stats.peak_memory_bytes as u64),
        bytes_read: stats.bytes_read,
        file_bytes: textures.map(|texture| texture.header().file_len()).sum(),
        startup_frames,
        startup_bytes_read,
        evictions: stats.evictions,
        waits: waits.to_stats(),
        frame_mb,
    })
}

struct Simulation<'a, F> {
    workload: &'a Workload,
    cache: Cache,
    /// The texture of each panel.
    ids: Vec<TextureId>,
    on_event: F,
    frame_ms: Vec<f64>,
    frame_mb: Vec<f64>,
}

impl<'a, F: FnMut(TextureId, &Event)> Simulation<'a, F> {
    fn new(workload: &'a Workload, on_event: F) -> Self {
        let config = Config { memory_bytes: workload.settings.memory_bytes, ..Config::default() };
        let mut cache = Cache::with_clock(config, thread_time);
        let ids = (0..workload.settings.textures)
            .map(|index| cache.add(Source::file(workload.texture_path(index)), Options::default()))
            .collect();
        Self { workload, cache, ids, on_event, frame_ms: Vec::new(), frame_mb: Vec::new() }
    }

    /// Runs frames until every texture can be drawn. Returns their number since the first read.
    fn load_mip_tails(&mut self) -> Result<usize, Error> {
        let mut frame_count = 0;
        for index in 0..self.ids.len() {
            while self.cache.shown(self.ids[index]).is_none() {
                self.run_frame(&[])?;
                frame_count += usize::from(self.cache.stats().bytes_read > 0);
            }
        }
        Ok(frame_count)
    }

    fn run_frame(&mut self, panels: &[VisiblePanel]) -> Result<(), Error> {
        let mut first_failure = None;
        let (update_ms, ()) = measure_ms(|| {
            for &VisiblePanel { index, footprint, priority } in panels {
                if let Err(error) =
                    self.cache.request_footprint(self.ids[index], footprint, priority)
                {
                    first_failure.get_or_insert((self.ids[index], error));
                }
            }
            self.cache.update(self.workload.settings.budget, |id, event| match event {
                Event::Failed(error) => _ = first_failure.get_or_insert((id, error)),
                event => (self.on_event)(id, &event),
            });
        });
        if let Some((id, cause)) = first_failure {
            return Err(self.convert_error(id, cause));
        }
        self.frame_ms.push(update_ms);
        self.frame_mb.push(bytes_to_mb(self.cache.stats().memory_bytes as u64));
        if !self.cache.stats().settled {
            thread::sleep(FRAME_REMAINDER);
        }
        Ok(())
    }

    fn convert_error(&self, id: TextureId, cause: mipwave_stream::Error) -> Error {
        if let mipwave_stream::Error::NoRoom { budget } = cause {
            return Error::InsufficientMemory {
                budget_bytes: budget,
                texture_count: self.ids.len(),
            };
        }
        let index = self.ids.iter().take_while(|&&other| other != id).count();
        Error::in_file(self.workload.texture_path(index), cause)
    }

    /// Whether the texture of `panel` has its requested mip.
    fn is_sharp(&self, panel: &VisiblePanel) -> bool {
        let image = self.cache.shown(self.ids[panel.index]);
        image.is_some_and(|image| image.first_level <= panel.footprint.mip(image.base_extent))
    }
}
