//! The cameras and prefetch viewpoints of a frame, reduced to what determines a mip.

use bevy::camera::primitives::Aabb;
use bevy::prelude::*;
use mipwave_wgpu::stream::View;

/// The priority of a prefetch relative to that of a camera in the same position.
const PREFETCH_WEIGHT: f32 = 0.25;
const PREFETCH_ASPECT_RATIO: f32 = 16.0 / 9.0;

/// Loads the mips that a camera at this entity's position would need, whichever way it faced, for
/// hidden meshes too. Use it before a cut or a teleport, or behind a loading screen.
#[derive(Component, Clone, Copy, Debug)]
#[require(Transform)]
pub struct PrefetchViewpoint {
    /// That camera's vertical field of view in radians. The default is Bevy's.
    pub fov: f32,
    /// The height of its viewport in physical pixels. The default is 1080.
    pub viewport_height: u32,
}

impl Default for PrefetchViewpoint {
    fn default() -> Self {
        Self { fov: PerspectiveProjection::default().fov, viewport_height: 1080 }
    }
}

#[derive(Resource, Default)]
pub struct Viewpoints {
    /// The cameras come first.
    viewpoints: Vec<Viewpoint>,
    camera_count: usize,
}

impl Viewpoints {
    pub fn all(&self) -> &[Viewpoint] {
        &self.viewpoints
    }

    pub fn prefetch(&self) -> &[Viewpoint] {
        &self.viewpoints[self.camera_count..]
    }
}

pub fn collect_viewpoints(
    mut collected: ResMut<Viewpoints>,
    cameras: Query<(&Camera, &GlobalTransform), With<Camera3d>>,
    prefetches: Query<(&PrefetchViewpoint, &GlobalTransform)>,
) {
    collected.viewpoints.clear();
    collected.viewpoints.extend(cameras.iter().filter_map(Viewpoint::from_camera));
    collected.camera_count = collected.viewpoints.len();
    collected.viewpoints.extend(prefetches.iter().map(Viewpoint::from_prefetch));
}

pub struct Viewpoint {
    pub view: View,
    position: Vec3A,
    /// Zero for a viewpoint that faces every way.
    forward: Vec3A,
    viewport_height: f32,
    /// The depth of a point in the screen's corner, over its distance.
    corner_cosine: f32,
    weight: f32,
}

impl Viewpoint {
    /// It reads the projection's matrix, so custom projections work too.
    fn from_camera((camera, transform): (&Camera, &GlobalTransform)) -> Option<Self> {
        let height = camera.physical_viewport_size().filter(|_| camera.is_active)?.y;
        let matrix = camera.clip_from_view();
        let half_size = Vec2::new(matrix.x_axis.x, matrix.y_axis.y).abs().recip();
        let view = if matrix.w_axis.w == 0.0 {
            View::perspective(2.0 * half_size.y.atan(), height)
        } else {
            View::orthographic(2.0 * half_size.y, height)
        };
        Some(Self {
            view,
            position: transform.translation_vec3a(),
            forward: transform.forward().as_vec3().into(),
            viewport_height: height as f32,
            corner_cosine: half_size.extend(1.0).length_recip(),
            weight: 1.0,
        })
    }

    fn from_prefetch((prefetch, transform): (&PrefetchViewpoint, &GlobalTransform)) -> Self {
        let half_size = Vec2::new(PREFETCH_ASPECT_RATIO, 1.0) * (prefetch.fov / 2.0).tan();
        Self {
            view: View::perspective(prefetch.fov, prefetch.viewport_height),
            position: transform.translation_vec3a(),
            forward: Vec3A::ZERO,
            viewport_height: prefetch.viewport_height as f32,
            corner_cosine: half_size.extend(1.0).length_recip(),
            weight: PREFETCH_WEIGHT,
        }
    }

    /// The minimum depth of the visible part of `bounds`, and a priority from its screen fraction.
    pub fn project_bounds(&self, bounds: &Aabb, transform: &GlobalTransform) -> (f32, f32) {
        let affine = transform.affine();
        let offset = affine.transform_point3a(bounds.center) - self.position;
        let half_extents = affine.matrix3.abs() * bounds.half_extents;
        let distance = (offset.abs() - half_extents).max(Vec3A::ZERO).length();
        let nearest =
            offset.dot(self.forward) - bounds.relative_radius(&self.forward, &affine.matrix3);
        let depth = nearest.max(distance * self.corner_cosine);
        let screen_height = self.view.footprint(depth, 1.0).0 * self.viewport_height;
        let screen_fraction = (2.0 * half_extents.max_element() / screen_height).powi(2).min(1.0);
        (depth, self.weight * screen_fraction)
    }
}
