//! A slow decoder that follows `docs/format-world.md` sample by sample.

use std::collections::HashMap;

use mipwave_coefficients::read_signed_varint;
use mipwave_container::{Header, Limits, MipLevel, Reader};

/// Each band's position parity, tap pairs and default weights.
type Band = ([i32; 2], [[i32; 2]; 6], [i16; 6]);

const BANDS: [Band; 3] = [
    ([1, 0], [[1, 0], [3, 0], [1, 2], [1, -2], [3, 2], [3, -2]], [-64, 0, 0, 0, 0, 0]),
    ([0, 1], [[0, 1], [0, 3], [1, 1], [1, -1], [2, 1], [2, -1]], [-64, 0, 0, 0, 0, 0]),
    ([1, 1], [[1, 0], [0, 1], [1, 1], [1, -1], [3, 0], [0, 3]], [512, -256, -256, 0, 0, 0]),
];

struct Plane {
    width: i32,
    height: i32,
    codes: Vec<i32>,
}

impl Plane {
    /// Outside the plane, it extrapolates along rows, and then along columns.
    fn get(&self, x: i32, y: i32) -> i32 {
        let extend = |index: i32, len: i32, get: &dyn Fn(i32) -> i32| {
            let edge = index.clamp(0, len - 1);
            let inner = (edge - (index - edge).signum()).clamp(0, len - 1);
            let slope = get(edge).wrapping_sub(get(inner));
            get(edge).wrapping_add(slope.wrapping_mul((index - edge).abs()))
        };
        if (0..self.width).contains(&x) && (0..self.height).contains(&y) {
            return self.codes[(y * self.width + x) as usize];
        }
        extend(y, self.height, &|y| extend(x, self.width, &|x| self.get(x, y)))
    }
}

/// The heights of mip 0.
pub fn decode(file: &[u8]) -> Vec<f32> {
    let header = Header::parse(file, &Limits::default()).unwrap();
    let metadata = header.metadata();
    let [tolerance, dead_zone] = [metadata[2], metadata[3]].map(i32::from);
    let [scale, offset] =
        [4, 8].map(|i| f32::from_le_bytes(metadata[i..i + 4].try_into().unwrap()));
    let to_height = |code: i32| match scale {
        0.0 => f32::from_bits(if code < 0 { code ^ i32::MAX } else { code } as u32),
        _ => (code - code.clamp(-dead_zone, dead_zone)) as f32 / scale + offset,
    };

    let extent = header.extent();
    let mut heights = vec![0.0; extent.area() as usize];
    let mut tiles = HashMap::new();
    for level in (0..header.level_count()).rev() {
        let [width, height] =
            [extent.width, extent.height].map(|side| side.div_ceil(1 << level) as i32);
        let column_count = (width + 255) / 256;
        for (index, chunk) in (0..).zip(header.chunks(MipLevel(level)).unwrap()) {
            let [column, row] = [index % column_count, index / column_count];
            let size = [(width - 256 * column).min(256), (height - 256 * row).min(256)];
            let mut reader = Reader::new(chunk.read(file).unwrap());
            let holes = read_holes(reader.read_length_prefixed().unwrap());
            let codes = match tiles.get(&(level + 1, column / 2, row / 2)) {
                None => vec![i32::from_le_bytes(reader.read_array().unwrap())],
                Some(parent) => {
                    let quadrant = [column % 2 * 128, row % 2 * 128];
                    decode_tile(reader, parent, quadrant, size, 2 * tolerance + 1)
                }
            };
            for (i, &code) in (0..).zip(&codes).filter(|_| level == 0) {
                let position = (256 * row + i / size[0]) * width + 256 * column + i % size[0];
                let is_hole = holes.get(i as usize) == Some(&true);
                heights[position as usize] = if is_hole { f32::NAN } else { to_height(code) };
            }
            tiles.insert((level, column, row), Plane { width: size[0], height: size[1], codes });
        }
    }
    heights
}

