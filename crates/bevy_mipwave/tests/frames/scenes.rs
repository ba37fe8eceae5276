//! The examples' own scenes, and a server's use of a heightmap.

use bevy::prelude::*;
use bevy_mipwave::{HeightmapAsset, MipwavePlugin};

use crate::frame::FRAME_SIZE;
use crate::heightmap::{self, SPACING, WATER_LEVEL};
use crate::test_app::TestApp;
use crate::textures;

pub fn textures_example_loads_and_evicts_mips(app: &mut TestApp) {
    app.set_perspective_camera(textures::viewpoint(40.0));
    app.world_mut().run_system_cached(textures::scene).unwrap();
    let (wall, floor) = (app.load::<WorldAsset>("wall.gltf#Scene0"), app.load("floor.mwt"));
    app.wait_for_asset(&wall);
    let far = app.capture_settled("example_far");
    assert!((1..=32).contains(&app.get_resident_width(&floor)));

    app.set_perspective_camera(textures::viewpoint(2.0));
    app.capture_settled("example_near");
    assert_eq!(app.get_resident_width(&floor), app.residency(&floor).unwrap().base_extent.width);

    app.set_perspective_camera(textures::viewpoint(40.0));
    app.capture_settled("example_far_whole");
    app.evict_mip(&floor);
    app.capture("example_far_again").assert_near(&far, 1.0, "the example, far and far again");
}

pub fn height_shader_matches_queries(app: &mut TestApp) {
    app.world_mut().run_system_cached(heightmap::load).unwrap();
    let map = app.load::<HeightmapAsset>("terrain.mwh");
    let side = 128.0 * SPACING;
    let above =
        Transform::from_xyz(side / 2.0, 5000.0, side / 2.0).looking_to(Dir3::NEG_Y, Dir3::NEG_Z);
    app.set_orthographic_camera(above, side);
    app.run_until(|app| app.frame().count_covered() == (FRAME_SIZE * FRAME_SIZE) as usize);
    let frame = app.capture("terrain_above");

    let map = app.world().resource::<Assets<HeightmapAsset>>().get(&map).unwrap();
    let (mut water_count, mut mismatch_count) = (0, 0);
    for (n, &[_, green, blue, _]) in (0..).zip(frame.pixels()) {
        let position =
            (uvec2(n % FRAME_SIZE, n / FRAME_SIZE).as_vec2() + 0.5) * 128.0 / FRAME_SIZE as f32;
        water_count += u32::from(blue > green);
        mismatch_count +=
            u32::from((blue > green) != (map.height_at(position.x, position.y) < WATER_LEVEL));
    }
    println!("terrain: {water_count} pixels of water, and {mismatch_count} where a query differs");
    // The ball hides some, and triangles are not quite bilinear.
    assert!(water_count > 5000 && mismatch_count < 200);

    app.set_perspective_camera(heightmap::viewpoint());
    app.capture_settled("terrain");
}

pub fn heightmap_loads_without_a_renderer() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), MipwavePlugin::default()));
    app.finish();
    let server = app.world().resource::<AssetServer>().clone();
    let map = server.load::<HeightmapAsset>("terrain.mwh");
    while server.load_state(&map).is_loading() {
        app.update();
    }
    let map = app.world().resource::<Assets<HeightmapAsset>>().get(&map).unwrap();
    assert_eq!(map.extent().width, 129);
    assert!(map.height_at(64.0, 64.0).is_finite());
}
