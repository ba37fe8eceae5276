//! Flies in a window until it is closed.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use mipwave::stream::Budget;
use wgpu::CurrentSurfaceTexture;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use crate::Args;
use crate::gpu::{self, Gpu};
use crate::island::Island;
use crate::scene::Scene;

pub fn run(island: Island, args: Args) -> Result<()> {
    let mut app = App { island: Some(island), args, flight: None, result: Ok(()) };
    EventLoop::new().context("no display; try --headless DIR")?.run_app(&mut app)?;
    app.result
}

struct App {
    /// Until there is a window.
    island: Option<Island>,
    args: Args,
    flight: Option<Flight>,
    result: Result<()>,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some(island) = self.island.take() {
            self.result = Flight::new(events, island, &self.args).map(|it| self.flight = Some(it));
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.flight) {
            (WindowEvent::CloseRequested, _) => events.exit(),
            (WindowEvent::Resized(_), Some(flight)) => flight.configure(),
            (WindowEvent::RedrawRequested, Some(flight)) => self.result = flight.frame(),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        match (&self.result, &self.flight) {
            (Ok(()), Some(flight)) => flight.window.request_redraw(),
            (Ok(()), None) => {}
            (Err(_), _) => events.exit(),
        }
    }
}

struct Flight {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    gpu: Gpu,
    scene: Scene,
    start: Instant,
}

impl Flight {
    fn new(events: &ActiveEventLoop, island: Island, args: &Args) -> Result<Self> {
        let attributes = Window::default_attributes().with_title("mipwave fly-over");
        let (window, instance) = (Arc::new(events.create_window(attributes)?), gpu::instance());
        let surface = instance.create_surface(window.clone())?;
        let gpu = Gpu::open(&instance, Some(&surface))?;
        let mut config = surface.get_default_config(&gpu.adapter, 1, 1).context("no surface")?;
        config.format = config.format.add_srgb_suffix();
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let scene = Scene::new(&gpu, config.format, island, args)?;
        let mut flight = Self { window, surface, config, gpu, scene, start: Instant::now() };
        flight.configure();
        Ok(flight)
    }

    fn configure(&mut self) {
        let size = self.window.inner_size();
        (self.config.width, self.config.height) = (size.width.max(1), size.height.max(1));
        self.surface.configure(&self.gpu.device, &self.config);
    }

    fn frame(&mut self) -> Result<()> {
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => {
                let seconds = self.start.elapsed().as_secs_f32();
                self.scene.update(seconds, frame.texture.size(), Budget::default())?;
                self.scene.draw(&frame.texture);
                self.gpu.queue.present(frame);
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {}
            _ => self.configure(),
        }
        Ok(())
    }
}
