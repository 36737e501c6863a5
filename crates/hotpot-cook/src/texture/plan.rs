//! Decides a texture's format, colour space and filtering from its recipe and what its sources are like.

use hotpot_runtime::texture::{Content, Desc};
use hotpot_runtime::{ColorSpace, Family, PixelFormat};

use super::arrange::{Arrangement, Cut};
use super::fit::{self, Fitted};
use super::recipe::list;
use super::source::{Traits, Wanted};
use super::space::Space;
use super::{Container, Dither, Effort, Filter, Metric, Recipe, Shape, Swizzle, Usage, Wrap};
use crate::Result;
use crate::error::bail;

/// Everything that the pipeline needs to know.
pub(super) struct Plan {
    pub desc: Desc,
    pub usage: Usage,
    /// The working form of the texels.
    pub wanted: Wanted,
    /// How texels are averaged.
    pub space: Space,
    pub filter: Filter,
    pub wrap: Wrap,
    /// How many texels white is above black, if the sources are heights to make normals from.
    pub bump: Option<f32>,
    /// Whether colour has yet to be multiplied by alpha.
    pub premultiplies: bool,
    /// Whether mips keep the share of texels that pass the alpha test.
    pub keeps_coverage: bool,
    /// Whether the texels that reach the encoder are all opaque.
    pub opaque: bool,
    pub options: hotpot_codec::Options,
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
}

/// The setting, or else what the source is evidently for.
pub(super) fn usage_of(recipe: &Recipe, sources: &Arrangement<'_>) -> Usage {
    let first = sources.chains[0][0];
    recipe.settings.usage.unwrap_or(match sources.desc {
        _ if recipe.settings.channels.is_some() => Usage::Data,
        Some(Desc { content: Content::Data, format: PixelFormat::R16 | PixelFormat::R32f, .. }) => {
            Usage::Height
        }
        Some(desc) if desc.content == Content::Data && desc.format.info().channels == "r" => Usage::Mask,
        Some(desc) if desc.content == Content::Data => Usage::Data,
        _ if first.content == Content::Light => Usage::Hdr,
        _ => Usage::Color,
    })
}

