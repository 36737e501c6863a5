//! Widgets over an OpenGL scene, in a window or in a picture.

mod camera;
mod rate;
mod theme;
mod window;

use std::path::PathBuf;
use std::process::ExitCode;

pub use camera::{Camera, Gesture};
pub use egui;
use glow::HasContext;
pub use rate::{Rate, grouped};
pub use theme::{ACCENT, BACKDROP};

use crate::{Canvas, Gl, Result};

const SAMPLES: u8 = 4;

/// A program's screen.
pub trait App {
    /// Lays out a frame. What it draws with OpenGL meanwhile lies under the widgets.
    fn frame(&mut self, ui: &mut egui::Ui);
}

/// Where frames go.
#[derive(clap::Args)]
pub struct Output {
    /// Draw one frame to this PNG file instead of opening a window
    #[arg(long, value_name = "OUT.png", value_parser = png_path)]
    pub screenshot: Option<PathBuf>,
    /// The size of the window or screenshot
    #[arg(long, value_name = "WxH", default_value = "1280x800", value_parser = size)]
    pub size: [u32; 2],
}

fn png_path(text: &str) -> std::result::Result<PathBuf, &'static str> {
    text.to_ascii_lowercase().ends_with(".png").then(|| text.into()).ok_or("the name must end in .png")
}

fn size(text: &str) -> std::result::Result<[u32; 2], &'static str> {
    let side = |text: &str| text.parse().ok().filter(|side| (64..=8192).contains(side));
    let sides = text.split_once('x').and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("give two sides from 64 to 8192, such as 1280x800")
}

/// Runs an app on OpenGL 3.3 until its window closes or Esc is pressed, or takes its screenshot.
pub fn run<A: App>(title: &str, output: &Output, create: impl FnOnce(&Gl) -> Result<A>) -> ExitCode {
    #[cfg(target_os = "linux")]
    if let Some(path) = &output.screenshot
        && let Ok(headless) = crate::Headless::new(crate::Api::Core)
    {
        return exit_code(screenshot(&headless.gl, output.size, path, create));
    }
    exit_code(window::run(title, output, create))
}

fn exit_code(outcome: Result<()>) -> ExitCode {
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn screenshot<A: App>(
    gl: &Gl,
    size: [u32; 2],
    path: &std::path::Path,
    create: impl FnOnce(&Gl) -> Result<A>,
) -> Result<()> {
    let canvas = Canvas::new(gl, size, SAMPLES)?;
    let mut screen = Screen::new(gl, create)?;
    screen.egui.all_styles_mut(|style| style.animation_time = 0.0);
    let area = egui::Rect::from_min_size(egui::Pos2::ZERO, size.map(|side| side as f32).into());
    // Widgets take their sizes from the frame before. The clock stands still, so nothing moves.
    for _ in 0..3 {
        let input = egui::RawInput { screen_rect: Some(area), time: Some(0.0), ..Default::default() };
        screen.frame(egui::RawInput { predicted_dt: 0.0, ..input }, size);
    }
    let rgb: Vec<u8> = canvas.read()?.chunks(4).flat_map(|pixel| &pixel[..3]).copied().collect();
    let write = || -> Result<()> {
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        Ok(image::save_buffer(path, &rgb, size[0], size[1], image::ColorType::Rgb8)?)
    };
    write().map_err(|error| format!("cannot write {}: {error}", path.display()).into())
}

struct Screen<A> {
    app: A,
    egui: egui::Context,
    painter: egui_glow::Painter,
}

impl<A: App> Screen<A> {
    fn new(gl: &Gl, create: impl FnOnce(&Gl) -> Result<A>) -> Result<Self> {
        let (app, egui) = (create(gl)?, egui::Context::default());
        theme::apply(&egui);
        Ok(Self { app, egui, painter: egui_glow::Painter::new(gl.clone(), "", None, false)? })
    }

    /// Draws a frame, and returns what is asked of the window.
    fn frame(&mut self, input: egui::RawInput, size: [u32; 2]) -> egui::FullOutput {
        let mut output = self.egui.run_ui(input, |ui| {
            let gl = self.painter.gl();
            egui_glow::painter::clear(gl, size, BACKDROP.to_normalized_gamma_f32());
            // SAFETY: the context is current.
            unsafe { gl.clear(glow::DEPTH_BUFFER_BIT) };
            self.app.frame(ui);
        });
        let shapes = self.egui.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point);
        self.painter.paint_and_update_textures(
            size,
            output.pixels_per_point,
            &shapes,
            &output.textures_delta,
        );
        output
    }
}

impl<A> Drop for Screen<A> {
    fn drop(&mut self) {
        self.painter.destroy();
    }
}

/// Takes all that is left of `ui` for OpenGL to draw in, with blending and depth testing off.
pub fn stage(gl: &Gl, ui: &mut egui::Ui) -> egui::Response {
    let sense = egui::Sense::CLICK | egui::Sense::DRAG;
    let response = ui.allocate_rect(ui.available_rect_before_wrap(), sense);
    let (area, scale) = (response.rect, ui.pixels_per_point());
    let below = ui.input(|input| input.viewport_rect().bottom()) - area.bottom();
    let [x, y, width, height] = [area.left(), below, area.width(), area.height()]
        .map(|points| (points * scale).round().max(0.0) as i32);
    // SAFETY: the context is current.
    unsafe {
        gl.viewport(x, y, width, height);
        [glow::BLEND, glow::DEPTH_TEST, glow::CULL_FACE].into_iter().for_each(|state| gl.disable(state));
    }
    response
}

/// A row of widgets over the top left corner.
pub fn overlay<R>(ui: &egui::Ui, contents: impl FnOnce(&mut egui::Ui) -> R) {
    egui::Area::new("overlay".into()).fixed_pos([14.0, 12.0]).fade_in(false).show(ui.ctx(), |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        ui.horizontal(contents)
    });
}
