//! The order of eviction, as a pure function of the candidates.

use crate::MipLevel;
use crate::id::ResourceKey;

/// A resident group of levels, or a job that is loading one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    pub key: ResourceKey,
    pub finest_level: MipLevel,
    pub score: f32,
    /// The memory that its eviction frees immediately.
    pub bytes: usize,
}

/// A queue of eviction candidates.
#[derive(Debug)]
pub struct Ranking {
    candidates: Vec<Candidate>,
    /// Element `i` is the sum of `bytes` over `candidates[..i]`.
    prefix_bytes: Vec<usize>,
    /// The candidates before this index have been removed.
    next_index: usize,
}

/// Orders `candidates` for eviction: lowest score first, and of equal scores the finest level.
pub fn rank_candidates(mut candidates: Vec<Candidate>) -> Ranking {
    candidates.sort_unstable_by(|left, right| {
        let tiebreaker = |candidate: &Candidate| (candidate.finest_level, candidate.key);
        left.score.total_cmp(&right.score).then_with(|| tiebreaker(left).cmp(&tiebreaker(right)))
    });
    let mut prefix_bytes = Vec::with_capacity(candidates.len() + 1);
    let mut total_bytes = 0;
    prefix_bytes.push(total_bytes);
    for candidate in &candidates {
        total_bytes += candidate.bytes;
        prefix_bytes.push(total_bytes);
    }
    Ranking { candidates, prefix_bytes, next_index: 0 }
}

impl Ranking {
    /// The number of candidates that were ranked, including those removed since.
    pub fn initial_len(&self) -> usize {
        self.candidates.len()
    }

    /// The next candidate to evict.
    pub fn first(&self) -> Option<Candidate> {
        self.candidates.get(self.next_index).copied()
    }

    pub fn remove_first(&mut self) {
        self.next_index = self.candidates.len().min(self.next_index + 1);
    }

    /// The memory that evicting every candidate with a score below `score` would free.
    pub fn bytes_below(&self, score: f32) -> usize {
        let end_index = self.candidates.partition_point(|candidate| candidate.score < score);
        self.prefix_bytes[end_index].saturating_sub(self.prefix_bytes[self.next_index])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ranks `(score, finest_level, bytes)` triples.
    fn rank(triples: &[(f32, u8, usize)]) -> Ranking {
        let candidates = triples.iter().map(|&(score, level, bytes)| Candidate {
            key: ResourceKey::default(),
            finest_level: MipLevel(level),
            score,
            bytes,
        });
        rank_candidates(candidates.collect())
    }

    #[test]
    fn lowest_score_and_then_finest_level_is_evicted_first() {
        let mut ranking = rank(&[(2.0, 0, 40), (0.0, 3, 30), (-140.0, 5, 10), (0.0, 1, 20)]);
        for expected_bytes in [10, 20, 30, 40] {
            assert_eq!(ranking.first().map(|candidate| candidate.bytes), Some(expected_bytes));
            ranking.remove_first();
        }
        assert_eq!(ranking.first(), None);
    }

    #[test]
    fn bytes_below_excludes_equal_scores_and_removed_candidates() {
        let mut ranking = rank(&[(3.0, 0, 100), (1.0, 0, 1), (2.0, 0, 10)]);
        let scores = [1.0, 2.0, 2.5, f32::INFINITY];
        assert_eq!(scores.map(|score| ranking.bytes_below(score)), [0, 1, 11, 111]);
        ranking.remove_first();
        assert_eq!(scores.map(|score| ranking.bytes_below(score)), [0, 0, 10, 110]);
    }

    #[test]
    fn empty_ranking_frees_nothing() {
        let mut ranking = rank(&[]);
        ranking.remove_first();
        assert_eq!((ranking.first(), ranking.bytes_below(f32::INFINITY)), (None, 0));
    }
}
