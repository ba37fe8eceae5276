//! Computes the mip that a surface needs from its distance and UV density.

use crate::{Extent, MipLevel};

/// A camera's projection, reduced to the size of a pixel in the world.
///
/// ```
/// use mipwave_stream::{Extent, MipLevel, View};
///
/// // A wall 30 m away, whose texture repeats every 2 m.
/// let footprint = View::perspective(1.0, 1080).footprint(30.0, 0.5);
/// assert_eq!(footprint.mip(Extent::new(1024, 1024)), MipLevel(3));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// The size of a pixel at distance 0, in world units.
    pixel_size: f32,
    /// The growth of that size per unit of distance.
    pixel_size_per_distance: f32,
}

impl View {
    /// A perspective camera with the vertical field of view `fov_y`, in radians.
    pub fn perspective(fov_y: f32, viewport_height: u32) -> Self {
        Self {
            pixel_size: 0.0,
            pixel_size_per_distance: 2.0 * (fov_y / 2.0).tan() / viewport_height as f32,
        }
    }

    /// An orthographic camera that sees `world_height` units from top to bottom.
    pub fn orthographic(world_height: f32, viewport_height: u32) -> Self {
        Self { pixel_size: world_height / viewport_height as f32, pixel_size_per_distance: 0.0 }
    }

    /// The footprint on a surface that faces the camera, at the `distance` of its nearest point.
    ///
    /// `uv_density` is the change in UV per world unit: 0.5 for a floor that repeats every 2 m.
    /// For a mesh it is the square root of its area in UV space over its area in the world.
    pub fn footprint(self, distance: f32, uv_density: f32) -> Footprint {
        Footprint((self.pixel_size + self.pixel_size_per_distance * distance) * uv_density)
    }
}

/// The change in UV per pixel. It selects a mip of a texture of any size.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Footprint(pub f32);

impl Footprint {
    /// The coarsest mip of a texture of `base_extent` that has a texel for each pixel.
    #[inline]
    pub fn mip(self, base_extent: Extent) -> MipLevel {
        let texels_per_pixel = self.0 * base_extent.width.max(base_extent.height) as f32;
        // The cast maps NaN and negative footprints to 0.
        let level = (texels_per_pixel as u32).checked_ilog2().unwrap_or(0);
        MipLevel((level as u8).min(base_extent.mip_count() - 1))
    }
}
