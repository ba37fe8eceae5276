//! A scalar decoder written from `docs/format-heightmap.md`, whose tables it parses.

use bitvec::prelude::*;
use mipwave_container::{FileKind, Header, Limits, MipLevel, TagId};

const HOLE: f32 = f32::from_bits(0x7fc0_0000);
const SPECIFICATION: &str = include_str!("../../../docs/format-heightmap.md");

/// Decodes the heights of every level.
pub fn decode(file: &[u8]) -> Vec<Vec<f32>> {
    let header = Header::parse_as(FileKind::Heightmap, file, &Limits::default()).unwrap();
    let decoder = BlockDecoder::new(&header);
    let mut width = header.extent().width as usize;
    let mut height = header.extent().height as usize;
    let mut levels = Vec::new();
    for level in 0..header.level_count() {
        let chunks = header.chunks(MipLevel(level)).unwrap();
        let bytes: Vec<u8> =
            chunks.iter().flat_map(|chunk| chunk.read(file).unwrap()).copied().collect();
        let is_exact = level > 0 && width <= 5 && height <= 5;
        let (block_width, block_height) = if is_exact { (1, 1) } else { decoder.block_size() };
        let decode_sample = |index: usize| {
            let x = index % width;
            let y = index / width;
            let block = bytes.as_chunks().0
                [y / block_height * width.div_ceil(block_width) + x / block_width];
            decoder.decode_sample(block, x % block_width, y % block_height).expect("a valid block")
        };
        levels.push((0..width * height).map(decode_sample).collect());
        width = width.div_ceil(2);
        height = height.div_ceil(2);
    }
    levels
}

/// The block decoder for one file's format and parameters.
pub enum BlockDecoder {
    Classic,
    Dense(DenseDecoder),
}

impl BlockDecoder {
    pub fn new(header: &Header) -> Self {
        if header.metadata()[0] == 0 {
            Self::Classic
        } else {
            Self::Dense(DenseDecoder::new(header))
        }
    }

    /// Whether the specification allows `block`.
    pub fn is_valid(&self, block: [u8; 16]) -> bool {
        self.decode_sample(block, 0, 0).is_some()
    }

    fn block_size(&self) -> (usize, usize) {
        match self {
            Self::Classic => (4, 4),
            Self::Dense(decoder) => (decoder.format.width, decoder.format.height),
        }
    }

    /// Returns `None` for an invalid block.
    fn decode_sample(&self, block: [u8; 16], x: usize, y: usize) -> Option<f32> {
        match self {
            Self::Classic => decode_classic_sample(block, x, y),
            Self::Dense(decoder) => decoder.decode_sample(block, x, y),
        }
    }
}

fn decode_classic_sample(block: [u8; 16], x: usize, y: usize) -> Option<f32> {
    let words: Vec<u32> = block.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let min = f32::from_bits(words[0]);
    let max = f32::from_bits(words[1]);
    let i = 4 * y + x;
    let height = match words[2 + i / 8] >> (4 * (i % 8)) & 15 {
        15 => max,
        index => {
            (f64::from(min) + f64::from(index) * ((f64::from(max) - f64::from(min)) / 15.0)) as f32
        }
    };
    (min <= max && min.abs() < 1e36 && max.abs() < 1e36).then_some(height)
}

/// The specification's constants for one dense format.
pub struct DenseFormat {
    pub name: &'static str,
    pub width: usize,
    pub height: usize,
    /// The specification's `G`.
    pub gain_shift: usize,
    /// The base width of each field, indexed by profile and coefficient.
    pub profiles: Vec<Vec<usize>>,
    /// The polynomials, indexed by order and position.
    horizontal_basis: Vec<Vec<i32>>,
    vertical_basis: Vec<Vec<i32>>,
}

impl DenseFormat {
    /// The format with `code` 1, 2 or 3.
    pub fn new(code: u8) -> Self {
        let formats = [("dense8", 4, 4, 1), ("dense4", 8, 4, 4), ("dense2", 8, 8, 7)];
        let (name, width, height, gain_shift) = formats[usize::from(code) - 1];
        let listing = SPECIFICATION.split(&format!("### {name}")).nth(1).unwrap();
        let parse_profile = |digits: &str| {
            digits.chars().map(|digit| digit.to_digit(16).unwrap() as usize).collect()
        };
        Self {
            name,
            width,
            height,
            gain_shift,
            profiles: listing.split_whitespace().skip(1).take(112).map(parse_profile).collect(),
            horizontal_basis: parse_basis(width),
            vertical_basis: parse_basis(height),
        }
    }

    /// The basis function of coefficient `k` at sample (`x`, `y`).
    pub fn basis_value(&self, k: usize, x: usize, y: usize) -> i32 {
        self.horizontal_basis[k % self.width][x] * self.vertical_basis[k / self.width][y]
    }

