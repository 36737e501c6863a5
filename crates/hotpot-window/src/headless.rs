//! A context with no display, through EGL's devices.

use glutin::api::egl::context::PossiblyCurrentContext;
use glutin::api::egl::device::Device;
use glutin::api::egl::display::Display;
use glutin::config::{ConfigSurfaceTypes, ConfigTemplateBuilder};
use glutin::context::{ContextApi, ContextAttributesBuilder, GlProfile, Version};
use glutin::display::GlDisplay;

use crate::{Gl, Result};

/// A kind of context. A driver may give a later version that includes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    /// OpenGL 3.3, core profile.
    Core,
    /// OpenGL 3.3 with everything that came before.
    Compatibility,
    /// OpenGL ES 2 or 3.
    Es(u8),
}

/// A context that is current on this thread. It has no framebuffer: draw to a [`Canvas`](crate::Canvas).
pub struct Headless {
    /// Its functions.
    pub gl: Gl,
    _context: PossiblyCurrentContext,
}

impl Headless {
    /// Opens the first device that works, which may be a software one.
    pub fn new(api: Api) -> Result<Self> {
        let mut outcome = Err("EGL lists no device".into());
        for device in Device::query_devices().map_err(|error| format!("EGL is not usable: {error}"))? {
            outcome = Self::on(&device, api);
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    fn on(device: &Device, api: Api) -> Result<Self> {
        let desktop = |profile| {
            let api = ContextApi::OpenGl(Some(Version::new(3, 3)));
            ContextAttributesBuilder::new().with_profile(profile).with_context_api(api)
        };
        let attributes = match api {
            Api::Core => desktop(GlProfile::Core),
            Api::Compatibility => desktop(GlProfile::Compatibility),
            Api::Es(major) => ContextAttributesBuilder::new()
                .with_context_api(ContextApi::Gles(Some(Version::new(major, 0)))),
        };
        let template = ConfigTemplateBuilder::new().with_surface_type(ConfigSurfaceTypes::empty()).build();
        // SAFETY: no native display or window handle is passed, and those are what must be valid.
        unsafe {
            let display = Display::with_device(device, None)?;
            let config = display.find_configs(template)?.next().ok_or("the device has no configuration")?;
            let context =
                display.create_context(&config, &attributes.build(None))?.make_current_surfaceless()?;
            Ok(Self { gl: crate::load(&display), _context: context })
        }
    }
}
