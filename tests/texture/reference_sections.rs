//! The reference decoder's byte fields, Huffman codes, sections and value lists.

use std::collections::HashMap;

use bitvec::prelude::*;

pub const BUILT_IN: &str = include_str!("../../crates/mipwave-coefficients/src/codes.txt");

/// As `[line][column]`.
pub type Block = [[i32; 16]; 2];

pub struct ByteReader<'a>(pub &'a [u8]);

impl<'a> ByteReader<'a> {
    pub fn read_bytes(&mut self, len: usize) -> &'a [u8] {
        self.0.split_off(..len).unwrap()
    }

    pub fn read_u8(&mut self) -> u8 {
        self.read_bytes(1)[0]
    }

    pub fn read_u32(&mut self) -> u32 {
        u32::from_le_bytes(self.read_bytes(4).try_into().unwrap())
    }

    pub fn read_varint(&mut self) -> usize {
        let byte = usize::from(self.read_u8());
        if byte < 128 { byte } else { byte - 128 + 128 * self.read_varint() }
    }

    pub fn read_signed_varint(&mut self) -> i32 {
        let z = self.read_varint() as i32;
        (z >> 1) ^ -(z & 1)
    }

    pub fn read_length_prefixed(&mut self) -> &'a [u8] {
        let len = self.read_varint();
        self.read_bytes(len)
    }
}

/// Maps a codeword's length and bits to its symbol.
struct Code(HashMap<(u32, u32), u8>);

impl Code {
    fn canonical(lengths: &[u32]) -> Self {
        let mut codewords = HashMap::new();
        let mut codeword = 0;
        for length in 1..=11 {
            for symbol in (0..256).filter(|&symbol| lengths[symbol] == length) {
                codewords.insert((length, codeword), symbol as u8);
                codeword += 1;
            }
            codeword *= 2;
        }
        Self(codewords)
    }

    fn built_in(index: usize) -> Self {
        let line = BUILT_IN.lines().nth(index).unwrap();
        Self::canonical(&line.chars().map(|digit| digit.to_digit(16).unwrap()).collect::<Vec<_>>())
    }

    fn unpack(bytes: &mut ByteReader) -> Self {
        let mut nibbles = bytes.0.view_bits::<Lsb0>().chunks(4);
        let mut lengths = Vec::new();
        let mut count = 0usize;
        while lengths.len() < 256 {
            match nibbles.next().unwrap().load::<u32>() {
                length @ ..12 => lengths.push(length),
                run => lengths.extend(vec![0; [2, 4, 8, 32][run as usize - 12]]),
            }
            count += 1;
        }
        bytes.read_bytes(count.div_ceil(2));
        Self::canonical(&lengths)
    }

    fn read_run(&self, streams: &mut [&BitSlice<u8, Lsb0>], len: usize) -> Vec<u8> {
        let read = |i: usize| {
            let stream = &mut streams[i / 4 % streams.len()];
            let codeword = |length: usize| {
                stream[..length].iter().fold(0, |codeword, bit| 2 * codeword + u32::from(*bit))
            };
            let (length, symbol) = (1..)
                .find_map(|length| Some((length, *self.0.get(&(length as u32, codeword(length)))?)))
                .unwrap();
            *stream = &stream[length..];
            symbol
        };
        (0..len).map(read).collect()
    }
}

/// A section's blocks with their numbers. An empty block is `None`.
pub fn read_section(
    section: &[u8],
    is_z_order: impl Fn(usize) -> bool,
) -> Vec<(usize, Option<Block>)> {
    let mut bytes = ByteReader(section);
    let mut blocks = Vec::new();
    if section.is_empty() {
        return blocks;
    }
    let token_count = bytes.read_varint();
    let modes = usize::from(bytes.read_u8());
    let (custom_classes, mut custom_codes) = if modes & 16 != 0 {
        (bytes.read_varint(), ByteReader(bytes.read_length_prefixed()))
    } else {
        (0, ByteReader(&[]))
    };
    let lengths: Vec<usize> =
        (0..if modes & 8 != 0 { 8 } else { 1 }).map(|_| bytes.read_varint()).collect();
    let mut streams: Vec<_> =
        lengths.iter().map(|&len| bytes.read_bytes(len).view_bits()).collect();

    let code = if modes & 7 == 4 {
        Code::unpack(&mut custom_codes)
    } else {
        Code::built_in(32 + (modes & 7))
    };
    let tokens = code.read_run(&mut streams, token_count);
    let long_gaps = tokens.iter().filter(|&&token| token % 8 == 7).count();
    let mut long_gaps = Code::built_in(0).read_run(&mut streams, long_gaps).into_iter();
    let field_bits = |class: usize| {
        if class < 8 {
            2
        } else if class < 24 {
            4
        } else {
            8
        }
    };
    let is_empty = |class: usize| class == 4 && modes & 32 != 0;
    let mut runs = HashMap::new();
    for class in 1..32 {
        let count = tokens.iter().filter(|&&token| usize::from(token / 8) == class).count();
        if count > 0 && !is_empty(class) {
            let code = if custom_classes >> class & 1 == 1 {
                Code::unpack(&mut custom_codes)
            } else {
                Code::built_in(class)
            };
            runs.insert(
                class,
                code.read_run(&mut streams, count * 4 * field_bits(class)).into_iter(),
            );
        }
    }
    assert!(streams.iter().all(|rest| rest.len() < 8));

    let mut position = 0;
    for token in tokens.into_iter().map(usize::from) {
        position += token % 8 + if token % 8 == 7 { long_gaps.next().unwrap().into() } else { 0 };
        if is_empty(token / 8) {
            blocks.push((position, None));
            position += 1;
        }
        let Some(run) = runs.get_mut(&(token / 8)) else { continue };
        let bits = field_bits(token / 8);
        let mut block = [[0; 16]; 2];
        let symbols: Vec<u8> = run.take(4 * bits).collect();
        for (i, field) in symbols.view_bits::<Lsb0>().chunks(bits).enumerate() {
            let i = if is_z_order(position) { i / 4 * 4 + [0, 2, 1, 3][i % 4] } else { i };
            block[i % 2][i / 2] = field.load::<i8>().into();
        }
        for value in
            block.as_flattened_mut().iter_mut().filter(|value| **value == -(1 << (bits - 1)))
        {
            *value = bytes.read_signed_varint();
        }
        blocks.push((position, Some(block)));
        position += 1;
    }
    blocks
}

pub fn read_value_list(list: &[u8]) -> Vec<i32> {
    let mut bytes = ByteReader(list);
    let len = if list.is_empty() { 0 } else { bytes.read_varint() };
    let mut values = vec![0; len.next_multiple_of(32)];
    for (number, block) in read_section(bytes.0, |_| true) {
        values[32 * number..][..32].copy_from_slice(block.unwrap_or_default().as_flattened());
    }
    values.truncate(len);
    values
}
