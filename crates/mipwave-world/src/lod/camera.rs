//! The camera, and its distance and visibility tests.

/// Culling pads a box by this share of its width, for the error of GPU blocks.
const CULLING_MARGIN: f64 = 1.0 / 16.0;

/// A camera in world space, as (x, up, z).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The eye.
    pub position: [f64; 3],
    /// The columns of the matrix from positions *relative to the eye* to clip space. Leaving out
    /// the translation keeps `f32` precise anywhere in a large world. Any depth convention works.
    pub view_projection: [[f32; 4]; 4],
    /// The pixels that 1 m covers at a distance of 1 m: the viewport's height over 2 tan(fov_y / 2).
    pub focal_pixels: f32,
}

impl Camera {
    /// An upright perspective camera that looks along `forward`, which must not be vertical.
    ///
    /// `viewport` is the width and height in pixels. Depth is reversed and has no far plane: it is
    /// `near` over the distance along `forward`.
    pub fn perspective(
        position: [f64; 3],
        forward: [f32; 3],
        fov_y: f32,
        viewport: [u32; 2],
        near: f32,
    ) -> Self {
        let length = forward[0].hypot(forward[1]).hypot(forward[2]);
        let [x, y, z] = forward.map(|component| component / length);
        let horizontal = x.hypot(z);
        let right = [-z / horizontal, 0.0, x / horizontal];
        let up = [-y * x / horizontal, horizontal, -y * z / horizontal];
        let y_scale = (fov_y / 2.0).tan().recip();
        let x_scale = y_scale * viewport[1] as f32 / viewport[0] as f32;
        let get_column = |i: usize| [right[i] * x_scale, up[i] * y_scale, 0.0, [x, y, z][i]];
        Self {
            position,
            view_projection: [get_column(0), get_column(1), get_column(2), [0.0, 0.0, near, 0.0]],
            focal_pixels: y_scale * viewport[1] as f32 / 2.0,
        }
    }
}

/// An axis-aligned box in world space.
pub(super) struct Aabb {
    pub min: [f64; 3],
    pub max: [f64; 3],
}

pub(super) struct Frustum {
    eye: [f64; 3],
    /// The four side planes, relative to the eye. Their positive side is inside.
    planes: [[f64; 4]; 4],
}

impl Frustum {
    pub fn new(camera: &Camera) -> Self {
        let planes = [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0)].map(|(row, sign)| {
            camera.view_projection.map(|column| f64::from(column[3] + sign * column[row]))
        });
        Self { eye: camera.position, planes }
    }

    /// The distance from the eye to the nearest point of `bounds`. It is infinite for a NaN eye.
    pub fn distance_to(&self, bounds: &Aabb) -> f64 {
        let get_gap = |axis: usize| {
            self.eye[axis] - self.eye[axis].max(bounds.min[axis]).min(bounds.max[axis])
        };
        let squared: f64 = (0..3).map(|axis| get_gap(axis).powi(2)).sum();
        squared.sqrt().min(f64::INFINITY)
    }

    /// Whether any part of `bounds` may be visible.
    pub fn intersects(&self, bounds: &Aabb) -> bool {
        let margin = (bounds.max[0] - bounds.min[0]) * CULLING_MARGIN;
        self.planes.iter().all(|plane| {
            let get_term = |axis: usize| {
                let farthest = if plane[axis] > 0.0 {
                    bounds.max[axis] + margin
                } else {
                    bounds.min[axis] - margin
                };
                plane[axis] * (farthest - self.eye[axis])
            };
            (0..3).map(get_term).sum::<f64>() + plane[3] >= 0.0
        })
    }
}
