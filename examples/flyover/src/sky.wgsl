// The sky, the sea at height 0, and the haze.

const SUN = vec3f(-0.894, 0.447, 0.0);
const HAZE = vec3f(0.62, 0.72, 0.84);

struct Frame {
    // The rows of the view-projection matrix that give x, y and w.
    right: vec4f,
    up: vec4f,
    forward: vec4f,
    eye_height: f32,
    world_width: f32,
    summit_height: f32,
    tint: f32,
}

@group(1) @binding(0) var<uniform> frame: Frame;

fn shade_sky(direction: vec3f) -> vec3f {
    let blue = mix(HAZE, vec3f(0.1, 0.27, 0.68), 1.0 - exp(-5.0 * max(direction.y, 0.0)));
    return blue + vec3f(0.4, 0.33, 0.12) * pow(max(dot(direction, SUN), 0.0), 12.0);
}

fn apply_haze(color: vec3f, offset: vec3f) -> vec4f {
    let clarity = exp(-pow(length(offset) / (2.7 * frame.world_width), 1.4));
    return vec4f(mix(shade_sky(normalize(offset)), color, clarity), 1.0);
}

// The sea's surface along the downward `ray`, over a bed of this color and depth.
fn shade_sea(ray: vec3f, bed: vec3f, depth: f32) -> vec4f {
    let direction = normalize(ray);
    let water = mix(vec3f(0.004, 0.07, 0.17), vec3f(0.02, 0.3, 0.33), smoothstep(0.0, 1.0, 1.0 - depth / 30.0));
    let refracted = mix(water, bed, exp(-depth / 3.0));
    let reflectance = 0.02 + 0.6 * pow(1.0 - abs(direction.y), 16.0);
    let color = mix(refracted, shade_sky(direction * vec3f(1.0, -1.0, 1.0)), reflectance * saturate(depth));
    return apply_haze(color, ray * (frame.eye_height / -ray.y));
}

struct SkyVaryings {
    @builtin(position) clip: vec4f,
    @location(0) screen: vec2f,
}

@vertex
fn sky_vertex(@builtin(vertex_index) vertex: u32) -> SkyVaryings {
    let corner = vec2f(vec2u(vertex % 2u, vertex / 2u)) * 4.0 - 1.0;
    return SkyVaryings(vec4f(corner, 0.0, 1.0), corner);
}

@fragment
fn sky_fragment(in: SkyVaryings) -> @location(0) vec4f {
    let right = frame.right.xyz / dot(frame.right.xyz, frame.right.xyz);
    let up = frame.up.xyz / dot(frame.up.xyz, frame.up.xyz);
    let ray = frame.forward.xyz + right * in.screen.x + up * in.screen.y;
    if ray.y >= 0.0 {
        return vec4f(shade_sky(normalize(ray)), 1.0);
    }
    return shade_sea(ray, vec3f(), 100.0);
}
