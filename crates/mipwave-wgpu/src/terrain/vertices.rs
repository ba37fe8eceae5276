//! The cache of decoded vertices, which a compute pass fills once for each new patch.

use mipwave_world::{MipLevel, PATCH_CELLS, Patch, PatchId, TILE_SIZE, Terrain, TileId};

use super::slots::SlotCache;
use super::tiles::TileArray;
use super::{bind_buffers, create_buffer};

/// A patch's vertices: a height and a normal, at its own level and at the next coarser one.
const PATCH_BYTES: u64 = 16 * (PATCH_CELLS as u64 + 1).pow(2);
const MIN_CAPACITY: usize = 256;
const MAX_JOBS_PER_BATCH: usize = 1024;

/// `Window` in `decode.wgsl`: the origin, the last sample of the level, and four layers.
type Window = [u32; 8];
/// `Job` in `decode.wgsl`: the slot, whether there is a coarser level, the two spacings, two windows.
type Job = [u32; 20];

pub struct VertexCache {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::ComputePipeline,
    tiles: TileArray,
    jobs: wgpu::Buffer,
    pub vertices: wgpu::Buffer,
    slots: SlotCache<PatchId>,
    /// The number of patches decoded so far.
    pub decoded_count: u64,
}

impl VertexCache {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, terrain: &Terrain) -> Self {
        let tiles = TileArray::new(device, terrain);
        let source =
            [&tiles.fetch_source, include_str!("common.wgsl"), include_str!("decode.wgsl")];
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("mipwave terrain decoding"),
            source: wgpu::ShaderSource::Wgsl(source.concat().into()),
        });
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("mipwave terrain decoding"),
            layout: None,
            module: &module,
            entry_point: Some("decode_patch"),
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        });
        let job_bytes = (MAX_JOBS_PER_BATCH * size_of::<Job>()) as u64;
        Self {
            device: device.clone(),
            queue: queue.clone(),
            pipeline,
            tiles,
            jobs: create_buffer(device, wgpu::BufferUsages::STORAGE, job_bytes),
            vertices: create_vertex_buffer(device, MIN_CAPACITY),
            slots: SlotCache::new(MIN_CAPACITY),
            decoded_count: 0,
        }
    }

    pub fn memory_bytes(&self) -> u64 {
        self.tiles.memory_bytes() + self.jobs.size() + self.vertices.size()
    }

    /// Decodes the `patches` that are new or changed, and returns the slot of each. It is `None` if
    /// a tile is missing, or past the most patches that the device can bind.
    pub fn update(&mut self, terrain: &Terrain, patches: &[Patch]) -> Vec<Option<u32>> {
        self.reserve(patches.len());
        self.slots.begin_epoch();
        // Revisions only grow, so their sum changes whenever one of them does.
        let sum_revisions = |patch: &Patch| {
            let tiles = list_windows(terrain, patch.id).flat_map(|window| window.tiles);
            tiles.map(|id| Some(terrain.tile(id)?.revision())).sum::<Option<u64>>()
        };
        let revisions: Vec<_> = patches.iter().map(sum_revisions).collect();
        // Finding every cached patch first keeps the new ones from evicting them.
        let find =
            |(patch, revision): (&Patch, &Option<u64>)| self.slots.find(patch.id, (*revision)?);
        let mut slots: Vec<_> = patches.iter().zip(&revisions).map(find).collect();

        let mut jobs = Vec::new();
        self.tiles.layers.begin_epoch();
        for ((patch, revision), slot) in patches.iter().zip(revisions).zip(&mut slots) {
            let (None, Some(revision)) = (&slot, revision) else { continue };
            *slot = self.slots.allocate(patch.id, revision);
            let Some(slot) = *slot else { continue };
            let job = self
                .create_job(terrain, patch.id, slot)
                .filter(|_| jobs.len() < MAX_JOBS_PER_BATCH);
            let job = job.or_else(|| {
                self.dispatch(&mut jobs);
                self.create_job(terrain, patch.id, slot)
            });
            jobs.push(job.expect("an empty batch has layers for the 8 resident tiles of a patch"));
        }
        self.dispatch(&mut jobs);
        slots
    }

    /// Replaces the buffer if it cannot hold `patch_count` patches.
    fn reserve(&mut self, patch_count: usize) {
        let limits = self.device.limits();
        let max_bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        let capacity = (patch_count + patch_count / 2).min((max_bytes / PATCH_BYTES) as usize);
        if patch_count.min(capacity) > self.slots.capacity() {
            self.vertices = create_vertex_buffer(&self.device, capacity);
            self.slots = SlotCache::new(capacity);
        }
    }

    /// Uploads the patch's tiles. It is `None` if the batch has no layer left for one.
    fn create_job(&mut self, terrain: &Terrain, patch: PatchId, slot: u32) -> Option<Job> {
        let mut job = Job::default();
        let (fields, windows) = job.split_at_mut(4);
        let spacing =
            terrain.placement().spacing.map(|meters| meters as f32 * (1 << patch.level.0) as f32);
        let has_coarser = patch.level < terrain.grid().root().level;
        fields.copy_from_slice(&[
            slot,
            has_coarser.into(),
            spacing[0].to_bits(),
            spacing[1].to_bits(),
        ]);
        let targets: &mut [Window] = windows.as_chunks_mut().0;
        for (target, SampleWindow { origin, last, tiles }) in
            targets.iter_mut().zip(list_windows(terrain, patch))
        {
            target[..4].copy_from_slice([origin, last].as_flattened());
            for (layer, id) in target[4..].iter_mut().zip(tiles) {
                *layer = self.tiles.get_or_upload(&self.queue, terrain.tile(id)?)?;
            }
        }
        Some(job)
    }

    /// Runs and clears `jobs`, after which their tiles' layers can be reused.
    fn dispatch(&mut self, jobs: &mut Vec<Job>) {
        if !jobs.is_empty() {
            self.queue.write_buffer(&self.jobs, 0, bytemuck::cast_slice(jobs.as_flattened()));
            let layout = self.pipeline.get_bind_group_layout(0);
            let buffers = [&self.jobs, &self.vertices];
            let bind_group = bind_buffers(&self.device, &layout, Some(&self.tiles.view), &buffers);
            let mut encoder = self.device.create_command_encoder(&Default::default());
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &bind_group, &[]);
            pass.dispatch_workgroups(jobs.len() as u32, 1, 1);
            drop(pass);
            self.queue.submit([encoder.finish()]);
        }
        self.decoded_count += jobs.len() as u64;
        jobs.clear();
        self.tiles.layers.begin_epoch();
    }
}

