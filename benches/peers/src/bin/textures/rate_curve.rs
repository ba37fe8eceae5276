//! A codec's bytes against its SSIMULACRA2 score on one image.

use std::collections::BTreeMap;

use anyhow::Result;
use mipwave_types::Image;

use crate::ssimulacra2::compute_score;

/// The spacing of the qualities between which sizes are interpolated.
const QUALITY_STEP: u8 = 8;

/// Maps an image and a quality to the encoded length and the decoded image.
pub type RoundTrip<'a> = &'a dyn Fn(&Image, u8) -> Result<(usize, Image<'static>)>;

#[derive(Clone, Copy)]
struct RatePoint {
    len: f64,
    score: f64,
}

/// A codec's rate-distortion curve on one image, sampled on demand.
pub struct RateCurve<'a> {
    source: &'a Image<'a>,
    round_trip: RoundTrip<'a>,
    points: BTreeMap<u8, RatePoint>,
}

impl<'a> RateCurve<'a> {
    pub fn new(source: &'a Image, round_trip: RoundTrip<'a>) -> Self {
        Self { source, round_trip, points: BTreeMap::new() }
    }

    fn get_point(&mut self, quality: u8) -> Result<RatePoint> {
        if !self.points.contains_key(&quality) {
            let (len, decoded) = (self.round_trip)(self.source, quality)?;
            let score = compute_score(self.source, &decoded)?;
            self.points.insert(quality, RatePoint { len: len as f64, score });
        }
        Ok(self.points[&quality])
    }

    /// Interpolates the log of the length at `score`, searching from `quality`.
    /// Returns NaN if the codec does not reach `score`.
    pub fn interpolate_len(&mut self, score: f64, mut quality: u8) -> Result<f64> {
        while self.get_point(quality)?.score > score && quality > QUALITY_STEP {
            quality -= QUALITY_STEP;
        }
        while quality < 100 {
            let low = self.get_point(quality)?;
            let high = self.get_point(quality + QUALITY_STEP)?;
            if high.score >= score {
                let fraction = ((score - low.score) / (high.score - low.score)).max(0.0);
                return Ok(low.len * (high.len / low.len).powf(fraction));
            }
            quality += QUALITY_STEP;
        }
        Ok(f64::NAN)
    }
}
