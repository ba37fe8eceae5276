//! Hard constraints: the range of 8-bit values that each texel may decode to.

use mipwave_types::MipLevel;

use crate::description::Cutoff;
use crate::encode::context::PassContext;
use crate::encode::reference::ZSignMode;
use crate::texel::BLUE;

/// The lowest 8-bit value of a positive vector component, and inside a distance field's outline.
pub const FIRST_POSITIVE_VALUE: u8 = 128;

/// A bound on the error of every value of mip 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ErrorBound {
    pub max_error: u8,
    /// Whether the texels on either side of a distance field's outline are exact.
    pub has_exact_outline: bool,
}

/// The constraints on one plane of a level.
#[derive(Clone, Copy)]
pub struct Constraint {
    pub plane: usize,
    pub bound: Option<ErrorBound>,
    /// Whether 0 and 255 are exact.
    has_exact_extremes: bool,
    /// A decoded value must be at least this if and only if its reference is.
    boundary: Option<u8>,
}

impl Constraint {
    /// The constraints that `component` enforces, in the one plane in which it has a weight.
    pub fn find(context: &PassContext, level: MipLevel, component: usize) -> Option<Self> {
        let bound = context.error_bound.filter(|_| level == MipLevel::FULL);
        let mut constraint =
            Self { plane: component, bound, has_exact_extremes: false, boundary: None };
        let is_blue = match bound {
            Some(_) => component == BLUE,
            None => context.color_transform.basis_vector(component) == Some([0.0, 0.0, 1.0]),
        };
        if context.reference.is_constrained_alpha(component) {
            constraint.has_exact_extremes = true;
            constraint.boundary = context.settings.description.cutoff.map(Cutoff::to_u8);
        } else if is_blue && context.reference.z_sign_mode == ZSignMode::Enforce {
            constraint.plane = BLUE;
            constraint.boundary = Some(FIRST_POSITIVE_VALUE);
        } else {
            bound?;
        }
        Some(constraint)
    }

    pub fn is_z_sign(self) -> bool {
        self.boundary.is_some() && !self.has_exact_extremes
    }

    /// The largest step in 8-bit units that can reach every range, if the error has a bound.
    pub fn get_max_step(self) -> Option<f32> {
        let ErrorBound { max_error, has_exact_outline } = self.bound?;
        let side_count = if has_exact_outline {
            0.0
        } else if self.boundary.is_some() {
            1.0
        } else {
            2.0
        };
        Some(1.0 + side_count * f32::from(max_error))
    }

    /// The least and the greatest value that `reference` may decode to.
    #[inline(always)]
    pub fn get_range(self, reference: i16) -> [i16; 2] {
        let is_exact = self.has_exact_extremes & ((reference == 0) | (reference == 255));
        let max_error =
            if is_exact { 0 } else { self.bound.map_or(255, |bound| bound.max_error.into()) };
        let boundary = self.boundary.map_or(0, i16::from);
        let [min, max] = if reference >= boundary { [boundary, 255] } else { [0, boundary - 1] };
        [min.max(reference - max_error), max.min(reference + max_error)]
    }
}

/// Whether a distance field's outline passes between the texel at `x` and `y` and a neighbor, or
/// could with an error of `max_error`.
pub fn is_beside_outline(
    context: &PassContext,
    plane: usize,
    [x, y]: [usize; 2],
    max_error: u8,
) -> bool {
    let reference = context.reference;
    let channel = reference.planes.rgba_indices()[plane];
    let value = reference.row(MipLevel::FULL, y)[x][channel];
    let is_inside = |value: u8| value >= FIRST_POSITIVE_VALUE;
    let list_neighbors =
        |index: usize, len: u32| index.saturating_sub(1)..(index + 2).min(len as usize);
    let mut neighbors = list_neighbors(y, reference.extent.height)
        .flat_map(|y| &reference.row(MipLevel::FULL, y)[list_neighbors(x, reference.extent.width)]);
    is_inside(value.saturating_add(max_error)) != is_inside(value.saturating_sub(max_error))
        || neighbors.any(|texel| is_inside(texel[channel]) != is_inside(value))
}