fn create_vertex_buffer(device: &wgpu::Device, capacity: usize) -> wgpu::Buffer {
    create_buffer(device, wgpu::BufferUsages::STORAGE, capacity as u64 * PATCH_BYTES)
}

/// The samples of one level that a patch reads: its vertices, and a ring around them.
struct SampleWindow {
    /// The first vertex.
    origin: [u32; 2],
    /// The level's last column and row.
    last: [u32; 2],
    /// The tiles at the window's four corners, in row-major order.
    tiles: [TileId; 4],
}

/// The window at the patch's own level, and the one at the next coarser level if there is one.
fn list_windows(terrain: &Terrain, patch: PatchId) -> impl Iterator<Item = SampleWindow> {
    let grid = terrain.grid();
    let shifts = (0..2).filter(move |shift| patch.level.0 + shift <= grid.root().level.0);
    shifts.map(move |shift| {
        let level = MipLevel(patch.level.0 + shift);
        let extent = grid.level_extent(level);
        let last = [extent.width - 1, extent.height - 1];
        let origin = patch.origin().map(|coordinate| coordinate >> shift);
        let [columns, rows] = [0, 1].map(|axis| {
            let end = origin[axis] + (PATCH_CELLS >> shift) + 1;
            [origin[axis].saturating_sub(1), end].map(|sample| sample.min(last[axis]) / TILE_SIZE)
        });
        let tiles =
            [0, 1, 2, 3].map(|corner| TileId::new(level, columns[corner % 2], rows[corner / 2]));
        SampleWindow { origin, last, tiles }
    })
}
