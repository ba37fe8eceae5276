//! Recognition of a 3D color lookup table that is stored as a 2D image.

use mipwave::Extent;
use mipwave::texture::Image;

use super::texel::read_texel;

/// The least mean rise of a channel along its own axis. It is 255 in an identity table.
const MIN_AXIS_DELTA: i32 = 96;
/// The lines that are tested along each axis, squared.
const GRID_SIZE: usize = 4;

/// The number of entries along each axis, if `extent` holds exactly a cube of them.
pub fn cube_size(extent: Extent) -> Option<usize> {
    let size = (4_u64..).find(|size| size.pow(3) >= extent.area())?;
    (size.pow(3) == extent.area()).then_some(size as usize)
}

/// Whether `image` is a strip or grid of blue slices, or a Hald table, of a moderate color grade.
pub fn is_color_cube(image: &Image) -> bool {
    let Some(size) = cube_size(image.extent()) else {
        return false;
    };
    let width = image.extent().width as usize;
    let slices_per_row = width / size;
    let has_whole_slices = width.is_multiple_of(size) && size.is_multiple_of(slices_per_row);
    let hald_index = |[r, g, b]: [usize; 3]| (b * size + g) * size + r;
    let slice_index = |[r, g, b]: [usize; 3]| {
        (b / slices_per_row * size + g) * width + b % slices_per_row * size + r
    };
    rises_along_axes(image, size, hald_index)
        || has_whole_slices && rises_along_axes(image, size, slice_index)
}

/// Whether each channel spans much of its range along its axis, in either direction.
fn rises_along_axes(image: &Image, size: usize, to_index: impl Fn([usize; 3]) -> usize) -> bool {
    let line_count = GRID_SIZE * GRID_SIZE;
    (0..3).all(|axis| {
        let deltas = (0..line_count).map(|line| {
            let [u, v] =
                [line % GRID_SIZE, line / GRID_SIZE].map(|i| i * (size - 1) / (GRID_SIZE - 1));
            let [first, last] = [0, size - 1].map(|position| {
                let mut entry = [position, u, v];
                entry.rotate_right(axis);
                i32::from(read_texel(image, to_index(entry))[axis])
            });
            last - first
        });
        deltas.sum::<i32>().abs() >= MIN_AXIS_DELTA * line_count as i32
    })
}
