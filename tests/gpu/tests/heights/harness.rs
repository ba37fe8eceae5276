//! A shader, in each language, that calls the functions at a list of positions.
//!
//! It is a fragment shader with a pixel for each position.

use std::process::Command;

use mipwave_gpu_tests::{draw, gpu};
use mipwave_heightmap::{Carrier, Language, Shader};
use wgpu::{BindingType, BufferUsages, TextureSampleType};

/// The distance between samples that normals are asked for.
pub const SPACING: f32 = 2.0;

/// The constants, then the bits of x and y, the level and the layer.
pub type Query = [[i32; 4]; 2];
/// The fetch, the height and the two levels; the normal and the hole test; the cell's normal; the
/// normal with the height.
pub type Answer = [[f32; 4]; 4];

const WGSL: &str = "
@group(0) @binding(0) var blocks: TEXTURE;
@group(0) @binding(1) var<storage> queries: array<vec4i>;
@group(0) @binding(2) var<storage, read_write> answers: array<vec4f>;
@fragment fn main(@builtin(position) pixel: vec4f) {
    let n = u32(pixel.y) * 32u + u32(pixel.x);
    let map = queries[2u * n]; let q = queries[2u * n + 1u]; let at = bitcast<vec2f>(q.xy);";
const GLSL: &str = "
layout(binding = 0) uniform TEXTURE blocks;
layout(binding = 1) readonly buffer Queries { ivec4 queries[]; };
layout(binding = 2) buffer Answers { vec4 answers[]; };
void main() {
    uint n = uint(gl_FragCoord.y) * 32u + uint(gl_FragCoord.x);
    ivec4 map = queries[2u * n], q = queries[2u * n + 1u]; vec2 at = intBitsToFloat(q.xy);";
const HLSL: &str = "
[[vk::binding(0)]] TEXTURE blocks;
[[vk::binding(1)]] StructuredBuffer<int4> queries;
[[vk::binding(2)]] RWStructuredBuffer<float4> answers;
void main(float4 pixel : SV_Position) {
    uint n = uint(pixel.y) * 32u + uint(pixel.x);
    int4 map = queries[2u * n], q = queries[2u * n + 1u]; float2 at = asfloat(q.xy);";
const FETCH: &str = "
    answers[4u * n] = VEC4(mw_fetch(BLOCKS, map, IVEC2(at), q.z), 0.0, 0.0, 0.0);
}";
const EVERYTHING: &str = "
    answers[4u * n] = VEC4(
        mw_fetch(BLOCKS, map, IVEC2(at), q.z), mw_height(BLOCKS, map, at, q.z),
        FLOAT(mw_vertex_level(map, at.x)), FLOAT(mw_fragment_level(map, at, at * 0.5)));
    answers[4u * n + 1u] = VEC4(mw_normal(BLOCKS, map, at, q.z, 2.0), FLOAT(mw_has_hole(BLOCKS, map, at, q.z)));
    answers[4u * n + 3u] = mw_normal_and_height(BLOCKS, map, at, q.z, 2.0);
    answers[4u * n + 2u] = VEC4(mw_cell_normal(BLOCKS, map, at, q.z, 2.0), 0.0);
}";
const COVER: &str = "
@vertex fn main(@builtin(vertex_index) n: u32) -> @builtin(position) vec4f {
    return vec4f(f32(n & 1u) * 4.0 - 1.0, f32(n / 2u) * 4.0 - 1.0, 0.0, 1.0);
}";
/// wgpu has no combined samplers.
const GLSL_HEAD: &str = "#version 450
#extension GL_EXT_samplerless_texture_functions : require
#define sampler2D texture2D
#define usampler2D utexture2D
#define sampler2DArray texture2DArray
#define usampler2DArray utexture2DArray
";

/// The functions to call. A software device is slow to compile them all.
#[derive(Clone, Copy, PartialEq)]
pub enum Calls {
    Fetch,
    Everything,
}

pub struct Harness {
    layout: wgpu::BindGroupLayout,
    pipeline: wgpu::RenderPipeline,
}

impl Harness {
    pub fn new(shader: Shader, calls: Calls) -> Self {
        let sample_type = match shader.carrier {
            Carrier::Integer => TextureSampleType::Uint,
            Carrier::Float => TextureSampleType::Float { filterable: false },
        };
        let view_dimension = crate::dimension(shader.array);
        let storage = |read_only| BindingType::Buffer {
            ty: wgpu::BufferBindingType::Storage { read_only },
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let types = [
            BindingType::Texture { sample_type, view_dimension, multisampled: false },
            storage(true),
            storage(false),
        ];
        let visibility = wgpu::ShaderStages::FRAGMENT;
        let entry =
            |(ty, binding)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let entries: Vec<_> = types.into_iter().zip(0..).map(entry).collect();
        let device = &gpu().device;
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &entries,
        });
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        });
        let stages = [&gpu().wgsl(COVER), &module(shader, calls)];
        let pipeline =
            draw::pipeline(Some(&pipeline_layout), stages.map(|module| (module, "main")), &[], &[]);
        Self { layout, pipeline }
    }

    pub fn run(&self, texture: &wgpu::TextureView, queries: &[Query]) -> Vec<Answer> {
        let rows = queries.len().div_ceil(32);
        let padded: Vec<_> = queries.iter().copied().cycle().take(32 * rows).collect();
        let input = gpu().buffer(BufferUsages::STORAGE, &padded);
        let output = gpu().buffer(
            BufferUsages::STORAGE | BufferUsages::COPY_SRC,
            &vec![Answer::default(); padded.len()],
        );
        let texture = wgpu::BindingResource::TextureView(texture);
        let group = gpu()
            .bind(&self.layout, &[texture, input.as_entire_binding(), output.as_entire_binding()]);
        gpu().read(queries.len(), |encoder, answers| {
            let depth = draw::target(32, rows as u32, wgpu::TextureFormat::Depth32Float);
            let mut pass = draw::begin_pass(encoder, &depth, None);
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.draw(0..3, 0..1);
            drop(pass);
            encoder.copy_buffer_to_buffer(&output, 0, answers, 0, answers.size());
        })
    }
}

