//! ASTC through Arm's astcenc: every block size and range, and the only decoder.

use std::cell::RefCell;
use std::ffi::c_void;

use ctt_astcenc::bindings::{self, astcenc_image, astcenc_type};
use ctt_astcenc::{Context, Flags, Preset, Profile, Swizzle, config_init};
use hotpot_runtime::{ColorSpace, PixelFormat};

use crate::{Effort, Error, Metric, Options, Texels};

/// What a GPU shows for an illegal block.
const ERROR_COLOR: [f32; 4] = [1.0, 0.0, 1.0, 1.0];

/// A context takes milliseconds to make and megabytes to keep.
const CONTEXTS_KEPT: usize = 3;

#[derive(Clone, Copy, PartialEq)]
struct Setup {
    format: PixelFormat,
    profile: Profile,
    preset: Preset,
    flags: Flags,
}

thread_local! {
    /// The most recently used is last.
    static CONTEXTS: RefCell<Vec<(Setup, Context)>> = const { RefCell::new(Vec::new()) };
}

impl Setup {
    fn run(self, work: impl FnOnce(&mut Context) -> Result<(), ctt_astcenc::Error>) -> Result<(), Error> {
        let Self { format, profile, preset, flags } = self;
        let info = format.info();
        CONTEXTS
            .with_borrow_mut(|kept| {
                let mut context = match kept.iter().position(|(setup, _)| *setup == self) {
                    Some(index) => kept.remove(index).1,
                    None => Context::new(&config_init(
                        profile,
                        info.block_width,
                        info.block_height,
                        1,
                        preset,
                        flags,
                    )?)?,
                };
                work(&mut context)?;
                if kept.len() == CONTEXTS_KEPT {
                    kept.remove(0);
                }
                kept.push((self, context));
                Ok(())
            })
            .map_err(|error: ctt_astcenc::Error| Error::Invalid { format, reason: error.to_string() })
    }
}

fn image(width: usize, height: usize, data_type: astcenc_type, slice: &mut *mut c_void) -> astcenc_image {
    astcenc_image { dim_x: width as u32, dim_y: height as u32, dim_z: 1, data_type, data: slice }
}

/// Encodes bytes as LDR blocks, and floats as HDR colour with LDR alpha.
pub fn encode(
    format: PixelFormat,
    texels: Texels<'_>,
    options: &Options,
    out: &mut [u8],
) -> Result<(), Error> {
    // astcenc takes a mutable pointer, but only reads through it.
    let mut slice;
    let (profile, mut image) = match texels {
        Texels::Bytes(surface) => {
            slice = surface.texels.as_ptr().cast_mut().cast();
            let profile =
                if options.color_space == ColorSpace::Srgb { Profile::LdrSrgb } else { Profile::Ldr };
            (
                profile,
                image(surface.width, surface.height, bindings::astcenc_type_ASTCENC_TYPE_U8, &mut slice),
            )
        }
        Texels::Floats(surface) => {
            slice = surface.texels.as_ptr().cast_mut().cast();
            let floats = bindings::astcenc_type_ASTCENC_TYPE_F32;
            (Profile::HdrRgbLdrA, image(surface.width, surface.height, floats, &mut slice))
        }
    };
    let preset = match options.effort {
        Effort::Fast => Preset::Fastest,
        Effort::Balanced => Preset::Fast,
        Effort::Best => Preset::Thorough,
    };
    let mut flags = Flags::SELF_DECOMPRESS_ONLY;
    flags.set(Flags::USE_PERCEPTUAL, options.metric == Metric::Perceptual);
    Setup { format, profile, preset, flags }
        .run(|context| context.compress(&mut image, Swizzle::IDENTITY, out))
}

/// Decodes an image, a row of blocks at a time so that only the result is ever whole. OpenGL and PVR
/// give LDR and HDR one code, so either kind of block is taken whatever the format says.
pub fn decode<T>(
    format: PixelFormat,
    width: u32,
    height: u32,
    data: &[u8],
    convert: impl Fn([f32; 4]) -> T,
) -> Result<Vec<T>, Error> {
    let setup =
        Setup { format, profile: Profile::Hdr, preset: Preset::Fastest, flags: Flags::DECOMPRESS_ONLY };
    let row_bytes = format.row_bytes(width) as usize;
    let (width, height) = (width as usize, height as usize);
    let block_height = format.info().block_height as usize;
    let mut texels = Vec::with_capacity(width * height);
    let mut stripe = Vec::new();
    for (top, blocks) in (0..height).step_by(block_height).zip(data.chunks(row_bytes)) {
        let rows = block_height.min(height - top);
        stripe.resize(width * rows, [0f32; 4]);
        let mut slice = stripe.as_mut_ptr().cast();
        let mut image = image(width, rows, bindings::astcenc_type_ASTCENC_TYPE_F32, &mut slice);
        setup.run(|context| context.decompress(blocks, &mut image, Swizzle::IDENTITY))?;
        let legal = |texel: &[f32; 4]| texel.iter().all(|value| value.is_finite());
        texels.extend(stripe.iter().map(|texel| convert(if legal(texel) { *texel } else { ERROR_COLOR })));
    }
    Ok(texels)
}
