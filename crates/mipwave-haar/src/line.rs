//! The transform of one line of floats.

/// Replaces `values` with their scaling value and then their details, from coarse to fine.
///
/// In a step over an odd number of values, the last is carried over as an average.
pub fn forward(values: &mut [f32]) {
    for len in list_step_lengths(values.len()) {
        forward_step(&mut values[..len]);
    }
}

/// The inverse of [`forward`].
pub fn inverse(values: &mut [f32]) {
    for len in list_step_lengths(values.len()).into_iter().rev() {
        inverse_step(&mut values[..len]);
    }
}

/// How many values each step works on, from fine to coarse.
pub(crate) fn list_step_lengths(len: usize) -> Vec<usize> {
    std::iter::successors(Some(len), |len| Some(len.div_ceil(2)))
        .take_while(|&len| len > 1)
        .collect()
}

pub(crate) fn forward_step(values: &mut [f32]) {
    let source = values.to_vec();
    let (pairs, unpaired) = source.as_chunks();
    let (averages, details) = values.split_at_mut(pairs.len() + unpaired.len());
    for (([a, b], average), detail) in pairs.iter().zip(&mut *averages).zip(details) {
        *average = (a + b) / 2.0;
        *detail = (a - b) / 2.0;
    }
    averages[pairs.len()..].copy_from_slice(unpaired);
}

pub(crate) fn inverse_step(values: &mut [f32]) {
    let source = values.to_vec();
    let (averages, details) = source.split_at(source.len().div_ceil(2));
    let (pairs, unpaired) = values.as_chunks_mut();
    for ((pair, average), detail) in pairs.iter_mut().zip(averages).zip(details) {
        *pair = [average + detail, average - detail];
    }
    unpaired.copy_from_slice(&averages[details.len()..]);
}
