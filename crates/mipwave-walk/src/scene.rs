//! Textured panels at random positions in a square that wraps at its edges, and a moving camera.
//!
//! Lengths are in meters and angles in radians.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use mipwave_stream::{Footprint, View};

use crate::grid::Grid;

/// One minute at 60 frames a second.
pub const FRAME_COUNT: usize = 3600;
const SEED: u64 = 0x006d_6970_7761_7665;
const PANEL_SIZE: f32 = 4.0;
const NEAR_DISTANCE: f32 = 0.5;
const FAR_DISTANCE: f32 = 20.0;
const DISTANCE_PER_FRAME: f32 = 5.0 / 60.0;
/// The fields of view and the height of a 1920x1080 viewport.
const FOV_X: f32 = PI / 2.0;
const FOV_Y: f32 = 1.025;
const VIEWPORT_HEIGHT: u32 = 1080;
const MEAN_VISIBLE_PANELS: f32 = 12.0;

/// The request for one visible panel's texture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VisiblePanel {
    pub index: usize,
    pub footprint: Footprint,
    pub priority: f32,
}

pub struct Scene {
    side_length: f32,
    panel_positions: Vec<[f32; 2]>,
    grid: Grid,
    camera_position: [f32; 2],
    heading: f32,
    /// The change of `heading` per frame until the next sudden turn.
    turn_rate: f32,
    frames_until_turn: u32,
    rng: Rng,
}

impl Scene {
    /// Creates the scene, whose area is proportional to `panel_count`.
    pub fn new(panel_count: usize) -> Self {
        let mut rng = Rng::with_seed(SEED);
        let visible_area = FOV_X / 2.0 * FAR_DISTANCE * FAR_DISTANCE;
        let side_length = (panel_count as f32 * visible_area / MEAN_VISIBLE_PANELS).sqrt();
        let panel_positions: Vec<_> =
            (0..panel_count).map(|_| [rng.f32() * side_length, rng.f32() * side_length]).collect();
        Self {
            side_length,
            grid: Grid::new(&panel_positions, side_length, FAR_DISTANCE),
            panel_positions,
            camera_position: [0.0; 2],
            heading: 0.0,
            turn_rate: 0.0,
            frames_until_turn: 0,
            rng,
        }
    }

    /// Moves the camera by one frame, and returns the visible panels in index order.
    pub fn advance_frame(&mut self) -> Vec<VisiblePanel> {
        if self.frames_until_turn == 0 {
            self.heading += TAU * (0.25 + 0.5 * self.rng.f32());
            self.turn_rate = (self.rng.f32() - 0.5) * 0.01;
            self.frames_until_turn = self.rng.u32(120..360);
        }
        self.frames_until_turn -= 1;
        self.heading += self.turn_rate;
        self.camera_position[0] += DISTANCE_PER_FRAME * self.heading.cos();
        self.camera_position[1] += DISTANCE_PER_FRAME * self.heading.sin();

        let nearby_indices = self.grid.find_nearby(self.camera_position);
        nearby_indices.into_iter().filter_map(|index| self.project_panel(index)).collect()
    }

    /// The request for the panel at `index`, if it is visible.
    fn project_panel(&self, index: usize) -> Option<VisiblePanel> {
        let half_side = self.side_length / 2.0;
        let [x, y] = [0, 1].map(|axis| {
            let offset = self.panel_positions[index][axis] - self.camera_position[axis];
            (offset + half_side).rem_euclid(self.side_length) - half_side
        });
        let distance = x.hypot(y).max(NEAR_DISTANCE);
        let depth = x * self.heading.cos() + y * self.heading.sin();
        let is_visible = distance < FAR_DISTANCE && depth > distance * (FOV_X / 2.0).cos();
        is_visible.then(|| VisiblePanel {
            index,
            footprint: View::perspective(FOV_Y, VIEWPORT_HEIGHT)
                .footprint(distance, 1.0 / PANEL_SIZE),
            priority: distance.powi(-2),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grid_finds_the_same_panels_as_a_linear_search() {
        for panel_count in [1, 20, 70, 200, 1000] {
            let mut scene = Scene::new(panel_count);
            for _ in 0..FRAME_COUNT {
                let visible = scene.advance_frame();
                let expected = (0..panel_count).filter_map(|index| scene.project_panel(index));
                assert_eq!(visible, expected.collect::<Vec<_>>());
            }
        }
    }

    #[test]
    fn panels_tested_per_frame_do_not_depend_on_the_panel_count() {
        let mut scene = Scene::new(100_000);
        for _ in 0..FRAME_COUNT {
            scene.advance_frame();
            assert!(scene.grid.find_nearby(scene.camera_position).len() < 200);
        }
    }
}
