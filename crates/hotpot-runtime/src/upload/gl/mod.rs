//! Upload to OpenGL, OpenGL ES and WebGL, through `glow`.
//!
//! ```no_run
//! use hotpot_runtime::upload::{UploadError, gl::{GlModel, GlTexture}};
//! use hotpot_runtime::{mesh::Model, texture::Texture};
//!
//! unsafe fn load(gl: &glow::Context, dds: &[u8], hmesh: &[u8]) -> Result<(), UploadError> {
//!     unsafe {
//!         let _half_size = GlTexture::upload(gl, &Texture::open(dds)?.skip_levels(1))?;
//!         let model = GlModel::upload(gl, &Model::open(hmesh)?)?;
//!         model.draw(gl, 0, 0);
//!     }
//!     Ok(())
//! }
//! ```

#![allow(unsafe_code, reason = "every call into OpenGL is unsafe")]

mod model;
mod texture;

use std::format;

use glow::HasContext;
pub use model::GlModel;
pub use texture::GlTexture;

use super::UploadError;

/// Forgets the errors of earlier calls.
unsafe fn clear_errors(gl: &impl HasContext) {
    // A lost context reports an error for ever, so there is a bound.
    // SAFETY: the caller has the context current.
    let _ = (0..16).find(|_| unsafe { gl.get_error() } == glow::NO_ERROR);
}

/// Fails with `refusal` if the driver refused the arguments of a call since the last look.
unsafe fn accepted(gl: &impl HasContext, refusal: impl FnOnce() -> UploadError) -> Result<(), UploadError> {
    // SAFETY: the caller has the context current.
    match unsafe { gl.get_error() } {
        glow::NO_ERROR => Ok(()),
        glow::INVALID_ENUM | glow::INVALID_VALUE | glow::INVALID_OPERATION => Err(refusal()),
        glow::OUT_OF_MEMORY => Err(UploadError::Driver("it is out of memory".into())),
        code => Err(UploadError::Driver(format!("OpenGL error {code:#x}"))),
    }
}
