//! Every function of every shader, against the CPU.

use mipwave_heightmap::{
    Carrier, Extent, Format, Heightmap, Heights, Language, MipLevel, RegionSize, Shader, encode,
    encode_regions,
};

use crate::harness::{Answer, Calls, Harness, Query, SPACING, glslang};
use crate::{hill, upload};

#[test]
fn wgsl() {
    check_language(Language::Wgsl);
}

#[test]
fn glsl() {
    check_language(Language::Glsl);
}

#[test]
fn hlsl() {
    check_language(Language::Hlsl);
}

#[test]
fn godot() {
    check_language(Language::Godot);
}

#[test]
fn glsl_compiles_as_330_and_es_300_in_both_stages() {
    for version in ["330", "300 es"] {
        for (carrier, array) in [(Carrier::Integer, false), (Carrier::Float, true)] {
            let shader = Shader { carrier, array, ..Shader::new(Language::Glsl) };
            let source = format!(
                "#version {version}
{shader}void main() {{}}"
            );
            for stage in ["vert", "frag"] {
                assert!(glslang(&source, &["-S", stage]).is_empty());
            }
        }
    }
}

/// Texture types differ only in the load, so most of them run only `mw_fetch`.
fn check_language(language: Language) {
    let any = Shader::new(language);
    check(any, Calls::Everything);
    for format in [Format::Dense4, Format::Dense2] {
        check(Shader { format: Some(format), ..any }, Calls::Everything);
    }
    for format in [Format::Classic, Format::Dense8].map(Some) {
        for (carrier, array, calls) in [
            (Carrier::Integer, false, Calls::Everything),
            (Carrier::Integer, true, Calls::Fetch),
            (Carrier::Float, false, Calls::Fetch),
            (Carrier::Float, true, Calls::Fetch),
        ] {
            check(Shader { format, carrier, array, ..any }, calls);
        }
    }
}

fn check(shader: Shader, calls: Calls) {
    eprintln!("{shader:?}");
    let harness = Harness::new(shader, calls);
    for format in
        Format::ALL.into_iter().filter(|&all| shader.format.is_none_or(|only| only == all))
    {
        for maps in textures(format, shader.array) {
            let queries = queries(&maps);
            let answers = harness.run(&upload(&maps, shader.carrier, shader.array), &queries);
            for ([_, [x, y, level, layer]], answer) in queries.into_iter().zip(answers) {
                let (at, map) =
                    ([x, y].map(|bits| f32::from_bits(bits as u32)), &maps[layer as usize]);
                if let Err(function) = compare(map, at, level, answer, calls) {
                    panic!(
                        "{function} of {shader:?} on {format} at {at:?}, level {level}: {answer:?}"
                    );
                }
            }
        }
    }
}

/// Hills with every kind of block, a coast, a gentle ramp at 3000 m, and the smallest map; each as layers.
fn textures(format: Format, array: bool) -> Vec<Vec<Heightmap>> {
    let hole = if format == Format::Classic { 90.0 } else { f32::NAN };
    let varied = |x, y| match (x, y) {
        (3, 3) | (5, 6) | (9..=10, _) | (18, 27) | (32..40, 0..8) => hole,
        (4, 4) | (29, 13) => -32768.0,
        (16..32, 24..32) => 81.5,
        _ => hill(x, y),
    };
    let ramp = |x, y| 3000.0 + 0.002 * x as f32 + 0.0005 * y as f32;
    // A sea, with a depression below it and a hole on its coast.
    let coast = |x, y| match (x, y) {
        (2..6, 28..33) => hill(x, y) - 40.0,
        (20, 18) => hole,
        _ => hill(x, y).max(105.3),
    };
    let layers = |width: u32, height: u32, at: &dyn Fn(u32, u32) -> f32| {
        let samples: Vec<_> = (0..width * height).map(|n| at(n % width, n / width)).collect();
        let source = Heights::new(Extent::new(width, height), &samples).unwrap();
        if !array {
            return vec![encode(source, &format.into()).unwrap()];
        }
        let regions = encode_regions(source, RegionSize::new(17).unwrap(), &format.into()).unwrap();
        regions.into_iter().map(|region| region.map).collect()
    };
    vec![layers(45, 35, &varied), layers(61, 50, &coast), layers(40, 9, &ramp), layers(1, 1, &hill)]
}