impl Plan {
    pub fn new(recipe: &Recipe, sources: &Arrangement<'_>, mut traits: Traits) -> Result<Self> {
        let (settings, usage) = (&recipe.settings, usage_of(recipe, sources));
        recipe.check_shape(sources.shape)?;
        if let Cut::Channels(channels) = sources.cut {
            traits = Traits { opaque: channels.0[3].1 == Swizzle::ONE, ..Traits::NONE };
        }
        let bump =
            settings.bump.filter(|_| usage == Usage::Normal && traits.grey).map(|scale| scale.get().into());
        if bump.is_some() {
            traits = Traits { grey: false, no_blue: false, ..traits };
        }
        let swizzle = settings.swizzle.unwrap_or_default().0;
        let opaque = swizzle[3] == Swizzle::ONE || (swizzle[3] == Swizzle::ALPHA && traits.opaque);
        let is_float = sources.pictures().any(|picture| picture.is_float());

        let mut notes = Vec::new();
        let needs = Needs { usage, opaque, grey: traits.grey && settings.swizzle.is_none(), is_float };
        let format = match recipe.fixed_format() {
            Some(format) => format,
            None => {
                let format = choose_format(recipe, sources, needs)?;
                let kind = if opaque { "an opaque" } else { "a transparent" };
                notes.push(format!(
                    "format = {format}: the first choice that holds {kind} {usage} image of this size"
                ));
                format
            }
        };
        let format = stored_format(recipe, sources.shape, format, needs)?;
        let Fitted { size, true_size, levels } = fit::fit(recipe, sources, format, usage, &mut notes)?;

        let info = format.info();
        let content = match info.family {
            _ if !usage.is_color() => Content::Data,
            Family::Float => Content::Light,
            _ => Content::Color,
        };
        let is_srgb = content == Content::Color
            && settings.srgb.unwrap_or(recipe.target.srgb)
            && recipe.container.has_srgb(format);
        let color_space = if is_srgb { ColorSpace::Srgb } else { ColorSpace::Linear };

        let keeps_alpha = info
            .channels
            .chars()
            .any(|channel| "rgba".find(channel).map(|at| swizzle[at]) == Some(Swizzle::ALPHA));
        let wants_premultiplied = settings.premultiply.filter(|_| usage != Usage::Normal);
        let all_premultiplied = sources.pictures().all(|picture| picture.premultiplied);
        let stays_premultiplied = all_premultiplied && !traits.opaque && wants_premultiplied != Some(false);
        let premultiplies = wants_premultiplied == Some(true) && !stays_premultiplied && !traits.opaque;
        let weighted =
            premultiplies || (usage.is_color() && !traits.opaque && keeps_alpha && !stays_premultiplied);

        let range = value_range(format);
        let [low, high] = match content {
            _ if !is_float => [0.0, 1.0],
            Content::Data => range,
            _ => [0.0, range[1]],
        };
        let [least_alpha, most_alpha] = if traits.opaque {
            [1.0, 1.0]
        } else if usage.is_color() {
            [0.0, 1.0]
        } else {
            [low, high]
        };
        let space = Space {
            srgb: content == Content::Color && (is_srgb || !stays_premultiplied),
            weighted,
            normal: usage == Usage::Normal && !traits.no_blue,
            range: [[low, low, low, least_alpha], [high, high, high, most_alpha]],
        };
        let filter = settings.filter.unwrap_or(match usage {
            Usage::PixelArt => Filter::Box,
            _ if is_float || weighted || stays_premultiplied => Filter::Tent,
            _ => Filter::Kaiser,
        });

        let mut warnings = Vec::new();
        if !opaque && !format.has_alpha() {
            warnings.push(format!("the image has alpha, which {format} drops: use a format with alpha, or swizzle = rgb1 to mean it"));
        }
        let trades_quality =
            matches!(format, PixelFormat::Bc1 | PixelFormat::Bc1a | PixelFormat::Bc3 | PixelFormat::Bc7);
        if settings.rdo.is_some_and(|loss| loss > 0.0) && !trades_quality && recipe.fixed_format().is_some() {
            warnings.push(format!("rdo has no effect on {format}: it applies to bc1, bc3 and bc7"));
        }

        let desc = Desc {
            content,
            shape: sources.shape.into(),
            depth: size[2],
            layers: if sources.shape == Shape::D3 {
                1
            } else {
                sources.images as u32 / hotpot_runtime::texture::Shape::from(sources.shape).faces()
            },
            levels,
            true_size,
            premultiplied: stays_premultiplied || wants_premultiplied == Some(true),
            bottom_up: settings.flip_y == Some(true),
            opaque: opaque && format.is_basis(),
            ..Desc::new(format, color_space, size[0], size[1])
        };
        let has_alpha_test = usage == Usage::Cutout || settings.alpha_cutoff.is_some();
        Ok(Self {
            desc,
            usage,
            wanted: Wanted { content, range, straight: !stays_premultiplied && !traits.opaque },
            space,
            filter,
            wrap: settings.wrap.unwrap_or_default(),
            bump,
            premultiplies,
            keeps_coverage: has_alpha_test && usage.is_color() && !traits.opaque && keeps_alpha,
            opaque,
            options: codec_options(recipe, usage, color_space),
            warnings,
            notes,
        })
    }
}

/// What a format must be able to hold.
#[derive(Clone, Copy)]
struct Needs {
    usage: Usage,
    opaque: bool,
    grey: bool,
    is_float: bool,
}

fn choose_format(recipe: &Recipe, sources: &Arrangement<'_>, needs: Needs) -> Result<PixelFormat> {
    let (target, Needs { usage, .. }) = (&recipe.target, needs);
    let precise: &[PixelFormat] = match usage {
        // Where there is no r16, as in WebGPU, r32f cannot be filtered either.
        Usage::Height if needs.is_float && needs.grey && target.loads(recipe.container, PixelFormat::R16) => {
            &[PixelFormat::R32f, PixelFormat::R16f, PixelFormat::Rgba16f]
        }
        // Numbers saved as floats may lie anywhere, and only a float format is sure to keep them.
        Usage::Data | Usage::Mask | Usage::Height if needs.is_float => {
            &[PixelFormat::R16f, PixelFormat::Rgba16f]
        }
        Usage::Height if !sources.pictures().all(|picture| picture.is_8_bit()) => {
            &[PixelFormat::R16, PixelFormat::R16f]
        }
        _ => &[],
    };
    let candidates =
        precise.iter().copied().chain(target.candidates(usage)).chain(target.candidates(Usage::Color));
    let loadable: Vec<_> = candidates
        .filter(|&format| {
            target.loads(recipe.container, format) && holds_shape(recipe, sources.shape, format)
        })
        .collect();
    let holds = |format: &&PixelFormat| {
        let is_one_channel = format.info().channels == "r" || **format == PixelFormat::L8;
        (needs.opaque || format.has_alpha()) && (needs.grey || !is_one_channel)
    };
    let fits = |format: &&PixelFormat| fit::suits(recipe, sources, **format, usage);
    let best = loadable.iter().filter(holds).find(fits).or(loadable.iter().find(holds)).or(loadable.first());
    match best {
        Some(&format) => Ok(format),
        None => {
            let formats = super::Format::choices().filter(|&format| target.loads(recipe.container, format));
            bail!(
                "format = auto has no choice for a {} file: set format to {}",
                recipe.container,
                list(formats)
            )
        }
    }
}

