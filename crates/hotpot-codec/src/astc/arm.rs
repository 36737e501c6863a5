//! ASTC through Arm's astcenc: every block size and range, and the only decoder.

use std::cell::RefCell;

use hotpot_native::astcenc::{Context, Profile, Setup};
use hotpot_runtime::{ColorSpace, PixelFormat};

use crate::{Effort, Error, Metric, Options, Texels};

/// What a GPU shows for an illegal block.
const ERROR_COLOR: [f32; 4] = [1.0, 0.0, 1.0, 1.0];

/// A context takes milliseconds to make and megabytes to keep.
const CONTEXTS_KEPT: usize = 3;

thread_local! {
    /// The most recently used is last.
    static CONTEXTS: RefCell<Vec<(Setup, Context)>> = const { RefCell::new(Vec::new()) };
}

fn setup(format: PixelFormat, profile: Profile, effort: Effort, flags: u32) -> Setup {
    // astcenc's presets `fastest`, `fast` and `thorough`.
    let quality = match effort {
        Effort::Fast => 0.0,
        Effort::Balanced => 10.0,
        Effort::Best => 98.0,
    };
    let info = format.info();
    Setup { block_width: info.block_width, block_height: info.block_height, profile, flags, quality }
}

fn with_context(setup: Setup, work: impl FnOnce(&mut Context) -> Result<(), String>) -> Result<(), String> {
    CONTEXTS.with_borrow_mut(|kept| {
        let mut context = match kept.iter().position(|(kept, _)| *kept == setup) {
            Some(index) => kept.remove(index).1,
            None => Context::new(setup)?,
        };
        work(&mut context)?;
        if kept.len() == CONTEXTS_KEPT {
            kept.remove(0);
        }
        kept.push((setup, context));
        Ok(())
    })
}

/// Encodes bytes as LDR blocks, and floats as HDR colour with LDR alpha.
pub fn encode(
    format: PixelFormat,
    texels: Texels<'_>,
    options: &Options,
    out: &mut [u8],
) -> Result<(), Error> {
    let profile = match texels {
        Texels::Bytes(_) if options.color_space == ColorSpace::Srgb => Profile::LdrSrgb,
        Texels::Bytes(_) => Profile::Ldr,
        Texels::Floats(_) => Profile::HdrRgbLdrA,
    };
    let metric = if options.metric == Metric::Perceptual { Setup::PERCEPTUAL } else { 0 };
    let setup = setup(format, profile, options.effort, Setup::SELF_DECOMPRESS_ONLY | metric);
    with_context(setup, |context| match texels {
        Texels::Bytes(surface) => context.compress(surface.texels, surface.width, out),
        Texels::Floats(surface) => context.compress(surface.texels, surface.width, out),
    })
    .map_err(|reason| Error::Invalid { format, reason })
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
    let setup = setup(format, Profile::Hdr, Effort::Fast, Setup::DECOMPRESS_ONLY);
    let row_bytes = format.row_bytes(width) as usize;
    let (width, height) = (width as usize, height as usize);
    let block_height = format.info().block_height as usize;
    let mut texels = Vec::with_capacity(width * height);
    let mut stripe = Vec::new();
    for (top, blocks) in (0..height).step_by(block_height).zip(data.chunks(row_bytes)) {
        let rows = block_height.min(height - top);
        stripe.resize(width * rows, [0f32; 4]);
        with_context(setup, |context| context.decompress(blocks, &mut stripe, width))
            .map_err(|reason| Error::Invalid { format, reason })?;
        let legal = |texel: &[f32; 4]| texel.iter().all(|value| value.is_finite());
        texels.extend(stripe.iter().map(|texel| convert(if legal(texel) { *texel } else { ERROR_COLOR })));
    }
    Ok(texels)
}
