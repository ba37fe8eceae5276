//! Draws the terrain with `TerrainRenderer`, and then the sky and the open sea behind it.

use mipwave::world::{Camera, Patch, Terrain};
use mipwave_wgpu::{TerrainMaterial, TerrainRenderer};
use wgpu::{BindingResource, BindingType};

use crate::camera::measure_width;
use crate::gpu::Gpu;
use crate::layers::LayerArray;

const SAMPLE_COUNT: u32 = 4;
const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// `Frame` in `sky.wgsl`.
type Frame = [[f32; 4]; 4];

pub struct Renderer {
    gpu: Gpu,
    terrain: TerrainRenderer,
    sky: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    uniforms: wgpu::Buffer,
    /// The multisampled color and depth.
    targets: Option<[wgpu::Texture; 2]>,
    is_tinted: bool,
}

impl Renderer {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, terrain: &Terrain, is_tinted: bool) -> Self {
        let layout = create_layout(&gpu.device);
        let shader = concat!(include_str!("sky.wgsl"), include_str!("terrain.wgsl"));
        let material = TerrainMaterial {
            bind_group_layout: Some(&layout),
            sample_count: SAMPLE_COUNT,
            ..TerrainMaterial::new(shader, format)
        };
        let uniforms = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: size_of::<Frame>() as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        Self {
            gpu: gpu.clone(),
            terrain: TerrainRenderer::new(&gpu.device, &gpu.queue, terrain, &material),
            sky: create_sky_pipeline(&gpu.device, &layout, format),
            layout,
            uniforms,
            targets: None,
            is_tinted,
        }
    }

    pub fn draw(
        &mut self,
        terrain: &Terrain,
        camera: &Camera,
        patches: &[Patch],
        layers: &LayerArray,
        target: &wgpu::Texture,
    ) {
        self.terrain.prepare(terrain, camera, patches);
        // The matrix's x, y and w rows are the camera's axes, scaled by the projection.
        let [right, up, forward] =
            [0, 1, 3].map(|row| camera.view_projection.map(|column| column[row]));
        let summit = terrain.tile_bounds(terrain.grid().root()).max;
        let scalars = [
            camera.position[1] as f32,
            measure_width(terrain) as f32,
            summit,
            self.is_tinted.into(),
        ];
        let frame: Frame = [right, up, forward, scalars];
        self.gpu.queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&frame));

        let sampler = layers.create_sampler();
        let resources = [
            self.uniforms.as_entire_binding(),
            BindingResource::TextureView(&layers.view),
            BindingResource::Sampler(&sampler),
        ];
        let to_entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = (0..).zip(resources).map(to_entry).collect();
        let descriptor =
            wgpu::BindGroupDescriptor { label: None, layout: &self.layout, entries: &entries };
        let bind_group = self.gpu.device.create_bind_group(&descriptor);

        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let mut pass = self.begin_pass(&mut encoder, target);
        pass.set_bind_group(1, &bind_group, &[]);
        self.terrain.draw(&mut pass);
        pass.set_pipeline(&self.sky);
        pass.set_bind_group(0, &bind_group, &[]);
        pass.draw(0..3, 0..1);
        drop(pass);
        self.gpu.queue.submit([encoder.finish()]);
    }

    fn begin_pass<'a>(
        &mut self,
        encoder: &'a mut wgpu::CommandEncoder,
        target: &wgpu::Texture,
    ) -> wgpu::RenderPass<'a> {
        self.targets.take_if(|[color, _]| color.size() != target.size());
        let create = || {
            [target.format(), DEPTH_FORMAT]
                .map(|format| self.gpu.target(target.size(), format, SAMPLE_COUNT))
        };
        let view = |texture: &wgpu::Texture| texture.create_view(&Default::default());
        let [color, depth] = self.targets.get_or_insert_with(create).each_ref().map(view);
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &color,
                depth_slice: None,
                resolve_target: Some(&view(target)),
                ops: Default::default(),
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &depth,
                depth_ops: Some(Default::default()),
                stencil_ops: None,
            }),
            ..Default::default()
        })
    }
}

/// The layout of bind group 1: the uniforms, the layers and their sampler.
fn create_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let types = [
        BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        },
        BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2Array,
            multisampled: false,
        },
        BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
    ];
    let visibility = wgpu::ShaderStages::FRAGMENT;
    let to_entry =
        |(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = (0..).zip(types).map(to_entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}

fn create_sky_pipeline(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    format: wgpu::TextureFormat,
) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::include_wgsl!("sky.wgsl"));
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        // The sky reads only group 1, but Mesa 22's lavapipe misbinds it if group 0 is absent.
        bind_group_layouts: &[Some(layout), Some(layout)],
        ..Default::default()
    });
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("sky"),
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        primitive: Default::default(),
        // Depth runs from 1 at the camera to 0 at the sky.
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(false),
            depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: SAMPLE_COUNT, ..Default::default() },
        multiview_mask: None,
        cache: None,
    })
}
