//! Converted models, compared with their sources.

use std::fs;

use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy::render::renderer::RenderDevice;
use bevy::render::settings::WgpuFeatures;
use bevy_mipwave::Residency;

use crate::frame::{Frame, MAX_CODING_ERROR};
use crate::test_app::{TestApp, get_asset_path};

/// A spawned model's frame, and the mips of its base color, normal and roughness maps.
struct WallResult {
    frame: Frame,
    residencies: [Option<Residency>; 3],
    /// The format of each `Image` asset.
    asset_formats: [TextureFormat; 3],
}

/// The wall has a mirrored sampler, a normal map and a gray roughness map, and faces a highlight.
fn render_wall(app: &mut TestApp, path: &str, frame_name: &str) -> WallResult {
    let scene = app.load(&format!("{path}#Scene0"));
    app.world_mut().spawn(WorldAssetRoot(scene.clone()));
    app.spawn_light();
    app.set_perspective_camera(Transform::from_xyz(0.0, 1.0, 1.0));
    app.wait_for_asset(&scene);
    let frame = app.capture_settled(frame_name);

    let [material] = list_materials(app).try_into().unwrap();
    let images = [
        material.base_color_texture.unwrap(),
        material.normal_map_texture.unwrap(),
        material.metallic_roughness_texture.unwrap(),
    ];
    let assets = app.world().resource::<Assets<Image>>();
    let asset_formats =
        images.each_ref().map(|image| assets.get(image).unwrap().texture_descriptor.format);
    let residencies = images.map(|image| app.residency(&image));
    drop(scene);
    app.clear();
    WallResult { frame, residencies, asset_formats }
}

pub fn list_materials(app: &mut TestApp) -> Vec<StandardMaterial> {
    let mut query = app.world_mut().query::<&MeshMaterial3d<StandardMaterial>>();
    let materials = app.world().resource::<Assets<StandardMaterial>>();
    query.iter(app.world()).map(|handle| materials.get(handle).unwrap().clone()).collect()
}

#[track_caller]
fn assert_matches_source(wall: &WallResult, source: &WallResult, label: &str) {
    wall.frame.assert_near(&source.frame, MAX_CODING_ERROR, label);
    assert_eq!(wall.residencies.map(|residency| residency.unwrap().extent().width), [256; 3]);
}

/// Version 0.1.0 pointed the image URIs themselves at the `.mwt` files.
pub fn converted_models_match_their_source(app: &mut TestApp) {
    let source = render_wall(app, "source/wall.gltf", "model_source");
    for path in ["wall.gltf", "wall.glb", "wall_0.1.0.gltf"] {
        assert_matches_source(&render_wall(app, path, &format!("model_{path}")), &source, path);
    }
}

pub fn missing_file_shows_the_fallback(app: &mut TestApp) {
    fs::copy(get_asset_path("wall.glb"), get_asset_path("checks/wall.glb")).unwrap();
    println!("Three errors are expected, for the missing files.");
    let fallback = render_wall(app, "checks/wall.glb", "model_fallback");
    assert_eq!(fallback.residencies, [None; 3]);
    let source = render_wall(app, "source/wall.gltf", "model_source");
    assert!((MAX_CODING_ERROR..40.0).contains(&fallback.frame.measure_error(&source.frame)));
}

/// Hides one family of formats after another from the plugin. A device without the remaining
/// families gets uncompressed textures, so the formats in use are printed.
pub fn formats_follow_the_device() {
    let mut disabled_features = WgpuFeatures::empty();
    for feature in [
        WgpuFeatures::TEXTURE_COMPRESSION_BC,
        WgpuFeatures::TEXTURE_COMPRESSION_ASTC,
        WgpuFeatures::TEXTURE_COMPRESSION_ETC2,
    ] {
        disabled_features |= feature;
        let app = &mut TestApp::new(default(), disabled_features);
        let features = app.world().resource::<RenderDevice>().features();
        let name = format!("formats_{}", disabled_features.iter().count());
        let wall = render_wall(app, "wall.glb", &name);
        let source = render_wall(app, "source/wall.gltf", "model_source");
        assert_matches_source(&wall, &source, &format!("{:?}", wall.asset_formats));

        let has_block_formats = features.contains(WgpuFeatures::TEXTURE_COMPRESSION_ETC2);
        for (residency, format) in wall.residencies.into_iter().flatten().zip(wall.asset_formats) {
            assert_eq!(TextureFormat::from(residency.format.with_srgb(residency.srgb)), format);
            assert_eq!(format.is_compressed(), has_block_formats, "{format:?}");
        }
    }
}

pub fn asset_processor(app: &mut TestApp) {
    let source = render_wall(app, "source/wall.gltf", "model_source");
    let output_directory = get_asset_path("processed");
    _ = fs::remove_dir_all(&output_directory);
    let asset_plugin = AssetPlugin {
        mode: AssetMode::Processed,
        file_path: "assets/unprocessed".into(),
        processed_file_path: "assets/processed".into(),
        use_asset_processor_override: Some(true),
        ..default()
    };
    let app = &mut TestApp::new(asset_plugin, WgpuFeatures::empty());
    let wall = render_wall(app, "wall.gltf", "asset_processor");
    assert_matches_source(&wall, &source, "processed model");

    let small = app.load("small.png");
    app.run_until(|app| app.get_resident_width(&small) > 0);
    assert_eq!(app.residency(&small).unwrap().base_extent.width, 64, "its .meta sets max-size");
}
