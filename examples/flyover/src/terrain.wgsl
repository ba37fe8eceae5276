
// The terrain's material, which follows sky.wgsl: four layers, blended by height and slope.

const SAND = 0;
const GRASS = 1;
const ROCK = 2;
const SNOW = 3;

@group(1) @binding(1) var layers: texture_2d_array<f32>;
@group(1) @binding(2) var layer_sampler: sampler;

fn sample_layer(layer: i32, uv: vec2f) -> vec3f {
    return textureSample(layers, layer_sampler, uv, layer).rgb;
}

fn shade_terrain(surface: TerrainSurface) -> vec4f {
    let height = surface.position.y;
    let up = surface.normal.y;
    let uv = surface.position.xz / (0.06 * frame.world_width);
    let rock = sample_layer(ROCK, uv);
    // The rock's brightness also serves as noise that breaks up the borders between layers.
    let altitude = height / frame.summit_height + 0.6 * (rock.g - 0.18);
    var albedo = mix(sample_layer(SAND, uv), sample_layer(GRASS, 0.3 * uv), smoothstep(2.0, 6.0, height));
    albedo = mix(albedo, rock, 1.0 - smoothstep(0.68, 0.8, up - 0.12 * altitude));
    albedo = mix(albedo, sample_layer(SNOW, uv), smoothstep(0.68, 0.73, altitude + 0.5 * (up - 0.75)));

    let sunlight = vec3f(1.4, 1.22, 0.92) * max(dot(surface.normal, SUN), 0.0);
    var color = albedo * (sunlight + vec3f(0.22, 0.3, 0.48) * (0.3 + 0.7 * up));
    var tints = array(color, vec3f(0.8, 0.0, 0.0), vec3f(0.8, 0.7, 0.0), vec3f(0.0, 0.1, 0.9));
    let level = u32(surface.level);
    let tint = mix(tints[min(level, 3u)], tints[min(level + 1u, 3u)], fract(surface.level));
    color = mix(color, tint, 0.25 * frame.tint);
    if height < 0.0 {
        return shade_sea(surface.offset, color, -height);
    }
    return apply_haze(color, surface.offset);
}