fn holds_shape(recipe: &Recipe, shape: Shape, format: PixelFormat) -> bool {
    let has_no_volumes =
        format.is_pvrtc() || format.is_basis() || (format.is_compressed() && !recipe.target.compressed_3d);
    shape != Shape::D3 || !has_no_volumes
}

/// The variant of a format for this container, range and opacity.
fn stored_format(recipe: &Recipe, shape: Shape, format: PixelFormat, needs: Needs) -> Result<PixelFormat> {
    if !holds_shape(recipe, shape, format) {
        bail!(
            "a 3d texture cannot be {format} here: use an uncompressed format such as rgba8, or shape = array"
        );
    }
    let is_array = matches!(shape, Shape::Array | Shape::CubeArray);
    if is_array
        && recipe.container == Container::Dds
        && recipe.container.stored(format).is_some_and(|stored| stored.info().dxgi[0] == 0)
    {
        bail!("a dds file cannot hold an array of {format}: use rgba8, or ktx, ktx2 or pvr");
    }
    let format = match format {
        _ if format.is_pvrtc() && needs.opaque => format.opaque(),
        _ if format.is_astc() && needs.usage == Usage::Hdr && !recipe.target.astc_hdr => {
            bail!(
                "{} cannot load ASTC with a high dynamic range: use rgba16f, or usage = color",
                recipe.target.name
            )
        }
        _ if needs.usage == Usage::Hdr => format.high_range(),
        PixelFormat::Rgba8
            if recipe.container == Container::Png && needs.opaque && recipe.fixed_format().is_none() =>
        {
            PixelFormat::Rgb8
        }
        _ => format,
    };
    Ok(recipe.container.stored(format).unwrap_or(format))
}

/// The least and greatest value that may be stored.
fn value_range(format: PixelFormat) -> [f32; 2] {
    const HALF_MAX: f32 = 65504.0;
    match format {
        // Short of the true limit, so that no filter's sum overflows.
        PixelFormat::R32f | PixelFormat::Rgba32f => [-1e30, 1e30],
        _ if format.info().family != Family::Float => [0.0, 1.0],
        _ if format.is_compressed() => [0.0, HALF_MAX],
        _ => [-HALF_MAX, HALF_MAX],
    }
}

fn codec_options(recipe: &Recipe, usage: Usage, color_space: ColorSpace) -> hotpot_codec::Options {
    use hotpot_codec as codec;
    let settings = &recipe.settings;
    codec::Options {
        effort: match settings.effort {
            Some(Effort::Fast) => codec::Effort::Fast,
            Some(Effort::Balanced) | None => codec::Effort::Balanced,
            Some(Effort::Best) => codec::Effort::Best,
        },
        metric: match settings.metric {
            Some(Metric::Perceptual) => codec::Metric::Perceptual,
            Some(Metric::Rgb) | None => codec::Metric::Rgb,
        },
        dither: match settings.dither.unwrap_or(Dither::Auto) {
            Dither::Auto if usage.is_color() && usage != Usage::PixelArt => codec::Dither::Ordered,
            Dither::Auto | Dither::None => codec::Dither::None,
            Dither::Ordered => codec::Dither::Ordered,
            Dither::Diffusion => codec::Dither::Diffusion,
        },
        color_space,
        alpha_threshold: ((settings.alpha_cutoff.unwrap_or(0.5) * 255.0).ceil() as u8).max(1),
        rdo: settings.rdo.unwrap_or(0.0),
        ..codec::Options::default()
    }
}
