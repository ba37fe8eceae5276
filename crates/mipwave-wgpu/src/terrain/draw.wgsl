
// Draws patches from the vertex cache. The application supplies `shade_terrain`.

struct TerrainSurface {
    // In meters from the eye, as (x, up, z).
    offset: vec3f,
    // The x and z in meters from the world's first sample, and the height between them.
    position: vec3f,
    normal: vec3f,
    // The mip that is drawn. It is fractional while a patch morphs.
    level: f32,
}

struct TerrainFrame {
    view_projection: mat4x4f,
    // The sample of mip 0 below the eye, and the world's last one.
    eye_sample: vec2i,
    last_sample: vec2i,
    // The eye's x and z in meters from `eye_sample`, and its height between them.
    eye: vec3f,
    spacing: vec2f,
}

struct TerrainVaryings {
    @builtin(position) clip: vec4f,
    @location(0) offset: vec3f,
    // The normal's x and z, the level, and the weight of holes.
    @location(1) attributes: vec4f,
}

@group(0) @binding(0) var<uniform> terrain_frame: TerrainFrame;
@group(0) @binding(1) var<storage> terrain_vertices: array<vec4u>;

// Unlike `mix`, it gives exactly `second` at 1, so that patches agree along their edges.
fn terrain_blend(first: vec3f, second: vec3f, weight: f32) -> vec3f {
    return first * (1.0 - weight) + second * weight;
}

fn terrain_detail(corners: vec4f, vertex: vec2u) -> f32 {
    let weights = vec2f(vertex) / f32(TERRAIN_PATCH_CELLS);
    let rows = terrain_blend(corners.xzz, corners.yww, weights.x);
    return terrain_blend(rows.xxx, rows.yyy, weights.y).x;
}

// `instance` is the patch's first column and row, its level and its slot.
@vertex
fn terrain_vertex(@builtin(vertex_index) index: u32, @location(0) instance: vec4u, @location(1) corners: vec4f) -> TerrainVaryings {
    var vertex = vec2u(index % TERRAIN_PATCH_SIDE, index / TERRAIN_PATCH_SIDE);
    let detail = terrain_detail(corners, vertex);
    // An edge without detail may border a coarser patch. Dropping its odd vertices avoids
    // T-junctions, which would leave pinholes.
    if detail == 0.0 && any(vertex % TERRAIN_PATCH_CELLS == vec2u(0u)) {
        vertex &= vec2u(~1u);
    }
    let words = terrain_vertices[instance.w * TERRAIN_PATCH_VERTICES + vertex.y * TERRAIN_PATCH_SIDE + vertex.x];
    let fine = vec3f(bitcast<f32>(words.x), unpack2x16snorm(words.z));
    let coarse = vec3f(bitcast<f32>(words.y), unpack2x16snorm(words.w));
    let morphed = terrain_blend(coarse, fine, detail);

    let sample = min(vec2i((instance.xy + vertex) << instance.zz), terrain_frame.last_sample);
    let ground = vec2f(sample - terrain_frame.eye_sample) * terrain_frame.spacing;
    let offset = vec3f(ground.x, morphed.x, ground.y) - terrain_frame.eye;
    let attributes = vec4f(morphed.yz, f32(instance.z + 1u) - detail, f32(words.z == TERRAIN_HOLE));
    return TerrainVaryings(terrain_frame.view_projection * vec4f(offset, 1.0), offset, attributes);
}

@fragment
fn terrain_fragment(in: TerrainVaryings) -> @location(0) vec4f {
    if in.attributes.w != 0.0 {
        discard;
    }
    let up = sqrt(max(1.0 - dot(in.attributes.xy, in.attributes.xy), 0.0));
    let corner = vec2f(terrain_frame.eye_sample) * terrain_frame.spacing;
    let position = in.offset + terrain_frame.eye + vec3f(corner.x, 0.0, corner.y);
    return shade_terrain(TerrainSurface(in.offset, position, vec3f(in.attributes.x, up, in.attributes.y), in.attributes.z));
}
