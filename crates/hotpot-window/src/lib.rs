//! An OpenGL window, or none, for hotpot's viewer and examples.
//!
//! Whatever is handed a [`Gl`] may assume that it is current on this thread until it is dropped.

#![allow(unsafe_code, reason = "every call into OpenGL is unsafe")]

mod canvas;
#[cfg(target_os = "linux")]
mod headless;
mod program;
#[cfg(feature = "ui")]
mod ui;

pub use canvas::Canvas;
pub use glow;
#[cfg(target_os = "linux")]
pub use headless::{Api, Headless};
pub use program::{Program, Uniform};
#[cfg(feature = "ui")]
pub use ui::*;

/// The functions of a context.
pub type Gl = std::sync::Arc<glow::Context>;
/// A result whose error is only shown.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The driver's name and version.
pub fn driver(gl: &Gl) -> String {
    use glow::HasContext;
    // SAFETY: the context is current.
    let [name, version] =
        [glow::RENDERER, glow::VERSION].map(|name| unsafe { gl.get_parameter_string(name) });
    format!("{name}, {version}")
}

/// Loads the functions of the display's current context.
#[cfg(any(feature = "ui", target_os = "linux"))]
fn load(display: &impl glutin::display::GlDisplay) -> Gl {
    // SAFETY: the addresses come from the display whose context is current.
    Gl::new(unsafe { glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name)) })
}
