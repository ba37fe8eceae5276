//! A full set of codes, and the bits that it takes to code a training set.

use std::array::from_fn;

use mipwave_coefficients::{
    BUILT_IN_CODE_COUNT, CLASS_COUNT, GAP_CODE, TOKEN_CODES, get_built_in_code,
};
use mipwave_entropy::{Code, EncodeTable, Histogram};

use crate::training_set::{PACKINGS, TrainingSet};

/// The length of a symbol that a code lacks. It exceeds the bits of any codable block.
const ABSENT_SYMBOL_BITS: u32 = 1 << 16;

/// The codes in the order of codes.txt.
pub struct CodeSet {
    pub codes: [Code; BUILT_IN_CODE_COUNT],
}

/// The class of each block, and the total bits of their symbols and escapes.
pub struct Assignment {
    pub classes: Vec<usize>,
    bits: u64,
}

impl CodeSet {
    pub fn built_in() -> Self {
        Self { codes: from_fn(get_built_in_code) }
    }

    /// A line for each code, with a hexadecimal length for each symbol.
    pub fn to_text(&self) -> String {
        let format_line =
            |code: &Code| code.lengths().map(|length| format!("{length:x}")).concat() + "\n";
        self.codes.iter().map(format_line).collect()
    }

    /// Gives each block the class with the fewest bits. These include the cost of signaling the
    /// class, from its frequency in `previous_classes`.
    pub fn assign_classes(&self, set: &TrainingSet, previous_classes: &[usize]) -> Assignment {
        let mut class_counts = [1u32; CLASS_COUNT];
        previous_classes.iter().for_each(|&class| class_counts[class] += 1);
        let signaling_bits = class_counts.map(|count| -f64::from(count).log2());
        let lengths: [[u32; CLASS_COUNT]; 256] = from_fn(|symbol| {
            from_fn(|class| match self.codes[class].lengths()[symbol] {
                0 => ABSENT_SYMBOL_BITS,
                length => length.into(),
            })
        });

        let mut assignment = Assignment { classes: Vec::new(), bits: 0 };
        for block in &set.blocks {
            let mut class_bits = [0; CLASS_COUNT];
            for (packing, escape_bits) in PACKINGS.into_iter().zip(block.escape_bits) {
                let bits = &mut class_bits[packing.class_indices()];
                bits.fill(escape_bits);
                block.for_each_symbol(packing, |symbol| {
                    let lengths = &lengths[symbol][packing.class_indices()];
                    bits.iter_mut().zip(lengths).for_each(|(bits, length)| *bits += length);
                });
            }
            let get_cost = |class: &usize| f64::from(class_bits[*class]) + signaling_bits[*class];
            let class = (1..CLASS_COUNT)
                .min_by(|a, b| get_cost(a).total_cmp(&get_cost(b)))
                .expect("there are classes");
            assignment.classes.push(class);
            assignment.bits += u64::from(class_bits[class]);
        }
        assignment
    }

    /// The bits and index of the best token code for `counts`, unless each lacks one of the tokens.
    pub fn select_token_code(&self, counts: &Histogram) -> Option<(u64, usize)> {
        TOKEN_CODES
            .filter_map(|index| Some((count_run_bits(&self.codes[index], counts)?, index)))
            .min()
    }

    /// The bits of every token, long gap, symbol and escape of `set`.
    pub fn count_bits(&self, set: &TrainingSet) -> u64 {
        let assignment = self.assign_classes(set, &self.assign_classes(set, &[]).classes);
        let (token_counts, gap_counts) = set.count_tokens(&assignment.classes);
        let token_bits = token_counts.iter().map(|counts| match self.select_token_code(counts) {
            Some((bits, _)) => bits,
            None => count_custom_code_bits(counts),
        });
        let gap_bits = count_run_bits(&self.codes[GAP_CODE], &gap_counts)
            .expect("the gap code has every symbol");
        assignment.bits + token_bits.sum::<u64>() + gap_bits
    }
}

fn count_run_bits(code: &Code, counts: &Histogram) -> Option<u64> {
    EncodeTable::new(code).count_bits(counts)
}

fn count_custom_code_bits(counts: &Histogram) -> u64 {
    let code = Code::fit(counts);
    8 * code.pack().len() as u64
        + count_run_bits(&code, counts).expect("the code was fitted to these counts")
}
