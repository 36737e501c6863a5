//! Textures in DDS, KTX, KTX 2 and PVR files.

use std::ffi::{c_char, c_void};

use hotpot_runtime::texture::{Reduced, Shape, Texture};
use hotpot_runtime::{ColorSpace, Error, PixelFormat};

use crate::arguments::{Held, Out, bytes, give, hotpot_internal, inline};
use crate::status::{Failure, Result, hotpot_status};

/// How a texture's images fit together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum hotpot_shape {
    /// One image.
    HOTPOT_SHAPE_2D = 0,
    /// Layers of one size.
    HOTPOT_SHAPE_ARRAY = 1,
    /// Six square faces: +X, -X, +Y, -Y, +Z, -Z.
    HOTPOT_SHAPE_CUBE = 2,
    /// Layers of six faces.
    HOTPOT_SHAPE_CUBE_ARRAY = 3,
    /// A volume, whose depth halves with each level.
    HOTPOT_SHAPE_3D = 4,
}

/// A pixel format in a colour space, and what each graphics API calls it. 0 or an empty name means that
/// the API has no such format.
#[repr(C)]
pub struct hotpot_pixel_format {
    /// The name in settings and in `hotpot info`.
    pub name: [c_char; 32],
    /// Texels across a block: 1 when uncompressed.
    pub block_width: u32,
    /// Texels down a block.
    pub block_height: u32,
    /// Bytes in a block.
    pub block_bytes: u32,
    /// Whether colour is on the sRGB curve. The codes below say so where they can.
    pub srgb: bool,
    /// OpenGL's sized or compressed internal format.
    pub gl_internal_format: u32,
    /// The `format` argument of `glTexImage`, and before OpenGL ES 3 the internal format too; 0 for blocks.
    pub gl_format: u32,
    /// Its `type` argument; 0 for blocks.
    pub gl_type: u32,
    /// `VkFormat`.
    pub vulkan: u32,
    /// `DXGI_FORMAT`.
    pub dxgi: u32,
    /// `MTLPixelFormat`.
    pub metal: u32,
    /// WebGPU's `GPUTextureFormat`.
    pub webgpu: [c_char; 32],
}

/// A view of a texture file.
#[repr(C)]
pub struct hotpot_texture {
    /// The layout of the texels.
    pub format: hotpot_pixel_format,
    /// How the images fit together.
    pub shape: hotpot_shape,
    /// Texels across level 0.
    pub width: u32,
    /// Texels down level 0.
    pub height: u32,
    /// Slices in level 0; 1 unless the texture is 3D.
    pub depth: u32,
    /// Mip levels; at least 1.
    pub levels: u32,
    /// Array layers; at least 1.
    pub layers: u32,
    /// 6 for cubes, else 1.
    pub faces: u32,
    /// How many of the file's largest levels are left out.
    pub skipped_levels: u32,
    /// The part of level 0, from its first texel, that is picture and not padding.
    pub true_size: [u32; 2],
    /// KTX 2's `supercompressionScheme`. Unless it is 0, use `hotpot_texture_stored_level`.
    pub supercompression: u32,
    /// Whether colour is already multiplied by alpha.
    pub premultiplied: bool,
    /// Whether the bottom row is stored first.
    pub bottom_up: bool,
    /// The source of red, green, blue and alpha, out of `rgba01`. It is "rgba" in hotpot's own files.
    pub swizzle: [c_char; 5],
    internal: hotpot_internal,
}

/// One level of one layer and face, with all its depth slices.
#[repr(C)]
pub struct hotpot_texels {
    /// The bytes that a graphics API takes.
    pub data: *const c_void,
    /// How many there are.
    pub size: usize,
    /// Bytes from one row of blocks to the next. Only KTX 1 pads rows, to 4 bytes.
    pub row_pitch: usize,
    /// Texels across.
    pub width: u32,
    /// Texels down.
    pub height: u32,
    /// Slices; 1 unless the texture is 3D.
    pub depth: u32,
}

/// One level of a KTX 2 file, as it is stored.
#[repr(C)]
pub struct hotpot_stored_level {
    /// The bytes in the file.
    pub data: *const c_void,
    /// How many there are.
    pub size: usize,
    /// Their size when decompressed: the level's images in order, with no padding.
    pub decompressed_size: u64,
}

impl Held for Reduced<'static> {
    const TAG: [u8; 8] = *b"hp---tex";
    const NAME: &'static str = "texture";
}

