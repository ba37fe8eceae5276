//! A slow, plain decoder that follows `docs/format.md` line by line and shares no code with the
//! real one. It panics on a corrupt file.

use std::array::from_fn;
use std::collections::HashMap;

use crate::reference_sections::{Block, ByteReader, read_section, read_value_list};

/// Every mip as RGBA, from mip 0.
pub fn decode(file: &[u8]) -> Vec<Vec<[u8; 4]>> {
    let mut bytes = ByteReader(file);
    assert_eq!(bytes.read_bytes(4), b"\x89MWT");
    let version = bytes.read_u8();
    assert!(matches!(version, 1 | 2));
    let level_count = usize::from(bytes.read_u8());
    let [header_len, width, height] = [(); 3].map(|()| bytes.read_u32() as usize);
    let metadata = Metadata::read(ByteReader(bytes.read_length_prefixed()), level_count);
    for _ in 0..if version == 2 { bytes.read_varint() } else { 0 } {
        let id = bytes.read_varint();
        bytes.read_length_prefixed();
        assert!(id == 1 || id == 5 || id.is_multiple_of(2), "tag {id} is required");
    }

    let mut chunks = ByteReader(&file[header_len..]);
    let mut mips = Vec::new();
    let mut samples = Vec::new();
    for level in (0..level_count).rev() {
        let mut strips = Vec::new();
        for _ in 0..bytes.read_varint() {
            strips.push(chunks.read_bytes(bytes.read_varint()));
            assert_eq!(bytes.read_u32(), crc32fast::hash(strips[strips.len() - 1]));
        }
        let w = (width >> level).max(1);
        let h = (height >> level).max(1);
        let values: Vec<Vec<u8>>;
        if level == level_count - 1 {
            let planes = strips[0].chunks(3);
            samples = planes
                .clone()
                .map(|plane| vec![vec![i16::from_le_bytes([plane[0], plane[1]])]])
                .collect();
            values = planes.map(|plane| vec![plane[2]]).collect();
        } else {
            (samples, values) =
                decode_level(&metadata, &metadata.levels[level], &samples, (w, h), &strips);
        }
        let texel = |index: usize| match &values[..] {
            [v] => [v[index], v[index], v[index], 255],
            [v, a] => [v[index], v[index], v[index], a[index]],
            [r, g, b] => [r[index], g[index], b[index], 255],
            rgba => [0, 1, 2, 3].map(|plane| rgba[plane][index]),
        };
        mips.insert(0, (0..w * h).map(texel).collect());
    }
    assert_eq!(bytes.read_u32(), crc32fast::hash(&file[..header_len - 4]));
    mips
}

struct Metadata {
    plane_count: usize,
    wraps: bool,
    lossless: bool,
    weights: Vec<Vec<i32>>,
    levels: Vec<LevelParams>,
}

struct LevelParams {
    predictor: [i32; 3],
    steps: Vec<i32>,
    offsets: Vec<i32>,
    correction_steps: Option<Vec<i32>>,
    bias: Vec<i32>,
    corrects_planes: bool,
    fine_steps: Option<Vec<i32>>,
    has_fills: bool,
}

impl Metadata {
    fn read(mut bytes: ByteReader, level_count: usize) -> Self {
        let [_, planes, _, flags, _] = [(); 5].map(|()| usize::from(bytes.read_u8()));
        let signed =
            |bytes: &[u8]| bytes.iter().map(|&byte| i32::from(byte as i8)).collect::<Vec<_>>();
        let weights = (0..planes).map(|_| signed(bytes.read_bytes(planes))).collect();
        let steps =
            |bytes: &mut ByteReader| (0..planes).map(|_| bytes.read_varint() as i32).collect();
        let levels = (1..level_count).map(|_| {
            let predictor = [(); 3].map(|()| bytes.read_u8().into());
            let coefficient_steps = steps(&mut bytes);
            let mut offsets = [vec![0], signed(bytes.read_length_prefixed())].concat();
            offsets.resize(16, offsets[offsets.len() - 1]);
            let flags = bytes.read_u8();
            let correction_steps = (flags & 1 != 0).then(|| steps(&mut bytes));
            let bias = (0..planes)
                .map(|_| correction_steps.as_ref().map_or(0, |_| bytes.read_signed_varint()))
                .collect();
            let fine_steps = (flags & 2 != 0).then(|| steps(&mut bytes));
            let has_fills = flags & 4 != 0 && bytes.read_varint() > 0;
            LevelParams {
                predictor,
                steps: coefficient_steps,
                offsets,
                correction_steps,
                bias,
                corrects_planes: flags & 8 != 0,
                fine_steps,
                has_fills,
            }
        });
        Self {
            plane_count: planes,
            wraps: flags & 1 != 0,
            lossless: flags & 4 != 0,
            weights,
            levels: levels.collect(),
        }
    }
}

