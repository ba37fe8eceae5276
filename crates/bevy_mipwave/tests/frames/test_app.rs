//! A windowless app whose camera draws into memory, one frame at a time.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use bevy::asset::UntypedAssetId;
use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::VisibilityClass;
use bevy::camera::{RenderTarget, ScalingMode};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::diagnostic::{DiagnosticPath, DiagnosticsStore};
use bevy::gltf::{GltfMaterialName, GltfMeshName, GltfSceneName};
use bevy::light::cluster::ClusterConfig;
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::gpu_readback::{Readback, ReadbackComplete};
use bevy::render::render_resource::{PollType, TextureUsages};
use bevy::render::renderer::RenderDevice;
use bevy::render::settings::{WgpuFeatures, WgpuSettings};
use bevy::window::ExitCondition;
use bevy_mipwave::{
    MipwavePlugin, MipwaveProcessorPlugin, Residency, StreamedImages, StreamingBudgets,
    StreamingSettings, diagnostics,
};

use crate::frame::{FORMAT, FRAME_SIZE, Frame};

/// Frames for a change to cross to the render world, and its pixels to come back.
const LATENCY_FRAMES: u32 = 8;
const TIMEOUT: Duration = Duration::from_secs(600);

pub struct TestApp {
    inner: App,
    camera: Entity,
    target: Handle<Image>,
}

impl TestApp {
    pub fn new(asset_plugin: AssetPlugin, disabled_features: WgpuFeatures) -> Self {
        let exit_condition = ExitCondition::DontExit;
        let settings = WgpuSettings { disabled_features: Some(disabled_features), ..default() };
        let plugins = DefaultPlugins
            .set(asset_plugin)
            .set(WindowPlugin { primary_window: None, exit_condition, ..default() })
            .set(RenderPlugin {
                render_creation: settings.into(),
                synchronous_pipeline_compilation: true,
                ..default()
            })
            .disable::<LogPlugin>();
        let mut app = App::new();
        app.add_plugins((plugins, MipwavePlugin::default(), MipwaveProcessorPlugin::default()))
            .add_plugins((crate::heightmap::terrain, crate::materials::add_material_types))
            .insert_resource(ClearColor(Color::BLACK))
            .init_resource::<Frame>();
        register_model_types(&mut app);
        app.finish();
        app.cleanup();

        let world = app.world_mut();
        let mut target = Image::new_target_texture(FRAME_SIZE, FRAME_SIZE, FORMAT, None);
        target.texture_descriptor.usage |= TextureUsages::COPY_SRC;
        let target = world.add_asset(target);
        let store_frame =
            |read: On<ReadbackComplete>, mut frame: ResMut<Frame>| frame.0.clone_from(&read.data);
        world.spawn(Readback::texture(target.clone())).observe(store_frame);
        let no_effects =
            (Msaa::Off, Tonemapping::None, DebandDither::Disabled, ClusterConfig::Single);
        let camera =
            world.spawn((Camera3d::default(), RenderTarget::from(target.clone()), no_effects)).id();
        Self { inner: app, camera, target }
    }

    pub fn target(&self) -> &Handle<Image> {
        &self.target
    }

    pub fn world(&self) -> &World {
        self.inner.world()
    }

    pub fn world_mut(&mut self) -> &mut World {
        self.inner.world_mut()
    }

    pub fn load<A: Asset>(&self, path: &str) -> Handle<A> {
        self.inner.world().load_asset(path.to_owned())
    }

    /// Spawns an unlit quad of side 1 that faces +Z.
    pub fn spawn_quad(&mut self, image: &Handle<Image>, transform: Transform) -> Entity {
        let material = StandardMaterial { unlit: true, ..image.clone().into() };
        let world = self.world_mut();
        let (mesh, material) =
            (world.add_asset(Rectangle::default()), world.add_asset::<StandardMaterial>(material));
        world.spawn((Mesh3d(mesh), MeshMaterial3d(material), transform)).id()
    }

    /// Spawns a light whose specular highlight is in view from +Z.
    pub fn spawn_light(&mut self) {
        let transform = Transform::from_xyz(0.3, 0.5, 1.0).looking_at(Vec3::ZERO, Vec3::Y);
        self.world_mut().spawn((DirectionalLight { illuminance: 3000.0, ..default() }, transform));
    }

    pub fn set_camera(&mut self, transform: Transform, projection: impl Into<Projection>) {
        self.inner.world_mut().entity_mut(self.camera).insert((transform, projection.into()));
    }

    pub fn set_perspective_camera(&mut self, transform: Transform) {
        self.set_camera(transform, PerspectiveProjection::default());
    }

    /// Looks at the origin from where a quad of side 1 is this many pixels wide.
    pub fn set_quad_size(&mut self, pixels: f32) {
        let half_height = (PerspectiveProjection::default().fov / 2.0).tan();
        self.set_perspective_camera(Transform::from_xyz(
            0.0,
            0.0,
            FRAME_SIZE as f32 / pixels / (2.0 * half_height),
        ));
    }

