//! Decides a texture's format, colour space and filtering from its recipe and what its sources are like.

use hotpot_runtime::texture::{Content, Desc};
use hotpot_runtime::{ColorSpace, Family, PixelFormat};

use super::arrange::{Arrangement, Cut};
use super::choose::format::{self, Needs};
use super::fit::{Fitted, Sizing};
use super::source::{Traits, Wanted};
use super::space::Space;
use super::{Dither, Effort, Filter, Metric, NormalY, Recipe, Resize, Shape, SizeRule, Swizzle, Usage, Wrap};
use crate::Result;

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
    /// Whether colour under transparent texels is left as it is, in case the source is premultiplied.
    pub keeps_hidden_color: bool,
    /// Whether the result has colour spread under its transparent texels that filtering needs.
    pub spreads: bool,
    /// Whether a normal map's green is inverted.
    pub flips_green: bool,
    /// Whether mips keep the share of texels that pass the alpha test.
    pub keeps_coverage: bool,
    /// Whether the texels that reach the encoder are all opaque.
    pub opaque: bool,
    pub options: hotpot_codec::Options,
    pub size_cost: SizeCost,
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
}

/// What became of an image whose size does not suit its platform.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct SizeCost {
    /// Whether it was resized or padded because the platform loads no texture of its size.
    pub is_resized: bool,
    /// The GPU memory that `resize = "blocks"` would save, if it is uncompressed only to keep its size.
    pub blocks_would_save: u64,
}

impl<'a> Sizing<'a> {
    pub fn of(recipe: &'a Recipe, sources: &Arrangement<'_>) -> Self {
        let (source, images) = (sources.size.map(|side| side as u32), sources.images as u32);
        Self { recipe, usage: usage_of(recipe, sources), shape: sources.shape, source, images }
    }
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
        // Only an elevation model is saved as signed numbers.
        _ if first.content == Content::Data => Usage::Height,
        _ if first.content == Content::Light => Usage::Hdr,
        _ => Usage::Color,
    })
}

impl Plan {
    pub fn new(recipe: &Recipe, sources: &Arrangement<'_>, mut traits: Traits) -> Result<Self> {
        let sizing = Sizing::of(recipe, sources);
        let (settings, usage) = (&recipe.settings, sizing.usage);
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
        let is_8_bit = sources.pictures().all(|picture| picture.is_8_bit());
        let needs = Needs { opaque, grey: traits.grey && settings.swizzle.is_none(), is_float, is_8_bit };
        let format = match recipe.fixed_format() {
            Some(format) => format,
            None => {
                let format = format::automatic(&sizing, needs)?;
                let kind = if opaque { "an opaque" } else { "a transparent" };
                notes.push(format!(
                    "format = {format}: the first choice that holds {kind} {usage} image of this size"
                ));
                format
            }
        };
        let format = format::stored(&sizing, format, opaque)?;
        let Fitted { size, true_size, levels, is_forced } = sizing.fit(format, &mut notes)?;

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
        format::check_color_space(recipe, format, color_space)?;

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
        let loses_steps = usage == Usage::Height && !is_8_bit && !hotpot_codec::takes_floats(format);
        if loses_steps && recipe.fixed_format().is_none() {
            warnings.push(format!(
                "{format} holds 8 bits of these heights, so terrain will have terraces: to read them on the CPU, \
                 ship the source with kind = \"copy\""
            ));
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
            bottom_up: settings
                .flip_y
                .unwrap_or(usage == Usage::Hdr && sizing.shape == Shape::D2 && recipe.target.flat_hdr),
            opaque: opaque && format.is_basis(),
            ..Desc::new(format, color_space, size[0], size[1])
        };
        let has_alpha_test = usage == Usage::Cutout || settings.alpha_cutoff.is_some();
        let keeps_hidden_color =
            recipe.size_rule == SizeRule::Fixed && settings.source_premultiplied.is_none();
        let blocks_would_save = saving_in_blocks(&sizing, needs, &desc);
        if blocks_would_save > 0 {
            notes.push(format!(
                "kept at {}×{}, which is not whole blocks: resize = \"blocks\" would compress it and save {blocks_would_save} bytes",
                size[0], size[1]
            ));
        }
        Ok(Self {
            desc,
            usage,
            wanted: Wanted { content, range, straight: !stays_premultiplied && !traits.opaque },
            space,
            filter,
            wrap: settings.wrap.unwrap_or_default(),
            bump,
            premultiplies,
            keeps_hidden_color,
            spreads: weighted && !premultiplies && !keeps_hidden_color && usage != Usage::PixelArt,
            // Normals that hotpot makes from heights have green up, whatever the source is called.
            flips_green: usage == Usage::Normal
                && settings.normal_y.unwrap_or(NormalY::Up)
                    != if bump.is_some() {
                        NormalY::Up
                    } else {
                        settings.source_normal_y.unwrap_or(NormalY::Up)
                    },
            keeps_coverage: has_alpha_test && usage.is_color() && !traits.opaque && keeps_alpha,
            opaque,
            options: codec_options(recipe, usage, color_space),
            size_cost: SizeCost { is_resized: is_forced, blocks_would_save },
            warnings,
            notes,
        })
    }
}

/// How much less GPU memory than `kept` the texture would take with `resize = "blocks"`.
fn saving_in_blocks(sizing: &Sizing<'_>, needs: Needs, kept: &Desc) -> u64 {
    let Recipe { settings, target, .. } = sizing.recipe;
    let is_left_to_hotpot = settings.resize.is_none() && sizing.recipe.fixed_format().is_none();
    if kept.format.is_compressed() || !is_left_to_hotpot || !target.whole_blocks || sizing.recipe.nearest {
        return 0;
    }
    let resampling = super::TextureSettings { resize: Some(Resize::Blocks), ..settings.clone() };
    let in_blocks = || {
        let container = Recipe::new(resampling.clone(), target.clone()).ok()?.container;
        let recipe = Recipe { settings: resampling, container, ..sizing.recipe.clone() };
        let (kept_sizing, sizing) = (sizing, Sizing { recipe: &recipe, ..*sizing });
        let format = Some(format::automatic(&sizing, needs).ok()?)
            .filter(|&format| format.is_compressed() && sizing.suits(format) && !kept_sizing.suits(format))?;
        let Fitted { size: [width, height, _], levels, .. } = sizing.fit(format, &mut Vec::new()).ok()?;
        Some(Desc { format, width, height, levels, ..*kept }.gpu_bytes())
    };
    in_blocks().map_or(0, |bytes| kept.gpu_bytes().saturating_sub(bytes))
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
