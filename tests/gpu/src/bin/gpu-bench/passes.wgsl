// The entry points that are timed. `SIZE` is the number of cells along a side of the terrain, and
// `CACHE_BUSTER` a different number near 1 in each run, so that no driver has the pipeline cached.

struct Terrain {
    map: vec4i,
    level: i32,
}

@group(0) @binding(0) var blocks: Blocks;
@group(0) @binding(1) var<uniform> terrain: Terrain;
@group(0) @binding(2) var<storage, read_write> heights: array<f32>;

struct Vertex {
    @builtin(position) clip: vec4f,
    @location(0) shade: f32,
}

fn get_grid_position(index: u32) -> vec2f {
    return vec2f(vec2u(index % (SIZE + 1u), index / (SIZE + 1u)));
}

// An oblique view of the whole terrain.
fn project(position: vec2f, height: f32) -> vec4f {
    let ground = position / f32(SIZE) * 2.0 - 1.0;
    return vec4f(ground.x, ground.y * 0.9 + (height - 500.0) * 0.0002 * CACHE_BUSTER, 0.5, 1.0);
}

@vertex
fn displace(@builtin(vertex_index) index: u32) -> Vertex {
    let position = get_grid_position(index);
    let height = mw_height(blocks, terrain.map, position, terrain.level);
    return Vertex(project(position, height), height * 0.001);
}

@vertex
fn displace_and_light(@builtin(vertex_index) index: u32) -> Vertex {
    let position = get_grid_position(index);
    let surface = mw_normal_and_height(blocks, terrain.map, position, terrain.level, 1.0);
    return Vertex(project(position, surface.w), dot(surface.xyz, vec3f(0.6, 0.64, 0.48)));
}

@fragment
fn shade(vertex: Vertex) -> @location(0) vec4f {
    return vec4f(vertex.shade);
}

@vertex
fn cover_target(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index / 2u) * 4.0 - 1.0, 0.5, 1.0);
}

// About one sample to a pixel, the most that `mw_fragment_level` aims for, and not aligned to blocks.
@fragment
fn light(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let normal = mw_cell_normal(blocks, terrain.map, pixel.xy * 0.97, terrain.level, CACHE_BUSTER);
    return vec4f(dot(normal, vec3f(0.6, 0.64, 0.48)));
}

@compute @workgroup_size(8, 8)
fn decode(@builtin(global_invocation_id) id: vec3u) {
    heights[id.y * SIZE + id.x] = mw_fetch(blocks, terrain.map, vec2i(id.xy), terrain.level) * CACHE_BUSTER;
}
