//! Textures for OpenGL.

use std::vec::Vec;

use glow::{ALPHA, BLUE, GREEN, HasContext, ONE, PixelUnpackData, RED, ZERO};

use super::{accepted, clear_errors};
use crate::texture::{Desc, Image, Shape, Swizzle};
use crate::upload::{Images, UploadError, check_image, within};
use crate::{ColorSpace, Family, Gl, PixelFormat};

/// OpenGL ES 2 has its own number for half floats.
const HALF_FLOAT_OES: u32 = 0x8D61;

/// A texture object, which is yours to delete.
pub struct GlTexture<G: HasContext = glow::Context> {
    /// Its name.
    pub texture: G::Texture,
    /// What to bind it to, such as `TEXTURE_CUBE_MAP`.
    pub target: u32,
    /// How the sampler reads it: linear where the driver has no sRGB form of the format, in which case
    /// colours reach the shader still on the sRGB curve.
    pub color_space: ColorSpace,
}

impl<G: HasContext> GlTexture<G> {
    /// Uploads every level, layer and face, and sets filters under which the texture is complete.
    /// It is left bound to the active unit. Earlier errors in `glGetError` are cleared.
    ///
    /// # Safety
    ///
    /// The context must be current, with no pixel unpack buffer bound and no unpack row length, image
    /// height or skip set.
    pub unsafe fn upload(gl: &G, images: &impl Images) -> Result<Self, UploadError> {
        use Shape::*;
        let desc = images.desc();
        let (target, side_limit) = match desc.shape {
            D2 => (glow::TEXTURE_2D, glow::MAX_TEXTURE_SIZE),
            Array => (glow::TEXTURE_2D_ARRAY, glow::MAX_TEXTURE_SIZE),
            Cube => (glow::TEXTURE_CUBE_MAP, glow::MAX_CUBE_MAP_TEXTURE_SIZE),
            CubeArray => (glow::TEXTURE_CUBE_MAP_ARRAY, glow::MAX_CUBE_MAP_TEXTURE_SIZE),
            D3 => (glow::TEXTURE_3D, glow::MAX_3D_TEXTURE_SIZE),
        };
        let mut outcome = Err(UploadError::refusing(&desc));
        if is_es2(gl) && !matches!(desc.shape, D2 | Cube) {
            return outcome;
        }
        // SAFETY: the caller has the context current, and each image's size is checked before it is sent.
        unsafe {
            let limit = |name| gl.get_parameter_i32(name) as u32;
            within("the longest side", desc.width.max(desc.height).max(desc.depth), limit(side_limit))?;
            if desc.shape.is_array() {
                within("the number of layers", desc.images(), limit(glow::MAX_ARRAY_TEXTURE_LAYERS))?;
            }
            let alignment = gl.get_parameter_i32(glow::UNPACK_ALIGNMENT);
            // Extension strings are a poor guide to what a driver takes, so it is offered each in turn.
            for offer in offers(gl, &desc) {
                outcome = offer.upload(gl, target, images);
                if !matches!(outcome, Err(UploadError::PixelFormat { .. })) {
                    break;
                }
            }
            gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, alignment);
        }
        outcome
    }
}

fn is_es2(gl: &impl HasContext) -> bool {
    gl.version().is_embedded && gl.version().major < 3
}

/// WebGL leaves the prefix off.
fn has_extension(gl: &impl HasContext, name: &str) -> bool {
    gl.supported_extensions().iter().any(|known| known.trim_start_matches("GL_") == name)
}

/// One way to describe a texture's bytes to the driver.
struct Offer {
    names: Gl,
    color_space: ColorSpace,
    swizzle: Option<[u32; 4]>,
}

/// The ways to describe a texture to this kind of context, best first.
fn offers(gl: &impl HasContext, desc: &Desc) -> Vec<Offer> {
    use PixelFormat::*;
    let (is_es, is_es2) = (gl.version().is_embedded, is_es2(gl));
    let (formats, swizzle): (&[PixelFormat], _) = match desc.format {
        // Core profiles have no luminance or alpha formats, and OpenGL ES has none with blue first.
        L8 if !is_es => (&[R8], Some([RED, RED, RED, ONE])),
        A8 if !is_es => (&[R8], Some([ZERO, ZERO, ZERO, RED])),
        La8 if !is_es => (&[Rg8], Some([RED, RED, RED, GREEN])),
        Bgr8 if is_es => (&[Rgb8], Some([BLUE, GREEN, RED, ONE])),
        Bgra8 if is_es => (&[Rgba8], Some([BLUE, GREEN, RED, ALPHA])),
        Bgrx8 if is_es => (&[Rgba8], Some([BLUE, GREEN, RED, ONE])),
        Etc1 => (&[Etc2, Etc1], None),
        // HDR blocks go by the same names as LDR ones, and a driver that lacks them draws magenta.
        format if format.is_astc() && format.info().family == Family::Float => {
            let is_known = has_extension(gl, "KHR_texture_compression_astc_hdr");
            (if is_known { core::slice::from_ref(&desc.format) } else { &[] }, None)
        }
        _ => (core::slice::from_ref(&desc.format), None),
    };
    let swizzle = match desc.swizzle {
        Swizzle::NONE => swizzle,
        own => Some(own.apply(swizzle.unwrap_or([RED, GREEN, BLUE, ALPHA]), [ZERO, ONE])),
    };
    let has_legacy_name = matches!(desc.format, L8 | A8 | La8);
    let mut offers = Vec::new();
    for &format in formats {
        let mut names = format.info().gl;
        if !format.is_compressed() && (is_es2 || is_es && has_legacy_name) {
            names.internal = [names.format, 0];
        }
        if is_es2 && names.data_type == glow::HALF_FLOAT {
            names.data_type = HALF_FLOAT_OES;
        }
        // The stand-in for grey and alpha would put alpha on the curve too.
        if desc.color_space == ColorSpace::Srgb && names.internal[1] != 0 && desc.format != La8 {
            offers.push(Offer { names, color_space: ColorSpace::Srgb, swizzle });
        }
        if names.internal[0] != 0 {
            offers.push(Offer { names, color_space: ColorSpace::Linear, swizzle });
        }
    }
    offers
}

