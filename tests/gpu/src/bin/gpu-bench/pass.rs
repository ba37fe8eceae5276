//! The GPU passes, and their timing.

use std::sync::LazyLock;
use std::time::{Instant, SystemTime};

use cpu_time::ProcessTime;
use mipwave_gpu_tests::{draw, gpu};
use wgpu::{BufferUsages, TextureFormat};

use crate::subject::{MAP_SIZE, Subject};

/// The cells along a side of the terrain, and the pixels along a side of the render target.
const SIZE: u32 = MAP_SIZE - 1;

/// Hardware runs a pass this many times in each submission, to amortize the submission itself.
const HARDWARE_REPEAT_COUNT: u32 = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum PassKind {
    /// A mesh with a vertex on every sample.
    Vertex,
    /// The same mesh with smooth normals.
    VertexNormal,
    /// A normal for every pixel.
    Fragment,
    /// Every sample into a buffer.
    Compute,
}

impl PassKind {
    pub const ALL: [Self; 4] = [Self::Vertex, Self::VertexNormal, Self::Fragment, Self::Compute];

    pub fn title(self) -> &'static str {
        match self {
            Self::Vertex => "Vertex, `mw_height`",
            Self::VertexNormal => "Vertex, `mw_normal_and_height`",
            Self::Fragment => "Fragment, `mw_cell_normal`",
            Self::Compute => "Compute, `mw_fetch`",
        }
    }
}

/// The resources that all passes share.
struct Targets {
    color: wgpu::Texture,
    depth: wgpu::Texture,
    grid_indices: wgpu::Buffer,
    decoded_heights: wgpu::Buffer,
}

static TARGETS: LazyLock<Targets> = LazyLock::new(|| {
    let cell_indices = |cell: u32| {
        let corner = cell / SIZE * MAP_SIZE + cell % SIZE;
        [0, 1, MAP_SIZE, MAP_SIZE, 1, MAP_SIZE + 1].map(|offset| corner + offset)
    };
    let indices: Vec<u32> = (0..SIZE * SIZE).flat_map(cell_indices).collect();
    Targets {
        color: draw::target(SIZE, SIZE, TextureFormat::Rgba8Unorm),
        depth: draw::target(SIZE, SIZE, TextureFormat::Depth32Float),
        grid_indices: gpu().buffer(BufferUsages::INDEX, &indices),
        decoded_heights: gpu()
            .buffer(BufferUsages::STORAGE, &vec![0.0_f32; (SIZE * SIZE) as usize]),
    }
});

enum Pipeline {
    Render(wgpu::RenderPipeline),
    Compute(wgpu::ComputePipeline),
}

/// One kind of pass over one subject.
pub struct Pass {
    kind: PassKind,
    pipeline: Pipeline,
    bind_group: wgpu::BindGroup,
    /// From the WGSL source to the end of the first run, as drivers may compile on first use.
    pub first_run_seconds: f64,
}

impl Pass {
    pub fn new(kind: PassKind, subject: &Subject) -> Self {
        let uniforms = gpu().buffer(BufferUsages::UNIFORM, &[subject.constants, [0; 4]]);
        let resources = [
            wgpu::BindingResource::TextureView(&subject.view),
            uniforms.as_entire_binding(),
            TARGETS.decoded_heights.as_entire_binding(),
        ];
        wait_until_idle([]);

        let stopwatch = Stopwatch::start();
        let pipeline = create_pipeline(kind, subject);
        let bind_group = match &pipeline {
            Pipeline::Render(pipeline) => {
                gpu().bind(&pipeline.get_bind_group_layout(0), &resources[..2])
            }
            Pipeline::Compute(pipeline) => {
                gpu().bind(&pipeline.get_bind_group_layout(0), &resources)
            }
        };
        let pass = Self { kind, pipeline, bind_group, first_run_seconds: 0.0 };
        wait_until_idle([pass.record(1)]);
        Self { first_run_seconds: stopwatch.elapsed_seconds(), ..pass }
    }

    /// The seconds that one run takes.
    pub fn measure(&self) -> f64 {
        let repeat_count = if is_software() { 1 } else { HARDWARE_REPEAT_COUNT };
        let commands = self.record(repeat_count);
        let stopwatch = Stopwatch::start();
        wait_until_idle([commands]);
        stopwatch.elapsed_seconds() / f64::from(repeat_count)
    }

    fn record(&self, repeat_count: u32) -> wgpu::CommandBuffer {
        let mut encoder = gpu().device.create_command_encoder(&Default::default());
        for _ in 0..repeat_count {
            match &self.pipeline {
                Pipeline::Render(pipeline) => {
                    let mut pass =
                        draw::begin_pass(&mut encoder, &TARGETS.depth, Some(&TARGETS.color));
                    pass.set_pipeline(pipeline);
                    pass.set_bind_group(0, &self.bind_group, &[]);
                    if self.kind == PassKind::Fragment {
                        pass.draw(0..3, 0..1);
                    } else {
                        pass.set_index_buffer(
                            TARGETS.grid_indices.slice(..),
                            wgpu::IndexFormat::Uint32,
                        );
                        pass.draw_indexed(0..6 * SIZE * SIZE, 0, 0..1);
                    }
                }
                Pipeline::Compute(pipeline) => {
                    let mut pass = encoder.begin_compute_pass(&Default::default());
                    pass.set_pipeline(pipeline);
                    pass.set_bind_group(0, &self.bind_group, &[]);
                    pass.dispatch_workgroups(SIZE / 8, SIZE / 8, 1);
                }
            }
        }
        encoder.finish()
    }
}

fn create_pipeline(kind: PassKind, subject: &Subject) -> Pipeline {
    let microseconds = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().subsec_micros();
    let module = gpu().wgsl(&format!(
        "const SIZE = {SIZE}u;\nconst CACHE_BUSTER = 1.0{microseconds:06};\n{}{}",
        subject.source,
        include_str!("passes.wgsl")
    ));
    let entry_points = match kind {
        PassKind::Vertex => ["displace", "shade"],
        PassKind::VertexNormal => ["displace_and_light", "shade"],
        PassKind::Fragment => ["cover_target", "light"],
        PassKind::Compute => {
            return Pipeline::Compute(gpu().device.create_compute_pipeline(
                &wgpu::ComputePipelineDescriptor {
                    label: None,
                    layout: None,
                    module: &module,
                    entry_point: Some("decode"),
                    compilation_options: Default::default(),
                    cache: None,
                },
            ));
        }
    };
    let stages = entry_points.map(|entry_point| (&module, entry_point));
    Pipeline::Render(draw::pipeline(None, stages, &[], &[Some(TextureFormat::Rgba8Unorm.into())]))
}

fn wait_until_idle(commands: impl IntoIterator<Item = wgpu::CommandBuffer>) {
    gpu().queue.submit(commands);
    gpu().device.poll(wgpu::PollType::wait_indefinitely()).expect("the device was lost");
}

fn is_software() -> bool {
    gpu().info.device_type == wgpu::DeviceType::Cpu
}

/// Wall-clock time on hardware. On a software device, the CPU time of all threads, which depends
/// neither on their number nor on other processes.
struct Stopwatch(Instant, ProcessTime);

impl Stopwatch {
    fn start() -> Self {
        Self(Instant::now(), ProcessTime::now())
    }

    fn elapsed_seconds(&self) -> f64 {
        if is_software() { self.1.elapsed() } else { self.0.elapsed() }.as_secs_f64()
    }
}