fn module(shader: Shader, calls: Calls) -> wgpu::ShaderModule {
    let functions = shader.to_string();
    let texture = &shader.texture_type();
    let (head, main, [vec4, ivec2, float]) = match shader.language {
        Language::Wgsl => ("", WGSL, ["vec4f", "vec2i", "f32"]),
        Language::Glsl | Language::Godot => (GLSL_HEAD, GLSL, ["vec4", "ivec2", "float"]),
        Language::Hlsl => ("", HLSL, ["float4", "int2", "float"]),
    };
    let calls = if calls == Calls::Fetch { FETCH } else { EVERYTHING };
    let calls = calls.replace("IVEC2", ivec2).replace("VEC4", vec4).replace("FLOAT", float);
    let calls = calls.replace("BLOCKS", if shader.array { "blocks, q.w" } else { "blocks" });
    let source = format!("{head}{functions}{}{calls}", main.replace("TEXTURE", texture));
    if shader.language == Language::Wgsl {
        return gpu().wgsl(&source);
    }
    let language: &[_] =
        if shader.language == Language::Hlsl { &["-D", "-e", "main"] } else { &[] };
    let spirv = glslang(&source, &[&["-V", "-S", "frag", "-o", "out"], language].concat());
    let spirv = Some(wgpu::util::make_spirv_raw(&spirv));
    let main = wgpu::PassthroughShaderEntryPoint { name: "main".into(), workgroup_size: (0, 0, 0) };
    let entry_points = vec![main].into();
    let descriptor =
        wgpu::ShaderModuleDescriptorPassthrough { entry_points, spirv, ..Default::default() };
    // SAFETY: glslang wrote the module, and it keeps to the layout and the buffers' bounds. Passing
    // it through tests what that compiler made of the source, and not a second translation of that.
    #[allow(unsafe_code)]
    unsafe {
        gpu().device.create_shader_module_passthrough(descriptor)
    }
}

/// Compiles `source`, and gives the file `out` if the flags name it.
pub fn glslang(source: &str, flags: &[&str]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("source"), source).unwrap();
    std::fs::write(folder.path().join("out"), []).unwrap();
    let output =
        Command::new("glslangValidator").current_dir(&folder).args(flags).arg("source").output();
    let output = output.expect("cannot run glslangValidator; on Debian, install glslang-tools");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    std::fs::read(folder.path().join("out")).unwrap()
}
