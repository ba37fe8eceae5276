//! k-means over blocks and then over sections, with coded bits as the distance.

use std::array::from_fn;
use std::ops::Range;

use mipwave_coefficients::{CLASS_COUNT, GAP_CODE, Packing, TOKEN_CODES};
use mipwave_entropy::{Code, Histogram};

use crate::code_set::CodeSet;
use crate::training_set::{PACKINGS, TrainingSet};

const ITERATION_COUNT: usize = 20;

pub fn fit_codes(set: &TrainingSet) -> CodeSet {
    let mut codes = CodeSet { codes: from_fn(|_| Code::fit(&[1; 256])) };
    let mut classes = initialize_classes(set);
    for _ in 0..ITERATION_COUNT {
        update_class_codes(&mut codes, set, &classes);
        classes = codes.assign_classes(set, &classes).classes;
    }
    let (token_counts, gap_counts) = set.count_tokens(&classes);
    // The gap code has no alternative, so it needs every symbol.
    codes.codes[GAP_CODE] = Code::fit(&gap_counts.map(|count| count + 1));
    fit_token_codes(&mut codes, &token_counts);
    codes
}

/// Gives each block the densest packing that needs no escape, and splits each packing's blocks
/// among its classes by magnitude.
fn initialize_classes(set: &TrainingSet) -> Vec<usize> {
    let mut members: [Vec<usize>; 3] = Default::default();
    for (index, block) in set.blocks.iter().enumerate() {
        members[block.escape_bits.iter().position(|&bits| bits == 0).unwrap_or(2)].push(index);
    }
    let mut classes = vec![0; set.blocks.len()];
    for (packing, mut members) in PACKINGS.into_iter().zip(members) {
        let sum_magnitudes = |&index: &usize| {
            set.blocks[index]
                .values
                .iter()
                .map(|value| u32::from(value.unsigned_abs()))
                .sum::<u32>()
        };
        members.sort_by_cached_key(sum_magnitudes);
        split_evenly(&members, packing.class_indices(), &mut classes);
    }
    classes
}

/// Divides `sorted_members` into equal runs, and stores each one's cluster in `assignments`.
fn split_evenly(sorted_members: &[usize], clusters: Range<usize>, assignments: &mut [usize]) {
    for (rank, &member) in sorted_members.iter().enumerate() {
        assignments[member] = clusters.start + rank * clusters.len() / sorted_members.len();
    }
}

fn update_class_codes(codes: &mut CodeSet, set: &TrainingSet, classes: &[usize]) {
    let mut counts = [[0; 256]; CLASS_COUNT];
    for packing in PACKINGS {
        for (block, &class) in set
            .blocks
            .iter()
            .zip(classes)
            .filter(|(_, class)| packing.class_indices().contains(class))
        {
            block.for_each_symbol(packing, |symbol| counts[class][symbol] += 1);
        }
        // The classes of `Singles` have every symbol, so that any block can be coded.
        let min_count = u32::from(packing == Packing::Singles);
        for class in packing.class_indices() {
            codes.codes[class] =
                Code::fit(&symmetrize(&counts[class], packing).map(|count| count.max(min_count)));
        }
    }
}

/// Sums `counts` over each symbol's mirror images and their negations.
fn symmetrize(counts: &Histogram, packing: Packing) -> Histogram {
    let field_count = packing.values_per_symbol();
    let field_bits = 8 / field_count;
    let field_mask = (1 << field_bits) - 1;
    // A symbol's values form a 2x2 tile or a pair, so mirroring XORs each field's index.
    let transform = |symbol: usize, mirror: usize, is_negated: bool| -> usize {
        let move_field = |index: usize| {
            let field = symbol >> (index * field_bits);
            (if is_negated { field.wrapping_neg() } else { field } & field_mask)
                << ((index ^ mirror) * field_bits)
        };
        (0..field_count).map(move_field).sum()
    };
    from_fn(|symbol| {
        let count_mirror = |mirror| {
            counts[transform(symbol, mirror, false)] + counts[transform(symbol, mirror, true)]
        };
        (0..field_count).map(count_mirror).sum()
    })
}

/// Clusters the sections' `token_counts`, starting from their mean token, which grows with magnitude.
fn fit_token_codes(codes: &mut CodeSet, token_counts: &[Histogram]) {
    let mut sections: Vec<usize> = (0..token_counts.len()).collect();
    sections.sort_by_cached_key(|&section| {
        let counts = token_counts[section].map(u64::from);
        (0..).zip(counts).map(|(token, count)| token * count).sum::<u64>()
            / counts.iter().sum::<u64>()
    });
    let mut clusters = vec![0; token_counts.len()];
    split_evenly(&sections, TOKEN_CODES, &mut clusters);

    // Every code has every token that occurs at all, so that a section can move to any cluster.
    let min_counts: Histogram =
        from_fn(|token| token_counts.iter().any(|counts| counts[token] > 0).into());
    for _ in 0..ITERATION_COUNT {
        for index in TOKEN_CODES {
            let members =
                token_counts.iter().zip(&clusters).filter(|&(_, &cluster)| cluster == index);
            let sums = members
                .fold(min_counts, |sums, (counts, _)| from_fn(|token| sums[token] + counts[token]));
            codes.codes[index] = Code::fit(&sums);
        }
        for (cluster, counts) in clusters.iter_mut().zip(token_counts) {
            *cluster = codes.select_token_code(counts).map_or(*cluster, |(_, index)| index);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symmetrizing_spreads_a_count_over_mirrors_and_negations() {
        let mut counts = [0; 256];
        counts[0x21] = 5;
        let symmetric = symmetrize(&counts, Packing::Pairs);
        let symbols: Vec<usize> = (0..256).filter(|&symbol| symmetric[symbol] == 5).collect();
        assert_eq!(symbols, [0x12, 0x21, 0xef, 0xfe]);
    }

    #[test]
    fn fitted_codes_beat_the_built_in_ones_on_an_unusual_distribution() {
        let values: Vec<i16> =
            (0..32_000u32).map(|index| [-6, 0, 6][(index.pow(2) % 997 % 3) as usize]).collect();
        let mut set = TrainingSet::default();
        set.add_section(&mipwave_coefficients::encode(&values)).unwrap();
        let fitted = fit_codes(&set);
        assert!(2 * fitted.count_bits(&set) < CodeSet::built_in().count_bits(&set));
    }

    #[test]
    fn the_text_format_is_that_of_codes_txt() {
        assert_eq!(
            CodeSet::built_in().to_text(),
            include_str!("../../../../crates/mipwave-coefficients/src/codes.txt")
        );
    }
}