    /// The bits that `octave` adds to the field of coefficient `k`.
    pub fn extra_bits(&self, k: usize, octave: usize) -> usize {
        let i = k % self.width;
        let j = k / self.width;
        if i < 4 && j < 4 && k > 0 { (octave + 15 - 4 * j - i) / 15 } else { 0 }
    }
}

fn parse_basis(length: usize) -> Vec<Vec<i32>> {
    let rows =
        SPECIFICATION.lines().skip_while(|line| !line.starts_with("| Order")).skip(2).take(length);
    let cells = rows.map(|row| row.split('|').nth(2 + length / 8).unwrap());
    cells.map(|cell| cell.split(',').map(|value| value.trim().parse().unwrap()).collect()).collect()
}

pub struct DenseDecoder {
    format: DenseFormat,
    shift: u32,
    exponent: u32,
    center: i32,
    /// The sea's `level` and `band`.
    sea: Option<(f32, i32)>,
}

impl DenseDecoder {
    fn new(header: &Header) -> Self {
        let metadata = header.metadata();
        let parse_sea =
            |tag: &[u8]| (f32::from_le_bytes(tag[..4].try_into().unwrap()), tag[4].into());
        Self {
            format: DenseFormat::new(metadata[0]),
            shift: metadata[2].into(),
            exponent: metadata[3].into(),
            center: i32::from_le_bytes(metadata[4..].try_into().unwrap()),
            sea: header.tag(TagId::SEA_LEVEL).map(parse_sea),
        }
    }

    fn decode_sample(&self, mut block: [u8; 16], x: usize, y: usize) -> Option<f32> {
        let Self { ref format, mut shift, mut exponent, mut center, sea } = *self;
        block
            .as_chunks()
            .0
            .iter()
            .all(|&word| f32::from_le_bytes(word).is_normal())
            .then_some(())?;
        let code: usize = block.view_bits::<Lsb0>()[121..].load_le();
        let flags = if code < 16 { code } else { 0 };
        for word in block.as_chunks_mut().0.iter_mut().take(3) {
            *word = (u32::from_le_bytes(*word) ^ (0x55 ^ (flags as u32 & 3)) << 23).to_le_bytes();
        }
        let bits = block.view_bits::<Lsb0>();
        let step: usize = bits[115..121].load_le();
        matches!((code, step, sea), (4.., ..63, _) | (..4, ..63, Some(_)) | (..8, 63, _))
            .then_some(())?;

        let mut profile = code.wrapping_sub(16);
        let mut start = 0;
        let mut read_bits = |count: usize| {
            start += count;
            bits[start - count..start].load_le::<usize>()
        };
        if code < 16 && step != 63 {
            profile = read_bits(7);
            if flags & 8 != 0 {
                exponent = read_bits(8) as u32;
                shift = 4;
                center = 0;
            }
            (profile < 112 && (32..=254).contains(&exponent)).then_some(())?;
        }
        let mut is_hole = false;
        if flags & 4 != 0 {
            let repeats = read_bits(1);
            let row_flags = read_bits(format.height);
            let mut holes = 0;
            for row in 0..format.height {
                holes = if row_flags >> row & 1 == 1 {
                    read_bits(format.width)
                } else {
                    holes * repeats
                };
                is_hole |= row == y && holes >> x & 1 == 1;
            }
        }
        if step == 63 {
            let height = f32::from_bits(bits[83..115].load_le());
            let is_allowed = height.is_finite() || height.to_bits() == HOLE.to_bits();
            (is_allowed && bits[start..83].not_any()).then_some(())?;
            return Some(if is_hole { HOLE } else { height });
        }

        let octave = step / 3;
        let field_bits = 91 + octave;
        let offset = |total: usize| start + total * ((field_bits - start) * 256 / field_bits) / 256;
        let mut total = 0;
        let mut sum = 0;
        for (k, base_width) in format.profiles[profile].iter().enumerate() {
            let field_start = offset(total);
            total += base_width + format.extra_bits(k, octave);
            let field = &bits[field_start..offset(total)];
            if !field.is_empty() {
                let q = field.load_le::<u32>() as i32;
                sum += (2 * q + 1 - (1 << field.len())) * format.basis_value(k, x, y);
            }
        }
        sum *= 3 + step as i32 % 3;
        let gain_shift = format.gain_shift;
        let detail = if octave >= gain_shift {
            sum << (octave - gain_shift)
        } else {
            sum >> (gain_shift - octave)
        };
        let to_height = |mean: i32| {
            let total = detail.wrapping_add((mean << (4 + octave)).wrapping_add(1 << (shift - 1)));
            (center + (total >> shift)) as f32 * f32::from_bits(exponent << 23)
        };
        let mean: i32 = bits[field_bits..115].load_le();
        let height = match sea {
            Some((level, band)) if code >= 4 => {
                to_height(mean).max(to_height(mean + band).min(level))
            }
            _ => to_height(mean),
        };
        Some(if is_hole { HOLE } else { height })
    }
}
