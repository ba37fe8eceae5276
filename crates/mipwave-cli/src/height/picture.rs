//! Hillshades of two maps, beside a heat map of their difference.

use mipwave::Extent;
use mipwave::heightmap::Heights;

/// A larger map is subsampled. The error panel then shows the maximum of each patch.
const MAX_PANEL_DIMENSION: u32 = 2048;
const PANEL_COUNT: u32 = 3;
const HOLE_COLOR: [u8; 3] = [40, 90, 200];

/// The bytes that [`draw`] allocates for maps of `extent`.
pub fn required_memory(extent: Extent) -> u64 {
    3 * get_picture_extent(extent).area()
}

/// Three RGB panels. The error runs from black through red to yellow at `max_error`.
pub fn draw(a: Heights<'_>, b: Heights<'_>, max_error: f32) -> (Extent, Vec<u8>) {
    let Extent { width, height } = a.extent();
    let stride = get_stride(a.extent());
    let columns = || (0..width).step_by(stride as usize);
    let rows = || (0..height).step_by(stride as usize);

    // Files do not store their sample spacing, so choose one that makes the mean slope 0.5.
    let gradients = rows().flat_map(|y| columns().map(move |x| compute_gradient(a, x, y)));
    let gradient_sum: f64 = gradients.map(|[dx, dy]| f64::from(dx.hypot(dy))).sum();
    let point_count = rows().len() * columns().len();
    let spacing = ((2.0 * gradient_sum / point_count as f64) as f32).max(f32::MIN_POSITIVE);

    let mut rgb = Vec::with_capacity(required_memory(a.extent()) as usize);
    for y in rows() {
        for map in [a, b] {
            rgb.extend(columns().flat_map(|x| compute_hillshade(map, x, y, spacing)));
        }
        rgb.extend(columns().flat_map(|x| {
            let patch = (0..stride * stride).map(|index| (x + index % stride, y + index / stride));
            let errors = patch.map(|(x, y)| (a.get(x, y) - b.get(x, y)).abs());
            error_to_color(errors.fold(f32::NAN, f32::max), max_error)
        }));
    }
    (get_picture_extent(a.extent()), rgb)
}

/// The samples from one texel of a panel to the next.
fn get_stride(extent: Extent) -> u32 {
    extent.width.max(extent.height).div_ceil(MAX_PANEL_DIMENSION)
}

fn get_picture_extent(extent: Extent) -> Extent {
    let stride = get_stride(extent);
    Extent::new(PANEL_COUNT * extent.width.div_ceil(stride), extent.height.div_ceil(stride))
}

/// Forward differences, because central differences would blur block edges.
fn compute_gradient(map: Heights<'_>, x: u32, y: u32) -> [f32; 2] {
    let differences = [map.get(x + 1, y), map.get(x, y + 1)].map(|next| next - map.get(x, y));
    differences.map(|difference| if difference.is_nan() { 0.0 } else { difference })
}

/// Lambertian shading, lit from the top left at an elevation of 45 degrees.
fn compute_hillshade(map: Heights<'_>, x: u32, y: u32, spacing: f32) -> [u8; 3] {
    let [dx, dy] = compute_gradient(map, x, y).map(|difference| difference / spacing);
    let intensity = (0.5 * (dx + dy) + 0.5f32.sqrt()) / dx.hypot(dy).hypot(1.0);
    if map.get(x, y).is_nan() { HOLE_COLOR } else { [(255.0 * intensity) as u8; 3] }
}

fn error_to_color(error: f32, max_error: f32) -> [u8; 3] {
    let level = 510.0 * (error / max_error).sqrt();
    if error.is_nan() { HOLE_COLOR } else { [level as u8, (level - 255.0) as u8, 0] }
}
