//! The built-in Huffman codes, which save small sections the bytes and setup time of custom ones.

use std::ops::Range;

use mipwave_entropy::Code;

use crate::class::CLASS_COUNT;

/// The index of the code for long gaps. Codes `1..CLASS_COUNT` belong to the classes.
pub const GAP_CODE: usize = 0;

/// The indices of the codes that a section can select for its tokens.
pub const TOKEN_CODES: Range<usize> = CLASS_COUNT..BUILT_IN_CODE_COUNT;

/// The number of built-in codes.
pub const BUILT_IN_CODE_COUNT: usize = CLASS_COUNT + 4;

/// A line for each code, with a hexadecimal length for each symbol. They are part of the format.
const LENGTHS: &[[u8; 257]] = include_bytes!("codes.txt").as_chunks().0;

/// The built-in code with `index`.
///
/// # Panics
/// Unless `index` is less than [`BUILT_IN_CODE_COUNT`].
pub const fn get_built_in_code(index: usize) -> Code {
    let mut lengths = [0; 256];
    let mut symbol = 0;
    while symbol < lengths.len() {
        lengths[symbol] = (LENGTHS[index][symbol] as char).to_digit(16).unwrap() as u8;
        symbol += 1;
    }
    match Code::from_lengths(lengths) {
        Ok(code) => code,
        Err(_) => panic!("a built-in code is incomplete"),
    }
}

/// Builds an array with one `$table` for each built-in code, at compile time.
#[cfg(any(feature = "encoder", not(target_family = "wasm")))]
macro_rules! built_in_tables {
    ($table:ty) => {{
        use $crate::built_in::{BUILT_IN_CODE_COUNT, get_built_in_code};
        let mut tables = [const { <$table>::new(&get_built_in_code(0)) }; BUILT_IN_CODE_COUNT];
        let mut index = 1;
        while index < tables.len() {
            tables[index] = <$table>::new(&get_built_in_code(index));
            index += 1;
        }
        tables
    }};
}
#[cfg(any(feature = "encoder", not(target_family = "wasm")))]
pub(crate) use built_in_tables;
