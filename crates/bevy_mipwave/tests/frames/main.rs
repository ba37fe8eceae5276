//! Renders the examples and edge cases without a window, and checks the pixels.
//!
//! `cargo xtask engines bevy` generates its assets, and sets `MIPWAVE_FRAMES` to the directory for the
//! frames.

mod control;
mod frame;
mod materials;
mod models;
mod scenes;
mod streaming;
mod test_app;

#[allow(dead_code, reason = "the tests have their own app and camera")]
#[path = "../../examples/heightmap.rs"]
mod heightmap;
#[allow(dead_code, reason = "the tests have their own app and camera")]
#[path = "../../examples/textures.rs"]
mod textures;

use std::cell::Cell;

use bevy::log::LogPlugin;
use bevy::prelude::*;
use libtest_mimic::{Arguments, Trial};
use test_app::TestApp;

thread_local! {
    /// One app serves most tests, as its pipelines are slow to compile on a software device. A test
    /// that fails does not put it back.
    static SHARED_APP: Cell<Option<TestApp>> = const { Cell::new(None) };
}

/// A test that runs `$function` on the shared app, or one that creates its own.
macro_rules! trial {
    ($function:path) => {
        Trial::test(stringify!($function), || {
            let mut app = SHARED_APP.take().unwrap_or_else(|| TestApp::new(default(), default()));
            $function(&mut app);
            app.clear();
            SHARED_APP.set(Some(app));
            Ok(())
        })
    };
    ($function:path, own_app) => {
        Trial::test(stringify!($function), || {
            $function();
            Ok(())
        })
    };
}

fn main() {
    // The logger is global, so it is installed once for all apps.
    App::new().add_plugins(LogPlugin::default());
    let trials = vec![
        trial!(streaming::each_resident_level_is_drawn),
        trial!(streaming::odd_sizes_cover_their_uvs),
        trial!(streaming::tiles_and_atlases_are_sharp),
        trial!(streaming::compressed_vertices_keep_their_uv_density),
        trial!(streaming::unmeasured_images_load_whole),
        trial!(streaming::many_textures_respect_the_frame_budget),
        trial!(streaming::reloads_are_drawn_and_corrupt_files_are_reported),
        trial!(streaming::other_images_still_load),
        trial!(models::converted_models_match_their_source),
        trial!(models::missing_file_shows_the_fallback),
        trial!(models::asset_processor),
        trial!(models::formats_follow_the_device, own_app),
        trial!(materials::extended_material),
        trial!(materials::only_registered_materials_stream),
        trial!(materials::unregistered_material_is_sharp_under_any_budget),
        trial!(materials::clearcoat_normal_map_keeps_z),
        trial!(control::preload),
        trial!(control::view_is_sharp_when_memory_allows_no_more),
        trial!(control::manual_requests_stream_and_report_replacements),
        trial!(control::settings_bias_and_limit_the_mips),
        trial!(control::requested_texels_pack_into_an_atlas),
        trial!(control::sprites_are_picked_by_their_alpha),
        trial!(scenes::textures_example_loads_and_evicts_mips),
        trial!(scenes::height_shader_matches_queries),
        trial!(scenes::heightmap_loads_without_a_renderer, own_app),
    ];
    // With one thread, the tests run on this one, which owns the shared app.
    let arguments = Arguments { test_threads: Some(1), ..Arguments::from_args() };
    let conclusion = libtest_mimic::run(&arguments, trials);
    drop(SHARED_APP.take());
    conclusion.exit();
}
