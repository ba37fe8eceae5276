//! Materials other than a plain `StandardMaterial`.

use bevy::camera::primitives::Aabb;
use bevy::image::ImageLoaderSettings;
use bevy::pbr::{ExtendedMaterial, MaterialExtension};
use bevy::prelude::*;
use bevy::render::render_resource::AsBindGroup;
use bevy_mipwave::{StreamMaterial, diagnostics};

use crate::frame::{Frame, MAX_CODING_ERROR};
use crate::test_app::TestApp;

/// An extension that changes nothing, so that its frames can be compared.
#[derive(Asset, AsBindGroup, Reflect, Clone, Default)]
struct Extension<const IS_REGISTERED: bool> {
    #[uniform(100)]
    unused: Vec4,
}

impl<const IS_REGISTERED: bool> MaterialExtension for Extension<IS_REGISTERED> {}

type Extended<const IS_REGISTERED: bool> =
    ExtendedMaterial<StandardMaterial, Extension<IS_REGISTERED>>;

pub fn add_material_types(app: &mut App) {
    app.add_plugins(MaterialPlugin::<Extended<true>>::default())
        .add_plugins(MaterialPlugin::<Extended<false>>::default())
        .stream_material::<Extended<true>>();
}

fn extend_materials<const IS_REGISTERED: bool>(
    mut commands: Commands,
    surfaces: Query<(Entity, &MeshMaterial3d<StandardMaterial>)>,
    materials: Res<Assets<StandardMaterial>>,
    mut extended: ResMut<Assets<Extended<IS_REGISTERED>>>,
) {
    for (entity, material) in &surfaces {
        let base = materials.get(material).unwrap().clone();
        let material = extended.add(ExtendedMaterial { base, extension: default() });
        let mut entity = commands.entity(entity);
        entity.remove::<MeshMaterial3d<StandardMaterial>>().insert(MeshMaterial3d(material));
    }
}

/// The center and radius of a sphere around all meshes.
fn measure_bounds(meshes: Query<(&Aabb, &GlobalTransform)>) -> (Vec3, f32) {
    let (mut min, mut max) = (Vec3A::MAX, Vec3A::MIN);
    for (bounds, transform) in &meshes {
        let center = transform.affine().transform_point3a(bounds.center);
        let half_extents = transform.affine().matrix3.abs() * bounds.half_extents;
        min = min.min(center - half_extents);
        max = max.max(center + half_extents);
    }
    (min.midpoint(max).into(), min.distance(max) / 2.0)
}

/// Spawns the model with the camera far away, calls `modify`, and returns a close-up. Bevy gives
/// the source's images no mips, so only a magnified view can match.
fn render_model(app: &mut TestApp, path: &str, name: &str, modify: fn(&mut World)) -> Frame {
    let scene = app.load(&format!("{path}#Scene0"));
    app.world_mut().spawn(WorldAssetRoot(scene.clone()));
    app.spawn_light();
    app.set_perspective_camera(Transform::from_xyz(0.0, 0.0, 900.0));
    app.wait_for_asset(&scene);
    app.run_until(TestApp::is_sharp);
    modify(app.world_mut());

    let budgets = *app.budgets_mut();
    let (center, radius) = app.world_mut().run_system_cached(measure_bounds).unwrap();
    let transform = Transform::from_translation(center + 2.0 * radius * Vec3::Z);
    let [_, close_up] = [(0.8, "overview"), (0.1, "close_up")].map(|(fov, view)| {
        app.set_camera(transform, PerspectiveProjection { fov, near: radius / 10.0, ..default() });
        app.run_until(|app| {
            assert!(app.get_diagnostic(diagnostics::MEMORY_BYTES) <= budgets.memory_bytes as f64);
            assert!(
                app.get_diagnostic(diagnostics::UPLOAD_BYTES) <= budgets.frame.upload_bytes as f64
            );
            app.is_sharp()
        });
        println!("{name}, {view}: {} bytes of mips", app.get_diagnostic(diagnostics::MIP_BYTES));
        app.capture_settled(&format!("{name}_{view}"))
    });
    drop(scene);
    app.clear();
    close_up
}