/// Every sample of every level, with positions between samples, and both a little out of range.
fn queries(maps: &[Heightmap]) -> Vec<Query> {
    let mut queries = Vec::new();
    for (map, layer) in maps.iter().zip(0..) {
        let layout = map.layout();
        for level in -1..=i32::from(layout.level_count()) {
            let extent = layout.level_extent(clamped(map, level)).unwrap();
            for n in 0..(extent.width + 2) * (extent.height + 2) {
                let between = if level < 0 || n % 5 == 0 { [0.25, 0.625] } else { [0.0; 2] };
                let place = [n % (extent.width + 2), n / (extent.width + 2)];
                let [x, y] =
                    [0, 1].map(|axis| (place[axis] as f32 - 1.0 + between[axis]).to_bits() as i32);
                queries.push([layout.shader_constants(), [x, y, level, layer]]);
            }
        }
    }
    queries
}

fn clamped(map: &Heightmap, level: i32) -> MipLevel {
    MipLevel(level.clamp(0, i32::from(map.layout().level_count()) - 1) as u8)
}

/// Names the first function whose answer is wrong.
fn compare(
    map: &Heightmap,
    [x, y]: [f32; 2],
    level: i32,
    answer: Answer,
    calls: Calls,
) -> Result<(), &'static str> {
    let [[fetch, height, vertex_level, fragment_level], normal, cell_normal, combined] = answer;
    let (level, is_classic) = (clamped(map, level), map.layout().format() == Format::Classic);
    let sample = |x: f32, y: f32| map.sample_mip(level, x as u32, y as u32).unwrap();
    let near = |a: f32, b: f32, bound: f32| (a - b).abs() <= bound || a.is_nan() && b.is_nan();
    let verdict = |name, is_right: bool| is_right.then_some(()).ok_or(name);

    // Sums round in proportion to the largest height that they touch.
    let rounding = |x: f32, y: f32| {
        let around = (0..81).map(|n| sample(x + (n % 9 - 4) as f32, y + (n / 9 - 4) as f32).abs());
        4.0 * f32::EPSILON * around.fold(0.0, f32::max)
    };
    let is_same = fetch.to_bits() == sample(x, y).to_bits();
    verdict("mw_fetch", is_same || is_classic && near(fetch, sample(x, y), rounding(x, y)))?;
    if calls == Calls::Fetch {
        return Ok(());
    }
    let level_for = |gap: f32| f32::from(clamped(map, gap.max(1.0).log2() as i32).0);
    verdict("mw_vertex_level", vertex_level == level_for(x))?;
    verdict(
        "mw_fragment_level",
        [0.9999, 1.0001].map(|nudge| level_for(nudge * x.hypot(y))).contains(&fragment_level),
    )?;

    let (stride, extent) = ((1 << level.0) as f32, map.layout().level_extent(level).unwrap());
    let [(left, across), (top, down)] =
        [(x, extent.width), (y, extent.height)].map(|(at, side)| {
            let at = (at / stride).clamp(0.0, side as f32 - 1.0);
            let cell = at.floor().min(side as f32 - 2.0);
            (cell, at - cell)
        });
    let [a, b, c, d] =
        [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)].map(|(x, y)| sample(left + x, top + y));
    let lerp = |a: f32, b: f32, part: f32| match part {
        0.0 => a,
        1.0 => b,
        _ => a + (b - a) * part,
    };
    let bound = rounding(left, top);
    let is_normal = |found: [f32; 4], expected: [f32; 3]| {
        (0..3).all(|n| near(found[n], expected[n], bound + 1e-5))
    };
    verdict("mw_height", near(height, lerp(lerp(a, b, across), lerp(c, d, across), down), bound))?;
    verdict("mw_has_hole", (normal[3] == 1.0) == height.is_nan())?;
    verdict(
        "mw_normal_and_height",
        near(combined[3], height, bound) && is_normal(combined, [normal[0], normal[1], normal[2]]),
    )?;
    let rise = [-lerp(b - a, d - c, down), SPACING * stride, -lerp(c - a, d - b, across)];
    let unit = rise.map(|part| part / rise[0].hypot(rise[1]).hypot(rise[2]));
    verdict(
        "mw_cell_normal",
        is_normal(cell_normal, if (a + b + c + d).is_nan() { [0.0, 1.0, 0.0] } else { unit }),
    )?;
    if level == MipLevel::FULL {
        verdict("mw_height", near(height, map.height_at(x, y), bound))?;
        verdict("mw_normal", is_normal(normal, map.normal_at(x, y, SPACING)))?;
    }
    Ok(())
}
