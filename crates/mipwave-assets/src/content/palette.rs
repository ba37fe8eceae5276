//! Recognition of art with few colors, as opposed to a gray or palettized photograph.
//!
//! Quantizing a photograph leaves edges between adjacent palette entries, because its tones change
//! gradually. An artist puts any entry beside any other.

use indexmap::IndexSet;
use mipwave::texture::Image;

use super::texel::read_texel;

type Rgba = [u8; 4];

/// A sheet of sprites with a palette each has several hundred colors.
const MAX_COLOR_COUNT: usize = 1024;
/// From this difference in a channel, an edge that skips a palette entry is hard.
const MIN_NONADJACENT_EDGE_DELTA: u8 = 48;
/// From this difference in a channel, every edge is hard.
const MIN_HARD_EDGE_DELTA: u8 = 96;
/// The number of edges from which a sample stands for the whole image.
const SUFFICIENT_EDGE_COUNT: usize = 128;
const MAX_CLASSIFIED_EDGE_COUNT: usize = 1024;

/// Whether `image` has few colors and hard edges between them.
///
/// With `is_named_as_art`, soft edges are accepted too.
pub fn is_few_color_art(image: &Image, is_named_as_art: bool) -> bool {
    // A few rows reject nearly every photograph, so only art costs a full scan.
    let height = image.extent().height as usize;
    let row_step = height.div_ceil((height / 64).clamp(4, 16));
    let is_plausible = Palette::scan(image, row_step).is_some_and(|sample| {
        sample.edges.len() < SUFFICIENT_EDGE_COUNT || sample.is_pixel_art(is_named_as_art)
    });
    is_plausible
        && Palette::scan(image, 1).is_some_and(|palette| palette.is_pixel_art(is_named_as_art))
}

/// The colors of some rows of an image, and the edges between them.
struct Palette {
    /// Fully transparent texels count as one color.
    colors: IndexSet<Rgba>,
    /// Each pair of differing neighbors, as indices into `colors`.
    edges: Vec<[u16; 2]>,
    /// The number of visible texels that equal their neighbor.
    flat_count: usize,
}

impl Palette {
    /// Scans every `row_step`th row. `None` if those have more than `MAX_COLOR_COUNT` colors.
    fn scan(image: &Image, row_step: usize) -> Option<Self> {
        let width = image.extent().width as usize;
        let height = image.extent().height as usize;
        let read_visible = |index| match read_texel(image, index) {
            [.., 0] => [0; 4],
            texel => texel,
        };
        let mut palette = Self { colors: IndexSet::new(), edges: Vec::new(), flat_count: 0 };
        for y in (row_step / 2..height).step_by(row_step) {
            // A row's first texel is paired with the one above it, which finds horizontal bands.
            let mut previous = read_visible(y.saturating_sub(1) * width);
            let mut previous_index = palette.insert(previous)?;
            for texel in (y * width..(y + 1) * width).map(read_visible) {
                if texel == previous {
                    palette.flat_count += usize::from(texel[3] > 0);
                } else {
                    let index = palette.insert(texel)?;
                    palette.edges.push([previous_index, index]);
                    previous = texel;
                    previous_index = index;
                }
            }
        }
        Some(palette)
    }

    /// The index of `color`, or `None` if the palette is full.
    fn insert(&mut self, color: Rgba) -> Option<u16> {
        let (index, _) = self.colors.insert_full(color);
        (index < MAX_COLOR_COUNT).then_some(index as u16)
    }

    fn is_pixel_art(&self, is_named_as_art: bool) -> bool {
        if self.edges.is_empty() {
            return false;
        }
        let color_count = self.colors.len();
        let flat_fraction = self.flat_count as f32 / (self.flat_count + self.edges.len()) as f32;
        let hard_fraction = self.edge_fraction(|a, b| self.is_hard(a, b));
        let is_pixel_art = flat_fraction >= 0.2 && (hard_fraction >= 0.55 || is_named_as_art);
        let is_pattern = color_count <= 4 || color_count <= 64 && hard_fraction >= 0.7;
        let is_region_map = color_count <= 64
            && flat_fraction >= 0.7
            && self.edge_fraction(|a, b| self.has_color_between(a, b)) >= 0.6;
        is_pixel_art || is_pattern || is_region_map
    }

    /// The fraction of evenly sampled edges whose colors satisfy `predicate`.
    fn edge_fraction(&self, predicate: impl Fn(Rgba, Rgba) -> bool) -> f32 {
        let sample =
            self.edges.iter().step_by(self.edges.len().div_ceil(MAX_CLASSIFIED_EDGE_COUNT));
        let count = sample.len();
        let colors = sample.map(|edge| edge.map(|index| self.colors[usize::from(index)]));
        colors.filter(|&[a, b]| predicate(a, b)).count() as f32 / count as f32
    }

    /// Whether the edge is too abrupt for a quantized gradient.
    fn is_hard(&self, a: Rgba, b: Rgba) -> bool {
        let step = (0..4).map(|c| a[c].abs_diff(b[c])).max().unwrap_or(0);
        step >= MIN_HARD_EDGE_DELTA
            || step >= MIN_NONADJACENT_EDGE_DELTA && self.has_color_between(a, b)
    }

    /// Whether a palette entry lies inside the sphere whose diameter joins `a` and `b`.
    fn has_color_between(&self, a: Rgba, b: Rgba) -> bool {
        self.colors.iter().any(|color| {
            let offset = |end: Rgba, c: usize| i32::from(end[c]) - i32::from(color[c]);
            (0..4).map(|c| offset(a, c) * offset(b, c)).sum::<i32>() < 0
        })
    }
}