fn read_holes(runs: &[u8]) -> Vec<bool> {
    let mut reader = Reader::new(runs);
    let lengths = std::iter::from_fn(|| reader.read_varint());
    lengths.enumerate().flat_map(|(index, len)| vec![index % 2 == 1; len as usize]).collect()
}

fn decode_tile(
    mut reader: Reader,
    parent: &Plane,
    quadrant: [i32; 2],
    size: [i32; 2],
    step: i32,
) -> Vec<i32> {
    let weights = BANDS.map(|(_, _, defaults)| {
        defaults.map(|default| {
            i32::from(default.wrapping_add(read_signed_varint(&mut reader).unwrap()))
        })
    });
    let [width, height] = size.map(|side| (side + 1) / 2);
    let [block_columns, block_rows] = [(width + 15) / 16, (height + 1) / 2];
    let residuals = read_residuals(reader, (3 * block_columns * block_rows) as usize, step);

    let mut bands = [(); 3].map(|()| Plane { width, height, codes: Vec::new() });
    let get = |bands: &[Plane; 3], x: i32, y: i32| match (x & 1) + 2 * (y & 1) {
        0 => parent.get(quadrant[0] + (x >> 1), quadrant[1] + (y >> 1)),
        plane => bands[plane as usize - 1].get(x >> 1, y >> 1),
    };
    for (band, ([x_parity, y_parity], taps, _)) in BANDS.into_iter().enumerate() {
        for index in 0..width * height {
            let [i, j] = [index % width, index / width];
            let [x, y] = [2 * i + x_parity, 2 * j + y_parity];
            let get_pair = |y: i32, [dx, dy]: [i32; 2]| {
                get(&bands, x - dx, y - dy).wrapping_add(get(&bands, x + dx, y + dy))
            };
            let mut features = [0; 6];
            for (feature, &tap) in features.iter_mut().zip(&taps[1..]) {
                *feature = get_pair(y, tap).wrapping_sub(get_pair(y, taps[0]));
            }
            if j > 0 {
                features[5] = get_pair(y - 2, [0, 0]).wrapping_sub(get_pair(y - 2, taps[0]));
            }
            let terms =
                features.iter().zip(weights[band]).map(|(f, weight)| f.wrapping_mul(weight));
            let sum = terms.fold(512, i32::wrapping_add);
            let [a, b] =
                [-1, 1].map(|sign| get(&bands, x + sign * taps[0][0], y + sign * taps[0][1]));
            let prediction = a.wrapping_add(b.wrapping_sub(a).wrapping_add(sum >> 9) >> 1);
            let block = (band as i32 * block_rows + j / 2) * block_columns + i / 16;
            let residual = residuals[(32 * block + 16 * (j % 2) + i % 16) as usize];
            bands[band].codes.push(prediction.wrapping_add(residual));
        }
    }
    (0..size[0] * size[1]).map(|index| get(&bands, index % size[0], index / size[0])).collect()
}

fn read_residuals(mut reader: Reader, block_count: usize, step: i32) -> Vec<i32> {
    let mut modes = vec![0; block_count];
    mipwave_coefficients::decode(reader.read_length_prefixed().unwrap(), &mut modes).unwrap();
    let mut read_word = || u32::from_le_bytes(reader.read_array().unwrap());
    let planes: Vec<Vec<u32>> =
        modes.iter().map(|mode| (0..mode & 31).map(|_| read_word()).collect()).collect();
    let mut values = vec![0; 32 * block_count];
    mipwave_coefficients::decode(reader.remaining(), &mut values).unwrap();
    let to_residual = |(index, &high): (usize, &i16)| {
        let planes = &planes[index / 32];
        let append_bit = |value: i32, plane: &u32| value << 1 | (plane >> (index % 32) & 1) as i32;
        let value = planes.iter().fold(high.into(), append_bit);
        let bias = (1i64 << planes.len() >> 1) as i32;
        value.wrapping_sub(bias).wrapping_mul(if modes[index / 32] & 32 == 0 { step } else { 1 })
    };
    values.iter().enumerate().map(to_residual).collect()
}
