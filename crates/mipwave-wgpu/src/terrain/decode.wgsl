
// Decodes one patch in each workgroup: first its samples, and then its vertices with their normals.

const WORKGROUP_SIZE = 64u;
const TILE_SIZE = 256;
// A window has one more sample on each side than its level has vertices in the patch.
const FINE_SIDE = 35u;
const COARSE_SIDE = 19u;
const COARSE_START = FINE_SIDE * FINE_SIDE;
const SAMPLE_COUNT = COARSE_START + COARSE_SIDE * COARSE_SIDE;

struct Window {
    origin: vec2i,
    last: vec2i,
    layers: vec4i,
}

struct Job {
    slot: u32,
    has_coarser: u32,
    // The meters between the samples of the patch's own level.
    spacing: vec2f,
    fine: Window,
    coarse: Window,
}

@group(0) @binding(1) var<storage> jobs: array<Job>;
@group(0) @binding(2) var<storage, read_write> vertices: array<vec4u>;

// Heights as bits, because a device may assume that no float is a NaN.
var<workgroup> samples: array<u32, SAMPLE_COUNT>;

fn is_hole(bits: u32) -> bool {
    return (bits & 0x7fffffffu) >= 0x7f800000u;
}

fn fetch_sample(window: Window, index: u32, side: u32) -> u32 {
    let offset = vec2i(vec2u(index % side, index / side)) - 1;
    let position = clamp(window.origin + offset, vec2i(0), window.last);
    let first_tile = clamp(window.origin - 1, vec2i(0), window.last) / TILE_SIZE;
    let is_second = position / TILE_SIZE != first_tile;
    let row_layers = select(window.layers.xy, window.layers.zw, is_second.y);
    return bitcast<u32>(fetch_height(select(row_layers.x, row_layers.y, is_second.x), position % TILE_SIZE));
}

// The rise across one sample: a central difference, or a one-sided one beside a hole or an edge.
fn compute_slope(index: u32, stride: u32, coordinate: i32, last: i32) -> f32 {
    let has_before = coordinate > 0 && !is_hole(samples[index - stride]);
    let has_after = coordinate < last && !is_hole(samples[index + stride]);
    let before = bitcast<f32>(samples[select(index, index - stride, has_before)]);
    let after = bitcast<f32>(samples[select(index, index + stride, has_after)]);
    return (after - before) * select(1.0, 0.5, has_before && has_after);
}

// The height, and the x and z of the normal, of the sample at `index` and at `position` in its level.
fn compute_vertex(index: u32, side: u32, position: vec2i, last: vec2i, spacing: vec2f) -> vec3f {
    let slope = vec2f(compute_slope(index, 1u, position.x, last.x), compute_slope(index, side, position.y, last.y));
    let normal = normalize(vec3f(-slope / spacing, 1.0));
    return vec3f(bitcast<f32>(samples[index]), normal.xy);
}

fn get_coarse_index(vertex: vec2u) -> u32 {
    return COARSE_START + (vertex.y + 1u) * COARSE_SIDE + vertex.x + 1u;
}

fn compute_coarse_vertex(job: Job, vertex: vec2u) -> vec3f {
    let position = job.coarse.origin + vec2i(vertex);
    return compute_vertex(get_coarse_index(vertex), COARSE_SIDE, position, job.coarse.last, 2.0 * job.spacing);
}

fn pack_vertex(job: Job, vertex: vec2u) -> vec4u {
    let index = (vertex.y + 1u) * FINE_SIDE + vertex.x + 1u;
    if is_hole(samples[index]) {
        return vec4u(0u, 0u, TERRAIN_HOLE, TERRAIN_HOLE);
    }
    let fine = compute_vertex(index, FINE_SIDE, job.fine.origin + vec2i(vertex), job.fine.last, job.spacing);
    // The vertex is midway between these two of the coarser level, which coincide if it is one of them.
    let first = vec2u(vertex.x, vertex.y + 1u) / 2u;
    let second = vec2u(vertex.x + 1u, vertex.y) / 2u;
    var coarse = fine;
    if job.has_coarser != 0u && !is_hole(samples[get_coarse_index(first)]) && !is_hole(samples[get_coarse_index(second)]) {
        coarse = 0.5 * (compute_coarse_vertex(job, first) + compute_coarse_vertex(job, second));
    }
    return vec4u(bitcast<u32>(fine.x), bitcast<u32>(coarse.x), pack2x16snorm(fine.yz), pack2x16snorm(coarse.yz));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn decode_patch(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let job = jobs[group.x];
    var index = thread;
    while index < SAMPLE_COUNT {
        // One call site keeps the block decoder from being inlined twice.
        let is_coarse = index >= COARSE_START;
        var window = job.fine;
        if is_coarse {
            window = job.coarse;
        }
        samples[index] = fetch_sample(window, select(index, index - COARSE_START, is_coarse), select(FINE_SIDE, COARSE_SIDE, is_coarse));
        index += WORKGROUP_SIZE;
    }
    workgroupBarrier();
    index = thread;
    while index < TERRAIN_PATCH_VERTICES {
        let vertex = vec2u(index % TERRAIN_PATCH_SIDE, index / TERRAIN_PATCH_SIDE);
        vertices[job.slot * TERRAIN_PATCH_VERTICES + index] = pack_vertex(job, vertex);
        index += WORKGROUP_SIZE;
    }
}
