//! Textures on the GPU, decoded on the CPU first where the driver lacks their format.

use std::ops::Range;

use hotpot_cook::texture::decode::Level;
use hotpot_cook::texture::{self as cook, Container, Format, Recipe, Target, TextureSettings, Usage};
use hotpot_runtime::texture::{Desc, Shape, Swizzle, Texture};
use hotpot_runtime::upload::gl::GlTexture;
use hotpot_runtime::upload::{Images, UploadError, Visit, images_of_level};
use hotpot_runtime::{ColorSpace, Family, PixelFormat};
use hotpot_window::glow::{self, HasContext};
use hotpot_window::{Gl, Result};

/// One 2D image of a texture, with some of its levels. A shader reads the values as they are stored.
pub struct Picture {
    gl: Gl,
    texture: glow::Texture,
    /// The whole texture's description.
    pub desc: Desc,
    /// Whether the driver lacked the format.
    pub was_decoded: bool,
}

struct Levels {
    desc: Desc,
    bytes: Vec<Vec<u8>>,
}

impl Images for Levels {
    fn desc(&self) -> Desc {
        self.desc
    }

    fn visit(&self, visit: Visit<'_>) -> std::result::Result<(), UploadError> {
        (0..)
            .zip(&self.bytes)
            .flat_map(|(level, bytes)| images_of_level(&self.desc, level, bytes))
            .try_for_each(visit)
    }
}

impl Picture {
    /// `index` counts faces, then layers or slices.
    pub fn upload(gl: &Gl, texture: &Texture<'_>, index: u32, levels: Range<u32>) -> Result<Self> {
        let whole = *texture.desc();
        let [width, height, _] = whole.level_size(levels.start);
        let levels: Vec<Level<'_>> =
            levels.map(|level| Level::new(texture, level)).collect::<std::result::Result<_, _>>()?;
        let send = |format, bytes: Vec<Vec<u8>>| {
            let desc =
                Desc { levels: bytes.len() as u32, ..Desc::new(format, ColorSpace::Linear, width, height) };
            // SAFETY: the context is current, and nothing here changes how pixels are unpacked.
            unsafe { GlTexture::upload(&**gl, &Levels { desc, bytes }) }
        };
        let keep = |sent: GlTexture, was_decoded| Self {
            gl: gl.clone(),
            texture: sent.texture,
            desc: whole,
            was_decoded,
        };
        if !whole.format.is_basis() && whole.format != PixelFormat::R8Uint && whole.swizzle == Swizzle::NONE {
            let blocks =
                levels.iter().map(|level| Ok(level.blocks(index)?.into_owned())).collect::<Result<_>>()?;
            match send(whole.format, blocks) {
                Err(UploadError::PixelFormat { .. }) => {}
                sent => return Ok(keep(sent?, false)),
            }
        }
        let is_float = whole.format.info().family == Family::Float;
        let decode = |level: &Level<'_>| {
            let image = level.decode(index)?;
            Ok(if is_float {
                bytemuck::cast_slice(&image.into_rgba32f()).to_vec()
            } else {
                image.into_rgba8().into_raw()
            })
        };
        let format = if is_float { PixelFormat::Rgba32f } else { PixelFormat::Rgba8 };
        Ok(keep(send(format, levels.iter().map(decode).collect::<Result<_>>()?)?, true))
    }

    /// Whether a shader reads values from -1, not 0.
    pub fn is_signed(&self) -> bool {
        !self.was_decoded && self.desc.format.info().family == Family::Snorm
    }

    /// Binds it to a unit, with a wrap mode for each axis.
    pub fn bind(&self, unit: u32, wrap: [u32; 2], is_smooth: bool) {
        let filter = if is_smooth { glow::LINEAR } else { glow::NEAREST };
        // SAFETY: the context is current.
        unsafe {
            self.gl.active_texture(glow::TEXTURE0 + unit);
            self.gl.bind_texture(glow::TEXTURE_2D, Some(self.texture));
            for (name, value) in [
                (glow::TEXTURE_WRAP_S, wrap[0]),
                (glow::TEXTURE_WRAP_T, wrap[1]),
                (glow::TEXTURE_MAG_FILTER, filter),
            ] {
                self.gl.tex_parameter_i32(glow::TEXTURE_2D, name, value as i32);
            }
        }
    }
}

impl Drop for Picture {
    fn drop(&mut self) {
        // SAFETY: the context is current.
        unsafe { self.gl.delete_texture(self.texture) }
    }
}

/// A source image as an uncompressed texture file.
pub fn cook_plainly(bytes: &[u8], settings: TextureSettings) -> Result<Vec<u8>> {
    let format = if settings.usage == Some(Usage::Hdr) { PixelFormat::Rgba16f } else { PixelFormat::Rgba8 };
    let settings =
        TextureSettings { format: Some(Format::Fixed(format)), container: Some(Container::Ktx2), ..settings };
    Ok(cook::cook(&[cook::Input { name: "", bytes }], &Recipe::new(settings, Target::unlimited())?)?.bytes)
}

/// A texture file as it is, or one that is made from an image such as a PNG.
pub fn texture_file(bytes: &[u8], settings: TextureSettings) -> Result<Vec<u8>> {
    if Texture::recognizes(bytes) { Ok(bytes.to_vec()) } else { cook_plainly(bytes, settings) }
}

/// Layers, or the slices of a volume's level.
pub fn layer_count(desc: &Desc, level: u32) -> u32 {
    if desc.shape == Shape::D3 { desc.level_size(level)[2] } else { desc.layers }
}

/// The vertex array that a core profile wants bound even for a draw with no attributes.
pub struct Quad {
    gl: Gl,
    array: glow::VertexArray,
}

impl Quad {
    pub fn new(gl: &Gl) -> Result<Self> {
        // SAFETY: the context is current.
        Ok(Self { gl: gl.clone(), array: unsafe { gl.create_vertex_array()? } })
    }

    /// Draws four vertices, which the shader places by their numbers.
    pub fn draw(&self) {
        // SAFETY: the context is current, and no attribute is read.
        unsafe {
            self.gl.bind_vertex_array(Some(self.array));
            self.gl.draw_arrays(glow::TRIANGLE_STRIP, 0, 4);
        }
    }
}

impl Drop for Quad {
    fn drop(&mut self) {
        // SAFETY: the context is current.
        unsafe { self.gl.delete_vertex_array(self.array) }
    }
}
