//! The render pipeline: the renderer's geometry with the application's shading.

use wgpu::{BufferBindingType, ShaderStages};

use super::Instance;

/// How terrain is shaded, and the pass that it is drawn in.
#[derive(Clone, Debug)]
pub struct TerrainMaterial<'a> {
    /// WGSL that defines `fn shade_terrain(surface: TerrainSurface) -> vec4f`. The surface has:
    ///
    /// | Field | Value |
    /// |---|---|
    /// | `offset: vec3f` | The meters from the eye, as (x, up, z) |
    /// | `position: vec3f` | x and z in meters from the world's first sample, and the height |
    /// | `normal: vec3f` | The unit normal |
    /// | `level: f32` | The mip that is drawn, which is fractional while it morphs |
    ///
    /// Names that start with `terrain`, in any case, are reserved.
    pub shader: &'a str,
    /// The layout of bind group 1, if `shader` uses it.
    pub bind_group_layout: Option<&'a wgpu::BindGroupLayout>,
    /// The color target's format.
    pub color_format: wgpu::TextureFormat,
    /// The depth target's format.
    pub depth_format: wgpu::TextureFormat,
    /// `Greater` for the reversed depth of [`Camera::perspective`](mipwave_world::Camera::perspective).
    pub depth_compare: wgpu::CompareFunction,
    /// Triangles are counterclockwise from above in right-handed coordinates.
    pub cull_mode: Option<wgpu::Face>,
    /// The targets' samples a pixel.
    pub sample_count: u32,
}

impl<'a> TerrainMaterial<'a> {
    /// `shader` without bindings, for reversed `Depth32Float` depth and no multisampling.
    pub fn new(shader: &'a str, color_format: wgpu::TextureFormat) -> Self {
        Self {
            shader,
            bind_group_layout: None,
            color_format,
            depth_format: wgpu::TextureFormat::Depth32Float,
            depth_compare: wgpu::CompareFunction::Greater,
            cull_mode: Some(wgpu::Face::Back),
            sample_count: 1,
        }
    }
}

pub(super) fn create_pipeline(
    device: &wgpu::Device,
    material: &TerrainMaterial<'_>,
) -> wgpu::RenderPipeline {
    let label = Some("mipwave terrain");
    let source = [material.shader, include_str!("common.wgsl"), include_str!("draw.wgsl")];
    let source = wgpu::ShaderSource::Wgsl(source.concat().into());
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });

    let describe_buffer = |binding, visibility, ty| wgpu::BindGroupLayoutEntry {
        binding,
        visibility,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    };
    let entries = &[
        describe_buffer(0, ShaderStages::VERTEX_FRAGMENT, BufferBindingType::Uniform),
        describe_buffer(1, ShaderStages::VERTEX, BufferBindingType::Storage { read_only: true }),
    ];
    let own_layout =
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
    let layouts = [Some(&own_layout), material.bind_group_layout];
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label,
        bind_group_layouts: &layouts[..layouts.iter().flatten().count()],
        ..Default::default()
    });

    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label,
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: Some("terrain_vertex"),
            compilation_options: Default::default(),
            buffers: &[Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Instance>() as u64,
                step_mode: wgpu::VertexStepMode::Instance,
                attributes: &wgpu::vertex_attr_array![0 => Uint32x4, 1 => Float32x4],
            })],
        },
        fragment: Some(wgpu::FragmentState {
            module: &module,
            entry_point: Some("terrain_fragment"),
            compilation_options: Default::default(),
            targets: &[Some(material.color_format.into())],
        }),
        primitive: wgpu::PrimitiveState { cull_mode: material.cull_mode, ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: material.depth_format,
            depth_write_enabled: Some(true),
            depth_compare: Some(material.depth_compare),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: material.sample_count, ..Default::default() },
        multiview_mask: None,
        cache: None,
    })
}
