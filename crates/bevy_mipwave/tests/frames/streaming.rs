//! Streaming on plain quads, compared with PNGs and against textures that are kept whole.

use std::fs;

use bevy::math::Affine2;
use bevy::mesh::{MeshCompressionArgs, VertexFormat};
use bevy::prelude::*;
use bevy_mipwave::{Budget, LoadWhole, MipLevel, diagnostics};

use crate::frame::{Frame, MAX_CODING_ERROR};
use crate::test_app::{TestApp, get_asset_path};

pub fn each_resident_level_is_drawn(app: &mut TestApp) {
    let image = app.load("checks/2048x2048.mwt");
    app.spawn_quad(&image, default());
    app.set_quad_size(50.0);
    app.wait_for_asset(&image);
    let widths = [64, 128, 256, 512, 1024, 2048];
    let view = |app: &mut TestApp, width: u32, name: &str| {
        app.set_quad_size(0.9 * width as f32);
        app.capture_settled(&format!("{name}_{width}"))
    };
    let growing = widths.map(|width| {
        let frame = view(app, width, "growing");
        assert_eq!(app.get_resident_width(&image), width);
        frame
    });
    for (width, frame) in widths.into_iter().zip(&growing).rev() {
        frame.assert_near(&view(app, width, "whole"), 0.5, &format!("{width} wide, and whole"));
    }

    app.set_quad_size(0.9 * 2048.0);
    let mut previous = app.capture_settled("whole_2048");
    while app.get_resident_width(&image) > 128 {
        app.evict_mip(&image);
        let frame = app.capture(&format!("shrunk_{}", app.get_resident_width(&image)));
        assert!(frame.measure_error(&previous) > 1.0, "a smaller texture did not show");
        previous = frame;
    }
    *app.budgets_mut() = default();
    app.capture_settled("regrown").assert_near(&growing[5], 0.5, "regrown");
}

pub fn odd_sizes_cover_their_uvs(app: &mut TestApp) {
    for size in ["1x1", "745x512", "1000x1000"] {
        let image = app.load(&format!("checks/{size}.mwt"));
        app.spawn_quad(&image, default());
        app.set_quad_size(8.0);
        app.wait_for_asset(&image);
        let views = [24.0, 100.0, 200.0, 400.0, 1000.0];
        let view = |app: &mut TestApp, pixels| {
            app.set_quad_size(pixels);
            app.capture_settled(&format!("{size}_at_{pixels}"))
        };
        let growing = views.map(|pixels| view(app, pixels));
        assert_eq!(app.residency(&image).unwrap().first_level, MipLevel::FULL);
        for (pixels, frame) in views.into_iter().zip(&growing) {
            frame.assert_near(
                &view(app, pixels),
                MAX_CODING_ERROR,
                &format!("{size} at {pixels}, and whole"),
            );
        }
        drop(image);
        app.clear();
        render_png(app, size).assert_near(
            &growing[4],
            MAX_CODING_ERROR,
            &format!("{size}, and its PNG"),
        );
        app.clear();
    }
}

/// A quad that shows an eighth of the texture each way needs 8 times the texels, and the reverse.
pub fn tiles_and_atlases_are_sharp(app: &mut TestApp) {
    for (scale, width) in [(0.125, 1024), (4.0, 32)] {
        let image = app.load("checks/2048x2048.mwt");
        let quad = app.spawn_quad(&image, Transform::from_scale(Vec3::splat(10.0)));
        let uv_transform = Affine2::from_scale(Vec2::splat(scale));
        let material = StandardMaterial { uv_transform, unlit: true, ..image.clone().into() };
        let material = app.world_mut().add_asset::<StandardMaterial>(material);
        app.world_mut().entity_mut(quad).insert(MeshMaterial3d(material));
        app.set_orthographic_camera(Transform::from_xyz(0.0, 0.0, 1.0), 25.0);
        app.wait_for_asset(&image);
        let frame = app.capture_settled(&format!("uv_scale_{scale}"));
        assert_eq!(app.get_resident_width(&image), width);

        app.world_mut().entity_mut(quad).insert(LoadWhole(image.clone()));
        let whole = app.capture_settled("uv_scale_whole");
        assert_eq!(app.get_resident_width(&image), 2048);
        frame.assert_near(&whole, 0.5, &format!("UVs scaled by {scale}, and whole"));
        drop(image);
        app.clear();
    }
}

pub fn compressed_vertices_keep_their_uv_density(app: &mut TestApp) {
    let uvs = vec![[4.0, 0.0], [0.0, 0.0], [0.0, 4.0], [4.0, 4.0_f32]];
    let mesh = Mesh::from(Rectangle::from_length(8.0))
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs)
        .compressed_mesh(&MeshCompressionArgs::regular())
        .unwrap_or_else(|(mesh, _missing_attributes)| mesh);
    let formats = [Mesh::ATTRIBUTE_POSITION, Mesh::ATTRIBUTE_UV_0]
        .map(|attribute| VertexFormat::from(mesh.attribute(attribute).unwrap()));
    assert_eq!(formats, [VertexFormat::Snorm16x4, VertexFormat::Unorm16x2]);

    let image = app.load("checks/2048x2048.mwt");
    let quad = app.spawn_quad(&image, default());
    let mesh = app.world_mut().add_asset::<Mesh>(mesh);
    app.world_mut().entity_mut(quad).insert(Mesh3d(mesh));
    // The quad is 200 pixels wide, so one repeat of the texture is 50.
    app.set_quad_size(25.0);
    app.capture_settled("compressed_vertices");
    assert_eq!(app.get_resident_width(&image), 64);
}

