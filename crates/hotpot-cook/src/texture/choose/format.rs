//! `format = auto`: the platform's first format that holds an image.

use hotpot_runtime::{ColorSpace, PixelFormat};

use crate::Result;
use crate::error::bail;
use crate::texture::fit::Sizing;
use crate::texture::recipe::list;
use crate::texture::{Container, Format, Recipe, Shape, Usage};

/// What a format must be able to hold.
#[derive(Clone, Copy)]
pub(in crate::texture) struct Needs {
    pub opaque: bool,
    pub grey: bool,
    pub is_float: bool,
    pub is_8_bit: bool,
}

/// The format that `auto` takes.
pub(in crate::texture) fn automatic(sizing: &Sizing<'_>, needs: Needs) -> Result<PixelFormat> {
    let Sizing { recipe, usage, shape, .. } = *sizing;
    let target = &recipe.target;
    let precise: &[PixelFormat] = match usage {
        // Where there is no r16, as in WebGPU, r32f cannot be filtered either.
        Usage::Height if needs.is_float && needs.grey && target.loads(recipe.container, PixelFormat::R16) => {
            &[PixelFormat::R32f, PixelFormat::R16f, PixelFormat::Rgba16f]
        }
        // Numbers saved as floats may lie anywhere, and only a float format is sure to keep them.
        Usage::Data | Usage::Mask | Usage::Height if needs.is_float => {
            &[PixelFormat::R16f, PixelFormat::Rgba16f]
        }
        Usage::Height if !needs.is_8_bit => &[PixelFormat::R16, PixelFormat::R16f],
        _ => &[],
    };
    let own = || precise.iter().copied().chain(target.candidates(usage));
    let loads = |format: &PixelFormat| target.loads(recipe.container, *format);
    // The formats for colour are the last resort, but they would clip light that the platform can hold.
    let has_high_range = usage == Usage::Hdr && own().filter(loads).any(hotpot_codec::takes_floats);
    // An exact image that has to be compressed, as a cube for three.js does, takes the best of them.
    let last_resort = if usage.is_exact() || recipe.nearest { Usage::Ui } else { Usage::Color };
    let last_resorts = target.candidates(last_resort).chain(target.candidates(Usage::Color));
    let candidates = own().chain(last_resorts.filter(|_| !has_high_range));
    let mut loadable: Vec<_> =
        candidates.filter(loads).filter(|&it| holds_shape(recipe, shape, it)).collect();
    if recipe.nearest {
        use PixelFormat::{Rgb565, Rgba4444, Rgba5551};
        loadable
            .sort_by_key(|format| format.is_compressed() || matches!(format, Rgb565 | Rgba4444 | Rgba5551));
    }
    let holds = |format: &&PixelFormat| {
        let is_one_channel = format.info().channels == "r" || **format == PixelFormat::L8;
        (needs.opaque || format.has_alpha()) && (needs.grey || !is_one_channel)
    };
    let preferred = loadable.iter().find(holds).or(loadable.first()).copied();
    match loadable.iter().filter(holds).copied().find(|&format| sizing.suits(format)).or(preferred) {
        Some(format) => Ok(format),
        None if has_high_range => bail!(
            "{} loads no {shape} texture with a high dynamic range: cook a panorama with shape = 2d, or set usage = color",
            target.name
        ),
        None => bail!(
            "format = auto has no choice for a {} file: set format to {}",
            recipe.container,
            list(Format::choices().filter(loads))
        ),
    }
}

/// Whether the platform loads a texture of this shape in this format.
pub(in crate::texture) fn holds_shape(recipe: &Recipe, shape: Shape, format: PixelFormat) -> bool {
    let has_no_volumes =
        format.is_pvrtc() || format.is_basis() || (format.is_compressed() && !recipe.target.compressed_3d);
    (shape != Shape::D3 || !has_no_volumes)
        && recipe.target.entry(recipe.container, format).is_none_or(|entry| entry.takes_shape(shape))
}

/// The variant of a format for this container, range and opacity.
pub(in crate::texture) fn stored(
    sizing: &Sizing<'_>,
    format: PixelFormat,
    opaque: bool,
) -> Result<PixelFormat> {
    let Sizing { recipe, usage, shape, .. } = *sizing;
    let (target, container) = (&recipe.target, recipe.container);
    if !holds_shape(recipe, shape, format) {
        if shape == Shape::D3 {
            bail!(
                "a 3d texture cannot be {format} here: use an uncompressed format such as rgba8, or shape = array"
            );
        }
        let others =
            Format::choices().filter(|&it| target.loads(container, it) && holds_shape(recipe, shape, it));
        bail!("{} cannot load shape {shape} in {format}: set format to auto, {}", target.name, list(others));
    }
    let is_array = matches!(shape, Shape::Array | Shape::CubeArray);
    if is_array
        && container == Container::Dds
        && container.stored(format).is_some_and(|stored| stored.info().dxgi[0] == 0)
    {
        bail!("a dds file cannot hold an array of {format}: use rgba8, or ktx, ktx2 or pvr");
    }
    let format = match format {
        _ if format.is_pvrtc() && opaque => format.opaque(),
        _ if format.is_astc() && usage == Usage::Hdr && !target.astc_hdr => {
            bail!("{} cannot load ASTC with a high dynamic range: use rgba16f, or usage = color", target.name)
        }
        _ if usage == Usage::Hdr => format.high_range(),
        PixelFormat::Rgba8 if container == Container::Png && opaque && recipe.fixed_format().is_none() => {
            PixelFormat::Rgb8
        }
        _ => format,
    };
    Ok(container.stored(format).unwrap_or(format))
}

/// Refuses a format that the platform loads only with the other colour mark.
pub(in crate::texture) fn check_color_space(
    recipe: &Recipe,
    format: PixelFormat,
    color_space: ColorSpace,
) -> Result<()> {
    let entry = recipe.target.entry(recipe.container, format);
    if color_space == ColorSpace::Linear && entry.is_some_and(|entry| entry.srgb_only) {
        bail!("{} loads {format} only as sRGB colour: set format to auto", recipe.target.name);
    }
    Ok(())
}