fn wrap_i16(value: i32) -> i32 {
    (value as i16).into()
}

fn mul_q8(x: i32, factor: i32) -> i32 {
    (wrap_i16(x) * factor + 128) >> 8
}

/// The parameters of one section.
struct Quantizer<'a> {
    weights: &'a [Vec<i32>],
    steps: &'a [i32],
    fine_steps: Option<&'a [i32]>,
    offsets: &'a [i32],
    /// `None` if the mode list is absent or has no bytes.
    modes: Option<Vec<i32>>,
}

/// Gives the residual of a plane and subband at a position within the strip.
fn read_residuals<'a>(
    metadata: &Metadata,
    section: &[u8],
    (subband_count, columns): (usize, usize),
    quantizer: Quantizer<'a>,
) -> impl Fn(usize, usize, usize, usize) -> i32 + use<'a> {
    let plane_count = metadata.plane_count;
    let row_len = plane_count * subband_count * columns;
    let mut modes = quantizer.modes.iter().flatten();
    let mut latest_blocks = vec![Block::default(); row_len];
    let mut previous = Block::default();
    let mut blocks = HashMap::new();
    for (number, indices) in read_section(section, |number| number / columns % subband_count == 1) {
        let component = number % row_len / columns / subband_count;
        let subband = number / columns % subband_count;
        let mode = match indices {
            None => usize::from(quantizer.modes.is_some()),
            Some(_) => modes
                .next()
                .map_or(0, |&value| (2 * value.abs() - i32::from(value > 0)) as u16 as usize),
        };
        let q = indices.unwrap_or_default();
        let steps = if mode >= 6 { quantizer.fine_steps.unwrap() } else { quantizer.steps };
        let s = steps[component] * if subband == 2 && !metadata.lossless { 2 } else { 1 };
        let compute_base = |y: usize, x: usize| {
            let (transformed, factor) = match (mode / 2 % 3, subband == 1) {
                (0, _) => (q[y][x], 256),
                (1, false) | (2, true) => (q[0][x] + [1, -1][y] * q[1][x], 181),
                _ => {
                    let get_term =
                        |k: usize| q[y][x / 8 * 8 + k] * [1, -1][(x & k).count_ones() as usize % 2];
                    ((0..8).map(get_term).sum(), 91)
                }
            };
            let prediction = match (mode % 2, subband) {
                (0, _) => 0,
                (_, 1) => previous[y][15],
                _ => latest_blocks[number % row_len][1][x],
            };
            wrap_i16(wrap_i16(transformed) * mul_q8(s, factor).max(1) + prediction)
        };
        let base: Block = from_fn(|y| from_fn(|x| compute_base(y, x)));
        let compute_value = |y: usize, x: usize| {
            let offset =
                if mode == 0 { quantizer.offsets[q[y][x].abs().min(15) as usize] } else { 0 };
            wrap_i16(base[y][x] + q[y][x].signum() * ((offset * s + 8) >> 4)).max(-32767)
        };
        blocks.insert(number, from_fn::<[i32; 16], 2, _>(|y| from_fn(|x| compute_value(y, x))));
        latest_blocks[number % row_len] = base;
        previous = base;
    }
    let weights = quantizer.weights;
    move |plane, subband, x, y| {
        let get_contribution = |component: usize| {
            let number =
                ((y / 2 * plane_count + component) * subband_count + subband) * columns + x / 16;
            let v = blocks.get(&number).map_or(0, |block| block[y % 2][x % 16]);
            (v * weights[component][plane] + 64) >> 7
        };
        -(0..plane_count).map(get_contribution).sum::<i32>()
    }
}

/// Applies a fill list to each plane's `values`, for the strip whose first texel is at `start`.
fn apply_fills(list: &[i32], values: &mut [Vec<u8>], start: usize, w: usize) {
    let fill_count = list.len() / (4 + values.len());
    for fill in 0..fill_count {
        let get_field = |field: usize| list[field * fill_count + fill] as usize;
        let sum_field = |field: usize| list[field * fill_count..][..=fill].iter().sum::<i32>();
        let top = sum_field(0) as usize;
        let left = usize::from(sum_field(1) as u16);
        for (plane, values) in values.iter_mut().enumerate() {
            for y in top..=top + get_field(2) {
                values[start + y * w + left..][..=get_field(3)].fill(sum_field(4 + plane) as u8);
            }
        }
    }
}

/// `[plane][y][x]`.
type Samples = Vec<Vec<Vec<i16>>>;