pub fn unmeasured_images_load_whole(app: &mut TestApp) {
    let image = app.load("checks/745x512.mwt");
    app.run_until(|app| app.get_resident_width(&image) > 0);
    assert_eq!(app.get_resident_width(&image), 745);
    assert_eq!(
        app.world().resource::<Assets<Image>>().get(&image).unwrap().size(),
        uvec2(745, 512)
    );
}

pub fn many_textures_respect_the_frame_budget(app: &mut TestApp) {
    app.budgets_mut().frame = Budget { upload_bytes: 1 << 20, ..default() };
    let budget = app.budgets_mut().frame;
    let large = app.load("checks/4096x4096.mwt");
    app.spawn_quad(&large, Transform::from_xyz(0.0, 7.5, 0.0).with_scale(Vec3::splat(15.0)));
    let small: Vec<_> = (0..200).map(|n| app.load(&format!("checks/small/{n}.mwt"))).collect();
    for (n, image) in small.iter().enumerate() {
        let position = vec3((n % 20) as f32 - 9.5, -1.0 - (n / 20) as f32, 0.0) * 0.045;
        let quad = app
            .spawn_quad(image, Transform::from_translation(position).with_scale(Vec3::splat(0.04)));
        app.world_mut().entity_mut(quad).insert(LoadWhole(image.clone()));
    }
    app.set_quad_size(256.0);

    let (mut covered, mut times) = (0, Vec::new());
    app.run_until(|app| {
        let uploaded = app.get_diagnostic(diagnostics::UPLOAD_BYTES);
        assert!(uploaded <= budget.upload_bytes as f64, "a frame uploaded {uploaded} bytes");
        times.extend((uploaded > 0.0).then(|| app.get_diagnostic(diagnostics::UPDATE_MS)));
        assert!(app.frame().count_covered() >= covered, "a texture flickered");
        covered = app.frame().count_covered();
        app.get_resident_width(&large) == 4096
            && small.iter().all(|image| app.get_resident_width(image) == 64)
    });
    app.capture("many_textures");

    times.sort_by(f64::total_cmp);
    let [median, tail] = [50, 95].map(|percent| times[times.len() * percent / 100]);
    let (frames, allowed) = (times.len(), 1e3 * budget.time.as_secs_f64());
    println!("\n| Update | Frames | Budget, ms | Median, ms | 95th percentile, ms |");
    println!("|---|--:|--:|--:|--:|");
    println!("| While uploading | {frames} | {allowed} | {median:.2} | {tail:.2} |\n");
}

pub fn reloads_are_drawn_and_corrupt_files_are_reported(app: &mut TestApp) {
    let directory = get_asset_path("checks");
    let read = |size: &str| fs::read(directory.join(format!("{size}.mwt"))).unwrap();
    let save = |file: &[u8]| fs::write(directory.join("edited.mwt"), file).unwrap();
    app.set_quad_size(1000.0);
    let expected = render_png(app, "745x512");
    app.clear();

    save(&read("1x1"));
    let image = app.load("checks/edited.mwt");
    app.spawn_quad(&image, default());
    app.run_until(|app| app.get_resident_width(&image) == 1);
    save(&read("745x512"));
    app.server().reload("checks/edited.mwt");
    app.run_until(|app| app.get_resident_width(&image) == 745);
    app.capture_settled("reloaded").assert_near(
        &expected,
        MAX_CODING_ERROR,
        "reloaded, and its PNG",
    );

    println!("Two errors are expected, for a file that is truncated and one that is no texture.");
    save(read("1000x1000").split_last().unwrap().1);
    app.server().reload("checks/edited.mwt");
    app.run_until(|app| app.get_resident_width(&image) == 500);
    assert_eq!(app.capture_settled("truncated").count_covered(), expected.count_covered());
    fs::write(directory.join("text.mwt"), "not a texture").unwrap();
    let text: Handle<Image> = app.load("checks/text.mwt");
    app.run_until(|app| app.server().load_state(&text).is_failed());
}

pub fn other_images_still_load(app: &mut TestApp) {
    fs::copy(get_asset_path("source/floor.png"), get_asset_path("checks/capitals.PNG")).unwrap();
    let image: Handle<Image> = app.load("checks/capitals.PNG");
    app.wait_for_asset(&image);
}

fn render_png(app: &mut TestApp, size: &str) -> Frame {
    let image = app.load(&format!("source/checks/{size}.png"));
    app.spawn_quad(&image, default());
    app.wait_for_asset(&image);
    app.capture_settled(&format!("{size}_png"))
}
