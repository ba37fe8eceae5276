//! The flight: a lap around the world's center, clear of the ground.

use std::f64::consts::TAU;

use mipwave::world::{Camera, Terrain};

const LAP_SECONDS: f64 = 60.0;
const FOV_Y: f32 = 0.9;
const PITCH: f32 = -0.2;
/// The camera's height above the ground, as a share of the world's width.
const ALTITUDE: f64 = 0.06;

pub fn get_camera(seconds: f32, terrain: &Terrain, screen: wgpu::Extent3d) -> Camera {
    let extent = terrain.grid().extent();
    let get_position = |angle: f64| {
        let radius = 0.39 + 0.05 * (3.0 * angle).sin();
        let [x, y] = [angle.cos(), angle.sin()].map(|axis| 0.5 + radius * axis);
        terrain.placement().to_world([x * f64::from(extent.width), y * f64::from(extent.height)])
    };
    // `max` also replaces the NaN of a hole, or of a terrain that has no tile yet.
    let get_ground = |[x, z]: [f64; 2]| f64::from(terrain.height_at(x, z).max(0.0));
    let angle = TAU * f64::from(seconds) / LAP_SECONDS;
    let ground_sum: f64 =
        (-20..=20).map(|step| get_ground(get_position(angle + f64::from(step) / 100.0))).sum();
    let [x, z] = get_position(angle);
    let altitude = ALTITUDE * measure_width(terrain);
    let height = (altitude + ground_sum / 41.0).max(get_ground([x, z]) + altitude / 4.0);

    let heading = (angle + 0.44 * TAU) as f32;
    let forward = [heading.cos(), PITCH.tan(), heading.sin()];
    Camera::perspective([x, height, z], forward, FOV_Y, [screen.width, screen.height], 1.0)
}

/// The meters along the world's shorter side.
pub fn measure_width(terrain: &Terrain) -> f64 {
    let extent = terrain.grid().extent();
    let [x_spacing, z_spacing] = terrain.placement().spacing;
    (f64::from(extent.width) * x_spacing).min(f64::from(extent.height) * z_spacing)
}
