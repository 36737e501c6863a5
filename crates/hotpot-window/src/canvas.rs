//! A framebuffer that is read back instead of shown.

use glow::{FRAMEBUFFER, HasContext, RENDERBUFFER};

use crate::{Gl, Result};

/// Eight-bit colour and depth, off screen.
pub struct Canvas {
    gl: Gl,
    size: [u32; 2],
    framebuffer: glow::Framebuffer,
    storage: Vec<glow::Renderbuffer>,
}

impl Canvas {
    /// Makes one with up to this many samples a pixel, or none for 0, and binds it.
    pub fn new(gl: &Gl, size: [u32; 2], samples: u8) -> Result<Self> {
        let [width, height] = size.map(|side| side as i32);
        // SAFETY: the context is current.
        unsafe {
            let samples = gl.get_parameter_i32(glow::MAX_SAMPLES).min(samples.into());
            let mut canvas =
                Self { gl: gl.clone(), size, framebuffer: gl.create_framebuffer()?, storage: vec![] };
            canvas.bind();
            for (format, attachment) in
                [(glow::RGBA8, glow::COLOR_ATTACHMENT0), (glow::DEPTH_COMPONENT24, glow::DEPTH_ATTACHMENT)]
            {
                let buffer = gl.create_renderbuffer()?;
                canvas.storage.push(buffer);
                gl.bind_renderbuffer(RENDERBUFFER, Some(buffer));
                gl.renderbuffer_storage_multisample(RENDERBUFFER, samples, format, width, height);
                gl.framebuffer_renderbuffer(FRAMEBUFFER, attachment, RENDERBUFFER, Some(buffer));
            }
            match gl.check_framebuffer_status(FRAMEBUFFER) {
                glow::FRAMEBUFFER_COMPLETE => Ok(canvas),
                _ => Err(format!("the driver cannot draw a picture of {width}×{height}").into()),
            }
        }
    }

    /// Directs drawing to all of it.
    pub fn bind(&self) {
        // SAFETY: the context is current.
        unsafe {
            self.gl.bind_framebuffer(FRAMEBUFFER, Some(self.framebuffer));
            self.gl.viewport(0, 0, self.size[0] as i32, self.size[1] as i32);
            self.gl.disable(glow::SCISSOR_TEST);
        }
    }

    /// Its pixels as RGBA, top row first.
    pub fn read(&self) -> Result<Vec<u8>> {
        let (gl, resolved) = (&self.gl, Self::new(&self.gl, self.size, 0)?);
        let [width, height] = self.size.map(|side| side as i32);
        let row = 4 * width as usize;
        let mut pixels = vec![0; row * height as usize];
        // SAFETY: the context is current, and `pixels` holds the whole rectangle.
        unsafe {
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(self.framebuffer));
            gl.blit_framebuffer(
                0,
                0,
                width,
                height,
                0,
                0,
                width,
                height,
                glow::COLOR_BUFFER_BIT,
                glow::NEAREST,
            );
            resolved.bind();
            let out = glow::PixelPackData::Slice(Some(&mut pixels));
            gl.read_pixels(0, 0, width, height, glow::RGBA, glow::UNSIGNED_BYTE, out);
        }
        self.bind();
        Ok(pixels.rchunks(row).flatten().copied().collect())
    }
}

impl Drop for Canvas {
    fn drop(&mut self) {
        // SAFETY: the context is current.
        unsafe {
            self.gl.delete_framebuffer(self.framebuffer);
            self.storage.iter().for_each(|&buffer| self.gl.delete_renderbuffer(buffer));
        }
    }
}
