//! The window and its event loop.

use std::num::NonZeroU32;
use std::time::Instant;

use glutin::config::{Config, ConfigTemplateBuilder};
use glutin::context::{ContextApi, ContextAttributesBuilder, PossiblyCurrentContext, Version};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use glutin::surface::{Surface, SwapInterval, WindowSurface};
use glutin_winit::{DisplayBuilder, GlWindow};
use winit::application::ApplicationHandler;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::raw_window_handle::HasWindowHandle;
use winit::window::{Window, WindowId};

use super::{App, Output, SAMPLES, Screen};
use crate::{Gl, Result};

pub(super) fn run<A: App>(title: &str, output: &Output, create: impl FnOnce(&Gl) -> Result<A>) -> Result<()> {
    let events = EventLoop::new().map_err(|_| match output.screenshot {
        Some(_) => {
            "there is neither a display nor an EGL driver to draw with; Mesa has one that needs no GPU"
        }
        None => "there is no display to open a window on; --screenshot OUT.png needs none",
    })?;
    let mut runner = Runner { title, output, create: Some(create), open: None, outcome: Ok(()) };
    events.run_app(&mut runner)?;
    runner.outcome
}

struct Runner<'a, A, F> {
    title: &'a str,
    output: &'a Output,
    create: Option<F>,
    open: Option<Open<A>>,
    outcome: Result<()>,
}

/// Fields drop in order, and the screen needs the context for that.
struct Open<A> {
    screen: Screen<A>,
    input: egui_winit::State,
    surface: Surface<WindowSurface>,
    context: PossiblyCurrentContext,
    window: Window,
}

impl<A: App, F: FnOnce(&Gl) -> Result<A>> Runner<'_, A, F> {
    /// Returns nothing if a screenshot was all that was wanted.
    fn start(&self, events: &ActiveEventLoop, create: F) -> Result<Option<Open<A>>> {
        let [width, height] = self.output.size;
        let attributes = Window::default_attributes()
            .with_title(self.title)
            .with_inner_size(winit::dpi::LogicalSize::new(width, height))
            .with_visible(false);
        let best = |configs: Box<dyn Iterator<Item = Config> + '_>| {
            let rank =
                |config: &Config| (config.num_samples().abs_diff(SAMPLES), config.supports_transparency());
            configs.min_by_key(rank).expect("glutin fails before it offers none")
        };
        let template = ConfigTemplateBuilder::new().with_depth_size(24);
        let (window, config) =
            DisplayBuilder::new().with_window_attributes(Some(attributes)).build(events, template, best)?;
        let (window, display) = (window.ok_or("no window was made")?, config.display());
        let attributes = ContextAttributesBuilder::new()
            .with_context_api(ContextApi::OpenGl(Some(Version::new(3, 3))))
            .build(Some(window.window_handle()?.as_raw()));
        // SAFETY: the window outlives the context and the surface.
        let (context, surface) = unsafe {
            let context = display.create_context(&config, &attributes);
            let surface =
                display.create_window_surface(&config, &window.build_surface_attributes(Default::default())?);
            (context.map_err(|error| format!("OpenGL 3.3 is not available: {error}"))?, surface?)
        };
        let context = context.make_current(&surface)?;
        let gl = crate::load(&display);
        if let Some(path) = &self.output.screenshot {
            return super::screenshot(&gl, self.output.size, path, create).map(|()| None);
        }
        // Without this the window works, only faster than it can be seen.
        let _ = surface.set_swap_interval(&context, SwapInterval::Wait(NonZeroU32::MIN));
        let screen = Screen::new(&gl, create)?;
        let (scale, side) = (Some(window.scale_factor() as f32), Some(screen.painter.max_texture_side()));
        let input =
            egui_winit::State::new(screen.egui.clone(), egui::ViewportId::ROOT, events, scale, None, side);
        window.set_visible(true);
        Ok(Some(Open { screen, input, surface, context, window }))
    }
}

impl<A: App> Open<A> {
    fn redraw(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let size = self.window.inner_size();
        if size.width == 0 || size.height == 0 {
            events.set_control_flow(ControlFlow::Wait);
            return Ok(());
        }
        let was_typing = self.screen.egui.text_edit_focused();
        let output = self.screen.frame(self.input.take_egui_input(&self.window), size.into());
        self.surface.swap_buffers(&self.context)?;
        self.input.handle_platform_output(&self.window, output.platform_output);
        if !was_typing && self.screen.egui.input(|input| input.key_pressed(egui::Key::Escape)) {
            events.exit();
        }
        let delay = output.viewport_output.values().map(|viewport| viewport.repaint_delay).min();
        let next = delay.and_then(|delay| Instant::now().checked_add(delay));
        events.set_control_flow(next.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
        Ok(())
    }
}

impl<A: App, F: FnOnce(&Gl) -> Result<A>> ApplicationHandler for Runner<'_, A, F> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let Some(create) = self.create.take() else { return };
        self.outcome = self.start(events, create).map(|open| self.open = open);
        if self.open.is_none() {
            events.exit();
        }
    }

    fn new_events(&mut self, events: &ActiveEventLoop, cause: StartCause) {
        if let (StartCause::ResumeTimeReached { .. }, Some(open)) = (cause, &self.open) {
            // A hidden window may not be redrawn, and must not spin meanwhile.
            events.set_control_flow(ControlFlow::Wait);
            open.window.request_redraw();
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::RedrawRequested => {
                if let Err(error) = open.redraw(events) {
                    self.outcome = Err(error);
                    events.exit();
                }
            }
            event => {
                if matches!(event, WindowEvent::Resized(_)) {
                    open.window.resize_surface(&open.surface, &open.context);
                }
                if open.input.on_window_event(&open.window, &event).repaint {
                    open.window.request_redraw();
                }
            }
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.open = None;
    }
}