impl Offer {
    unsafe fn upload<G: HasContext>(
        &self,
        gl: &G,
        target: u32,
        images: &impl Images,
    ) -> Result<GlTexture<G>, UploadError> {
        let desc = images.desc();
        let refusal = || UploadError::refusing(&desc);
        // SAFETY: the caller has the context current, and `check_image` passes before each `send`.
        unsafe {
            clear_errors(gl);
            let texture = gl.create_texture().map_err(UploadError::Driver)?;
            gl.bind_texture(target, Some(texture));
            self.set_parameters(gl, target, &desc);
            // A level of an array goes in one call, and not every container has its layers side by side.
            let mut layers = Vec::new();
            let sent = accepted(gl, refusal).and_then(|()| {
                images.visit(&mut |image| {
                    check_image(&desc, &image)?;
                    if !desc.shape.is_array() {
                        self.send(gl, target, &desc, &image);
                        return accepted(gl, refusal);
                    }
                    layers.extend_from_slice(image.data);
                    if layers.len() == image.data.len() * desc.images() as usize {
                        self.send(gl, target, &desc, &Image { depth: desc.images(), data: &layers, ..image });
                        layers.clear();
                    }
                    accepted(gl, refusal)
                })
            });
            sent.inspect_err(|_| gl.delete_texture(texture))?;
            Ok(GlTexture { texture, target, color_space: self.color_space })
        }
    }

    unsafe fn set_parameters(&self, gl: &impl HasContext, target: u32, desc: &Desc) {
        let is_es2 = is_es2(gl);
        let is_limited = is_es2
            && !(desc.width.is_power_of_two() && desc.height.is_power_of_two())
            && !has_extension(gl, "OES_texture_npot");
        let has_mips = desc.levels > 1 && !is_limited && (!is_es2 || desc.levels == desc.full_chain());
        let can_filter = match self.names.data_type {
            glow::FLOAT if gl.version().is_embedded => has_extension(gl, "OES_texture_float_linear"),
            HALF_FLOAT_OES => has_extension(gl, "OES_texture_half_float_linear"),
            _ => desc.format != PixelFormat::R8Uint,
        };
        let [plain, with_mips] = match can_filter {
            true => [glow::LINEAR, glow::LINEAR_MIPMAP_LINEAR],
            false => [glow::NEAREST, glow::NEAREST_MIPMAP_NEAREST],
        };
        // SAFETY: the caller has the context current.
        let set = |name, value: u32| unsafe { gl.tex_parameter_i32(target, name, value as i32) };
        set(glow::TEXTURE_MAG_FILTER, plain);
        set(glow::TEXTURE_MIN_FILTER, if has_mips { with_mips } else { plain });
        if !is_es2 {
            set(glow::TEXTURE_MAX_LEVEL, desc.levels - 1);
        }
        if is_limited || desc.shape.faces() == 6 {
            set(glow::TEXTURE_WRAP_S, glow::CLAMP_TO_EDGE);
            set(glow::TEXTURE_WRAP_T, glow::CLAMP_TO_EDGE);
        }
        for (name, source) in (glow::TEXTURE_SWIZZLE_R..).zip(self.swizzle.into_iter().flatten()) {
            set(name, source);
        }
    }

    /// `image.data` must be as long as its sides and pitch imply.
    unsafe fn send(&self, gl: &impl HasContext, target: u32, desc: &Desc, image: &Image<'_>) {
        let Gl { internal, format, data_type } = self.names;
        let [internal, level, width, height, depth, size] = [
            internal[self.color_space as usize],
            image.level,
            image.width,
            image.height,
            image.depth,
            image.data.len() as u32,
        ]
        .map(|number| number as i32);
        let target =
            if desc.shape == Shape::Cube { glow::TEXTURE_CUBE_MAP_POSITIVE_X + image.face } else { target };
        let is_padded = image.row_pitch as u64 != desc.format.row_bytes(image.width);
        let (blocks, texels) = (image.data, PixelUnpackData::Slice(Some(image.data)));
        // SAFETY: the caller has the context current and has checked the image's size.
        unsafe {
            gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, if is_padded { 4 } else { 1 });
            match (desc.format.is_compressed(), matches!(desc.shape, Shape::D2 | Shape::Cube)) {
                (true, true) => {
                    gl.compressed_tex_image_2d(target, level, internal, width, height, 0, size, blocks)
                }
                (true, false) => {
                    gl.compressed_tex_image_3d(target, level, internal, width, height, depth, 0, size, blocks)
                }
                (false, true) => {
                    gl.tex_image_2d(target, level, internal, width, height, 0, format, data_type, texels)
                }
                (false, false) => gl.tex_image_3d(
                    target, level, internal, width, height, depth, 0, format, data_type, texels,
                ),
            }
        }
    }
}
