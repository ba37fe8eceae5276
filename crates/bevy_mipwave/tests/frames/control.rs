//! Prefetching, the sharpness signal, manual requests, settings and texels on the CPU.

use bevy::camera::RenderTarget;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::image::TextureAtlasBuilder;
use bevy::picking::hover::HoverMap;
use bevy::picking::pointer::{Location, PointerId, PointerLocation};
use bevy::prelude::*;
use bevy::window::PrimaryWindow;
use bevy_mipwave::{
    ImageReplaced, MipLevel, PrefetchViewpoint, RequestMip, StreamedImages, StreamingSettings,
};

use crate::frame::FRAME_SIZE;
use crate::models::list_materials;
use crate::test_app::{TestApp, get_asset_path};

/// A loading screen hides the model, and ends in the first frame in which the view is sharp.
pub fn preload(app: &mut TestApp) {
    let viewpoint = Transform::from_xyz(0.0, 1.0, 1.0);
    let prefetch = PrefetchViewpoint { viewport_height: FRAME_SIZE, ..default() };
    let scene = app.load("wall.glb#Scene0");
    let root = app.world_mut().spawn((WorldAssetRoot(scene), Visibility::Hidden)).id();
    app.world_mut().spawn((prefetch, viewpoint));
    app.spawn_light();
    app.set_perspective_camera(Transform::from_xyz(0.0, 0.0, 900.0));
    app.run_until_first(TestApp::is_sharp);

    let [material] = list_materials(app).try_into().unwrap();
    for image in [material.base_color_texture, material.normal_map_texture] {
        assert_eq!(app.get_resident_width(&image.unwrap()), 256);
    }
    app.world_mut().entity_mut(root).insert(Visibility::Visible);
    app.set_perspective_camera(viewpoint);
    app.run_until_first(|app| app.frame().count_covered() > 0);
    let first_frame = app.capture("preload");
    first_frame.assert_near(&app.capture_settled("preload_settled"), 0.0, "first frame");
}

pub fn view_is_sharp_when_memory_allows_no_more(app: &mut TestApp) {
    app.budgets_mut().memory_bytes = 1 << 20;
    let image = app.load("checks/2048x2048.mwt");
    app.spawn_quad(&image, default());
    app.set_quad_size(2048.0);
    app.run_until_first(TestApp::is_sharp);
    let width = app.get_resident_width(&image);
    app.capture_settled("memory_limited");
    assert!((64..2048).contains(&width) && app.get_resident_width(&image) == width);
}

pub fn manual_requests_stream_and_report_replacements(app: &mut TestApp) {
    let image = app.load("checks/2048x2048.mwt");
    let entity = app.world_mut().spawn(Transform::default()).id();
    let mut cursor = app.world().resource::<Messages<ImageReplaced>>().get_cursor_current();
    for (level, expected_width) in [(200, 16), (4, 128), (1, 1024)] {
        let request = RequestMip { image: image.clone(), level: MipLevel(level) };
        app.world_mut().entity_mut(entity).insert(request);
        let mut last_message = None;
        app.run_until(|app| {
            last_message = cursor.read(app.world().resource()).last().copied().or(last_message);
            app.is_sharp()
        });
        let ImageReplaced { image: id, residency } = last_message.unwrap();
        assert_eq!((id, residency.extent().width), (image.id(), expected_width));
    }
}

pub fn settings_bias_and_limit_the_mips(app: &mut TestApp) {
    let image = app.load("checks/2048x2048.mwt");
    let quad = app.spawn_quad(&image, Transform::from_xyz(0.0, 0.0, 900.0));
    app.set_quad_size(1000.0);
    let assert_width = |app: &mut TestApp, settings: StreamingSettings, expected| {
        app.world_mut().insert_resource(settings);
        app.run_until(TestApp::is_sharp);
        assert_eq!(app.get_resident_width(&image), expected, "{settings:?}");
    };
    app.wait_for_asset(&image);
    assert_width(app, default(), 16);
    assert_width(app, StreamingSettings { min_resident_size: 128, ..default() }, 128);
    app.world_mut().entity_mut(quad).insert(Transform::default());
    assert_width(app, StreamingSettings { mip_bias: 2.0, ..default() }, 256);
    assert_width(app, default(), 1024);
    assert_width(app, StreamingSettings { max_size: 64, ..default() }, 64);
}

fn get_image<'a>(app: &'a TestApp, image: &Handle<Image>) -> Option<&'a Image> {
    app.world().resource::<Assets<Image>>().get(image)
}

pub fn requested_texels_pack_into_an_atlas(app: &mut TestApp) {
    let image = app.load("checks/64x64.mwt");
    app.world_mut().resource_mut::<StreamedImages>().request_texels(&image);
    app.run_until(|app| get_image(app, &image).is_some_and(|image| image.data.is_some()));
    assert_eq!(app.get_resident_width(&image), 64);

    let mut builder = TextureAtlasBuilder::default();
    builder.initial_size(UVec2::splat(64)).add_texture(None, get_image(app, &image).unwrap());
    let atlas = builder.build().unwrap().2.data.unwrap();
    let file = std::fs::read(get_asset_path("checks/64x64.mwt")).unwrap();
    let expected = mipwave_texture::decode(&file, MipLevel::FULL).unwrap();
    assert!(atlas.chunks(4).map(|texel| &texel[..3]).eq(expected.texels().chunks(3)));
}

pub fn sprites_are_picked_by_their_alpha(app: &mut TestApp) {
    let [image, source] =
        ["foliage_cutout.mwt", "source/foliage_cutout.png"].map(|path| app.load(path));
    let target = RenderTarget::from(app.target().clone());
    let no_effects = (Msaa::Off, Tonemapping::None, DebandDither::Disabled);
    let camera = (Camera2d, Camera { order: 1, ..default() }, target.clone(), no_effects);
    let camera = app.world_mut().spawn(camera).id();
    let sprite = app.world_mut().spawn((Sprite::from(image.clone()), Pickable::default())).id();
    // Bevy casts no pointer rays unless an entity is the primary window.
    app.world_mut().spawn((PrimaryWindow, Transform::default()));
    let pointer = app.world_mut().spawn((PointerId::Touch(0), Transform::default())).id();
    app.wait_for_asset(&source);
    app.run_until(|app| get_image(app, &image).is_some_and(|image| image.data.is_some()));
    app.capture_settled("sprite");

    let source = get_image(app, &source).unwrap().clone();
    let texels =
        || (0..source.height()).flat_map(|y| (0..source.width()).map(move |x| uvec2(x, y)));
    for (alpha, is_hit_expected) in [(1.0, true), (0.0, false)] {
        let has_alpha =
            |texel: &UVec2| source.get_color_at(texel.x, texel.y).unwrap().alpha() == alpha;
        let texel = texels().find(has_alpha).unwrap();
        let position = (texel + (FRAME_SIZE - source.size()) / 2).as_vec2() + 0.5;
        let location = Location { target: target.normalize(None).unwrap(), position };
        app.world_mut().entity_mut(pointer).insert(PointerLocation::new(location));
        app.run_until(|_| true);
        let hits = app.world().resource::<HoverMap>().get(&PointerId::Touch(0));
        assert_eq!(hits.is_some_and(|hits| hits.contains_key(&sprite)), is_hit_expected);
    }
    app.world_mut().despawn(camera);
}
