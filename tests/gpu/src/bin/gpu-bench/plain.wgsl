// The baseline: the fewest loads that give the same results from a plain texture. `mw_height` and
// `mw_normal_and_height` are only called on samples, so they do not interpolate.

fn mw_fetch(blocks: Blocks, map: vec4i, coordinates: vec2i, level: i32) -> f32 {
    return f32(textureLoad(blocks, clamp(coordinates, vec2i(0), map.xy - 1), level).x) * SCALE;
}

fn mw_height(blocks: Blocks, map: vec4i, position: vec2f, level: i32) -> f32 {
    return mw_fetch(blocks, map, vec2i(position), level);
}

fn mw_normal_and_height(blocks: Blocks, map: vec4i, position: vec2f, level: i32, spacing: f32) -> vec4f {
    let center = vec2i(position);
    let rise_x = mw_fetch(blocks, map, center + vec2i(1, 0), level) - mw_fetch(blocks, map, center - vec2i(1, 0), level);
    let rise_y = mw_fetch(blocks, map, center + vec2i(0, 1), level) - mw_fetch(blocks, map, center - vec2i(0, 1), level);
    return vec4f(normalize(vec3f(-rise_x, 2.0 * spacing, -rise_y)), mw_fetch(blocks, map, center, level));
}

fn mw_cell_normal(blocks: Blocks, map: vec4i, position: vec2f, level: i32, spacing: f32) -> vec3f {
    let cell = vec2i(position);
    let top_left = mw_fetch(blocks, map, cell, level);
    let sides = vec2f(mw_fetch(blocks, map, cell + vec2i(1, 0), level), mw_fetch(blocks, map, cell + vec2i(0, 1), level));
    let bottom_right = mw_fetch(blocks, map, cell + vec2i(1, 1), level);
    let slope = mix(sides - top_left, bottom_right - sides.yx, fract(position).yx);
    return normalize(vec3f(-slope.x, spacing, -slope.y));
}