pub fn extended_material(app: &mut TestApp) {
    let source = render_model(app, "source/model.glb", "extended_material_source", |_| {});
    let variants: [(_, fn(&mut World)); 2] = [
        ("extended_material", |world| world.run_system_cached(extend_materials::<true>).unwrap()),
        ("unregistered", |world| world.run_system_cached(extend_materials::<false>).unwrap()),
    ];
    for (name, modify) in variants {
        app.budgets_mut().memory_bytes = 64 << 20;
        render_model(app, "model.glb", name, modify).assert_near(&source, MAX_CODING_ERROR, name);
    }
}

pub fn only_registered_materials_stream(app: &mut TestApp) {
    let [registered, unregistered] =
        ["2048x2048", "745x512"].map(|size| app.load(&format!("checks/{size}.mwt")));
    app.set_quad_size(50.0);
    app.spawn_quad(&registered, Transform::from_xyz(-1.0, 0.0, 0.0));
    app.world_mut().run_system_cached(extend_materials::<true>).unwrap();

    // The `StandardMaterial` that the unregistered one is cloned from stays loaded.
    let quad = app.spawn_quad(&unregistered, Transform::from_xyz(1.0, 0.0, 0.0));
    let material = app.world().get::<MeshMaterial3d<StandardMaterial>>(quad).unwrap().clone();
    app.run_until(|app| app.get_resident_width(&unregistered) > 0 && app.is_sharp());
    assert!(app.get_resident_width(&unregistered) < 128);
    app.world_mut().run_system_cached(extend_materials::<false>).unwrap();
    app.world_mut().spawn((material, Transform::default()));

    app.capture_settled("registered_and_unregistered");
    assert_eq!([registered, unregistered].map(|image| app.get_resident_width(&image)), [64, 745]);
}

pub fn unregistered_material_is_sharp_under_any_budget(app: &mut TestApp) {
    app.set_quad_size(2048.0);
    app.spawn_quad(&app.load("checks/2048x2048.mwt"), default());
    let expected = app.capture_settled("standard_material");
    app.clear();

    app.budgets_mut().memory_bytes = 64 << 10;
    let image = app.load("checks/2048x2048.mwt");
    app.spawn_quad(&image, default());
    app.world_mut().run_system_cached(extend_materials::<false>).unwrap();
    for name in ["short_budget", "restored_budget"] {
        app.capture_settled(name).assert_near(&expected, 0.5, name);
        assert_eq!(app.get_resident_width(&image), 2048);
        *app.budgets_mut() = default();
    }
}

pub fn clearcoat_normal_map_keeps_z(app: &mut TestApp) {
    let [converted, source] = ["bricks_normal.mwt", "source/bricks_normal.png"].map(|path| {
        let set_linear = |settings: &mut ImageLoaderSettings| settings.is_srgb = false;
        let image = app.server().load_builder().with_settings(set_linear).load(path);
        let material = StandardMaterial {
            base_color: Color::srgb(0.2, 0.0, 0.0),
            clearcoat: 1.0,
            clearcoat_perceptual_roughness: 0.4,
            clearcoat_normal_texture: Some(image.clone()),
            ..default()
        };
        let mesh = Mesh::from(Rectangle::default()).with_generated_tangents().unwrap();
        let mesh = app.world_mut().add_asset::<Mesh>(mesh);
        let material = app.world_mut().add_asset::<StandardMaterial>(material);
        app.world_mut().spawn((Mesh3d(mesh), MeshMaterial3d(material)));
        app.spawn_light();
        app.set_quad_size(300.0);
        app.wait_for_asset(&image);
        let frame = app.capture_settled(&format!("clearcoat_{}", &path[path.len() - 3..]));
        assert!(
            app.residency(&image).is_none_or(|residency| residency.format.channel_count() >= 3)
        );
        drop(image);
        app.clear();
        frame
    });
    converted.assert_near(&source, MAX_CODING_ERROR, "clearcoat");
}