/// A level's samples, and each plane's 8-bit values.
fn decode_level(
    metadata: &Metadata,
    params: &LevelParams,
    parent: &Samples,
    (w, h): (usize, usize),
    strips: &[&[u8]],
) -> (Samples, Vec<Vec<u8>>) {
    let padded = w.div_ceil(32) * 32;
    let strip_rows = ((padded * h / 4).clamp(16384, 65536) / padded / 4 * 4).max(4);
    let mut samples = vec![vec![vec![0; w]; h]; metadata.plane_count];
    let mut values = vec![vec![0; w * h]; metadata.plane_count];
    let f = if metadata.lossless { 0 } else { 4 };

    for (strip, top) in strips.iter().zip((0..h).step_by(strip_rows)) {
        let mut bytes = ByteReader(strip);
        let is_present = [
            true,
            params.correction_steps.is_some(),
            params.fine_steps.is_some(),
            params.has_fills,
        ];
        let [coefficients, corrections, modes, fills] = from_fn(|part| match is_present[part] {
            false => &[][..],
            true if is_present[part + 1..].contains(&true) => bytes.read_length_prefixed(),
            true => bytes.0,
        });
        let quantizer = Quantizer {
            weights: &metadata.weights,
            steps: &params.steps,
            fine_steps: params.fine_steps.as_deref(),
            offsets: &params.offsets,
            modes: (!modes.is_empty()).then(|| read_value_list(modes)),
        };
        let get_residual = read_residuals(metadata, coefficients, (3, w.div_ceil(32)), quantizer);
        let identity: [Vec<i32>; 4] =
            from_fn(|row| (0..4).map(|column| -128 * i32::from(row == column)).collect());
        let quantizer = Quantizer {
            weights: if params.corrects_planes { &identity } else { &metadata.weights },
            steps: params.correction_steps.as_ref().unwrap_or(&params.steps),
            fine_steps: None,
            offsets: &[0; 16],
            modes: None,
        };
        let get_correction = read_residuals(metadata, corrections, (1, w.div_ceil(16)), quantizer);

        for plane in 0..metadata.plane_count {
            for y in top..h.min(top + strip_rows) {
                for x in 0..w {
                    let residuals =
                        [0, 1, 2].map(|subband| get_residual(plane, subband, x / 2, (y - top) / 2));
                    let sample = reconstruct_quad(
                        metadata,
                        params,
                        &parent[plane],
                        (x / 2, y / 2),
                        residuals,
                    )[y % 2][x % 2];
                    let centered = sample
                        + get_correction(plane, 0, x, y - top)
                        + params.bias[plane]
                        + ((1 << f) >> 1)
                        - (128 << f);
                    samples[plane][y][x] = sample as i16;
                    values[plane][y * w + x] =
                        ((wrap_i16(centered) >> f).clamp(-128, 127) + 128) as u8;
                }
            }
        }
        apply_fills(&read_value_list(fills), &mut values, top * w, w);
    }
    (samples, values)
}

fn reconstruct_quad(
    metadata: &Metadata,
    params: &LevelParams,
    parent: &[Vec<i16>],
    (x, y): (usize, usize),
    residuals: [i32; 3],
) -> [[i32; 2]; 2] {
    let clamp_or_wrap = |index: usize, offset: i32, len: usize| {
        let index = index as i32 + offset;
        let len = len as i32;
        (if metadata.wraps { index.rem_euclid(len) } else { index.clamp(0, len - 1) }) as usize
    };
    let p = |dx, dy| {
        i32::from(parent[clamp_or_wrap(y, dy, parent.len())][clamp_or_wrap(x, dx, parent[0].len())])
    };
    let [gain, scale, last] = params.predictor;
    let slope = |before: i32, center: i32, after: i32| {
        let a = wrap_i16(before - center);
        let b = wrap_i16(center - after);
        let t = mul_q8(a + b, gain);
        if scale == 0 {
            t
        } else {
            mul_q8(2 * t.max(a.max(b).min(-last)).min(a.min(b).max(last)), scale)
        }
    };
    let cross =
        if scale == 0 { mul_q8(p(-1, -1) - p(1, -1) - p(-1, 1) + p(1, 1), last) } else { 0 };
    let h = wrap_i16(residuals[0] + slope(p(-1, 0), p(0, 0), p(1, 0)));
    let v = wrap_i16(residuals[1] + slope(p(0, -1), p(0, 0), p(0, 1)));
    let d = wrap_i16(residuals[2] + cross);
    let top = p(0, 0) + (v >> 1);
    let top_difference = h + (d >> 1);
    [(top, top_difference), (top - v, top_difference - d)].map(|(mean, difference)| {
        let right = mean - (wrap_i16(difference) >> 1);
        [right + difference, right]
    })
}