    /// Looks without perspective at an area of this side.
    pub fn set_orthographic_camera(&mut self, transform: Transform, side: f32) {
        let scaling_mode = ScalingMode::Fixed { width: side, height: side };
        let projection = OrthographicProjection {
            scaling_mode,
            far: 1e4,
            ..OrthographicProjection::default_3d()
        };
        self.set_camera(transform, projection);
    }

    pub fn budgets_mut(&mut self) -> Mut<'_, StreamingBudgets> {
        self.world_mut().resource_mut()
    }

    /// Lowers the memory budget, step by step, until an image is narrower.
    pub fn evict_mip(&mut self, image: &Handle<Image>) {
        let width = self.get_resident_width(image);
        while self.get_resident_width(image) == width {
            let budget = self.get_diagnostic(diagnostics::MEMORY_BYTES)
                - self.get_diagnostic(diagnostics::MIP_BYTES) / 2.0;
            self.budgets_mut().memory_bytes = budget as usize;
            self.run_until(|app| app.get_diagnostic(diagnostics::MEMORY_BYTES) <= budget);
        }
    }

    pub fn residency(&self, image: &Handle<Image>) -> Option<Residency> {
        self.inner.world().resource::<StreamedImages>().residency(image)
    }

    /// The width of the finest mip that is drawn, or 0.
    pub fn get_resident_width(&self, image: &Handle<Image>) -> u32 {
        self.residency(image).map_or(0, |residency| residency.extent().width)
    }

    pub fn get_diagnostic(&self, path: DiagnosticPath) -> f64 {
        let store = self.inner.world().resource::<DiagnosticsStore>();
        store.get_measurement(&path).map_or(0.0, |measurement| measurement.value)
    }

    pub fn frame(&self) -> &Frame {
        self.inner.world().resource()
    }

    pub fn server(&self) -> &AssetServer {
        self.inner.world().resource()
    }

    pub fn is_sharp(&self) -> bool {
        self.world().resource::<StreamedImages>().is_sharp()
    }

    /// Draws frames until `is_done` first holds.
    pub fn run_until_first(&mut self, mut is_done: impl FnMut(&Self) -> bool) {
        let start = Instant::now();
        loop {
            self.inner.update();
            // Otherwise a slow device queues more frames than `LATENCY_FRAMES`.
            self.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely()).unwrap();
            assert_eq!(self.inner.should_exit(), None, "the GPU reported an error");
            if is_done(self) {
                return;
            }
            assert!(start.elapsed() < TIMEOUT, "the condition did not hold within {TIMEOUT:?}");
        }
    }

    /// Draws until `is_done` has held for long enough to show.
    pub fn run_until(&mut self, mut is_done: impl FnMut(&Self) -> bool) {
        let mut consecutive_frames = 0;
        self.run_until_first(|app| {
            consecutive_frames = if is_done(app) { consecutive_frames + 1 } else { 0 };
            consecutive_frames == LATENCY_FRAMES
        });
    }

    pub fn wait_for_asset(&mut self, asset: impl Into<UntypedAssetId> + Copy) {
        self.run_until(|app| app.server().is_loaded_with_dependencies(asset));
    }

    /// Draws until streaming is done, and saves the frame.
    pub fn capture_settled(&mut self, name: &str) -> Frame {
        self.run_until(|app| app.is_sharp() && app.frame().count_covered() > 0);
        self.capture(name)
    }

    pub fn capture(&self, name: &str) -> Frame {
        let directory = std::env::var_os("MIPWAVE_FRAMES").expect("MIPWAVE_FRAMES is not set");
        self.frame().save(&Path::new(&directory).join(format!("{name}.png")));
        self.frame().clone()
    }

    /// Despawns all but the camera, and checks that every texture is freed.
    pub fn clear(&mut self) {
        let world = self.world_mut();
        let mut roots =
            world.query_filtered::<Entity, (With<Transform>, Without<Camera>, Without<ChildOf>)>();
        for entity in roots.iter(world).collect::<Vec<_>>() {
            world.despawn(entity);
        }
        *self.budgets_mut() = default();
        self.world_mut().insert_resource(StreamingSettings::default());
        self.run_until(|app| {
            app.get_diagnostic(diagnostics::MIP_BYTES) == 0.0 && app.frame().count_covered() == 0
        });
    }
}

pub fn get_asset_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("assets").join(path)
}

/// Bevy's default features do this by themselves, at a high cost in build time.
fn register_model_types(app: &mut App) {
    app.register_type::<(Transform, GlobalTransform, TransformTreeChanged, ChildOf, Children)>()
        .register_type::<(Visibility, InheritedVisibility, ViewVisibility, VisibilityClass)>()
        .register_type::<(Mesh3d, Aabb, Name, GltfMaterialName, GltfMeshName, GltfSceneName)>();
}