fn view(texture: Option<&hotpot_texture>) -> Result<&Reduced<'static>> {
    hotpot_internal::of(texture.map(|texture| &texture.internal))
}

fn describe(format: PixelFormat, space: ColorSpace) -> hotpot_pixel_format {
    let info = format.info();
    let code = |codes| space.pick(codes).unwrap_or(0);
    let srgb = space == ColorSpace::Srgb;
    // WebGPU has the sRGB forms that Vulkan has, except those of one or two channels.
    let has_suffix = srgb && !info.webgpu.is_empty() && info.channels.len() >= 3 && info.vulkan[1] != 0;
    hotpot_pixel_format {
        name: inline(&[info.name]),
        block_width: info.block_width,
        block_height: info.block_height,
        block_bytes: info.block_bytes,
        srgb,
        gl_internal_format: code(info.gl.internal),
        gl_format: info.gl.format,
        gl_type: info.gl.data_type,
        vulkan: code(info.vulkan),
        dxgi: code(info.dxgi),
        metal: code(info.metal),
        webgpu: inline(&[info.webgpu, if has_suffix { "-srgb" } else { "" }]),
    }
}

/// Opens a texture, reading its header and none of its texels.
///
/// Up to `skip_levels` of the largest mip levels are left out, for a lower quality setting; 0 keeps all.
/// Skipping stops at the last level, and at the last that is whole blocks if the first is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hotpot_texture_open(
    data: *const c_void,
    size: usize,
    skip_levels: u32,
    texture: Out<hotpot_texture>,
) -> hotpot_status {
    give(texture, || {
        // SAFETY: the header's contract.
        let texture = Texture::open(unsafe { bytes(data, size) }?)?.skip_levels(skip_levels);
        let desc = texture.desc();
        Ok(hotpot_texture {
            format: describe(desc.format, desc.color_space),
            shape: match desc.shape {
                Shape::D2 => hotpot_shape::HOTPOT_SHAPE_2D,
                Shape::Array => hotpot_shape::HOTPOT_SHAPE_ARRAY,
                Shape::Cube => hotpot_shape::HOTPOT_SHAPE_CUBE,
                Shape::CubeArray => hotpot_shape::HOTPOT_SHAPE_CUBE_ARRAY,
                Shape::D3 => hotpot_shape::HOTPOT_SHAPE_3D,
            },
            width: desc.width,
            height: desc.height,
            depth: desc.depth,
            levels: desc.levels,
            layers: desc.layers,
            faces: desc.shape.faces(),
            skipped_levels: texture.skipped(),
            true_size: desc.true_size,
            supercompression: texture.whole().supercompression().map_or(0, |scheme| scheme as u32),
            premultiplied: desc.premultiplied,
            bottom_up: desc.bottom_up,
            swizzle: inline(&[desc.swizzle.as_str()]),
            internal: hotpot_internal::new(texture),
        })
    })
}

/// One image of a texture, in place.
#[unsafe(no_mangle)]
pub extern "C" fn hotpot_texture_image(
    texture: Option<&hotpot_texture>,
    level: u32,
    layer: u32,
    face: u32,
    texels: Out<hotpot_texels>,
) -> hotpot_status {
    give(texels, || {
        let texture = view(texture)?;
        if texture.whole().supercompression().is_some() {
            return Err(Error::Unsupported("using a supercompressed texture in place").into());
        }
        let missing =
            || Failure::argument(format_args!("there is no level {level}, layer {layer}, face {face}"));
        let image = texture.image(level, layer, face).ok_or_else(missing)?;
        Ok(hotpot_texels {
            data: image.data.as_ptr().cast(),
            size: image.data.len(),
            row_pitch: image.row_pitch,
            width: image.width,
            height: image.height,
            depth: image.depth,
        })
    })
}

/// One level of a KTX 2 file, for a decompressor or transcoder.
#[unsafe(no_mangle)]
pub extern "C" fn hotpot_texture_stored_level(
    texture: Option<&hotpot_texture>,
    level: u32,
    stored: Out<hotpot_stored_level>,
) -> hotpot_status {
    give(stored, || {
        let texture = view(texture)?;
        let missing = || Failure::argument(format_args!("the texture is not KTX 2 or has no level {level}"));
        let bytes = texture.stored_level(level).ok_or_else(missing)?;
        Ok(hotpot_stored_level {
            data: bytes.as_ptr().cast(),
            size: bytes.len(),
            decompressed_size: texture.desc().level_bytes(level),
        })
    })
}
