//! Settings that cannot change a texture, so that they can be warned of.

use hotpot_runtime::PixelFormat;

use super::{Container, Format, Recipe, Resize, TextureSettings, Usage};

impl Recipe {
    /// A warning for each of the `given` settings that changed nothing in textures of these formats.
    pub fn idle_settings(&self, given: &TextureSettings, formats: &[PixelFormat]) -> Vec<String> {
        let given = serde_json::to_value(given).unwrap_or_default();
        let keys = given.as_object().into_iter().flat_map(|given| given.keys());
        keys.filter_map(|key| Some(format!("{key} has no effect: {}", self.why_idle(key, formats)?)))
            .collect()
    }

    /// Why the setting `key` changes nothing, or `None` if it may change something. `cooked` has the formats
    /// that came out, and is empty before cooking.
    pub fn why_idle(&self, key: &str, cooked: &[PixelFormat]) -> Option<String> {
        use PixelFormat::*;
        let formats = match (cooked, self.fixed_format()) {
            ([], Some(format)) => vec![format],
            ([], None) => self.possible_formats(),
            _ => cooked.iter().copied().map(Format::setting_for).collect(),
        };
        let only_for = |applies: fn(PixelFormat) -> bool, which: &str| {
            let first = formats.first().filter(|_| !formats.iter().copied().any(applies))?;
            Some(format!("it applies to {which}, not to {first}"))
        };
        let usages = self.possible_usages();
        let only_usage = |applies: fn(Usage) -> bool, which: &str| {
            (!usages.iter().copied().any(applies))
                .then(|| format!("it applies to {which}, not to usage {}", usages[0]))
        };
        let is_png = self.container == Container::Png;
        match key {
            "rdo" => only_for(|format| matches!(format, Bc1 | Bc1a | Bc3 | Bc7), "bc1, bc3 and bc7"),
            "dither" => only_for(|format| matches!(format, Rgb565 | Rgba4444 | Rgba5551), "16-bit formats"),
            "metric" => only_for(
                |format| format.is_compressed() && format.info().channels.len() >= 3 && format != Bc6h,
                "block formats that hold 8-bit colour",
            ),
            "effort" if !is_png => only_for(|format| format.is_compressed(), "block formats and PNG"),
            "zstd" => only_for(|format| format != Etc1s, "formats with no compression of their own"),
            "min-psnr" if is_png => Some("a PNG file loses nothing".into()),
            "normal-y" | "source-normal-y" | "bump" => {
                only_usage(|usage| usage == Usage::Normal, "normal maps")
            }
            "alpha-cutoff" if formats.iter().any(|format| matches!(format, Bc1a | Etc2A1 | Rgba5551)) => None,
            "alpha-cutoff" | "srgb" => only_usage(Usage::is_color, "colour"),
            "premultiply" => only_usage(|usage| usage != Usage::Normal, "colour and data"),
            "resize" if self.settings.resize == Some(Resize::Blocks) => {
                let needs_none = !self.target.name.is_empty()
                    && !self.target.whole_blocks
                    && self.target.power_of_two != super::PowerOfTwo::WithMips;
                let any_size = needs_none.then(|| format!("{} needs no whole blocks", self.target.name));
                any_size.or_else(|| only_usage(|usage| !usage.is_exact(), "images that may be resampled"))
            }
            _ => None,
        }
    }

    /// What the image may turn out to be, the likeliest first.
    fn possible_usages(&self) -> Vec<Usage> {
        match self.settings.usage {
            Some(usage) => vec![usage],
            None => self.guess.map(|guess| guess.usage).into_iter().chain([Usage::Color]).collect(),
        }
    }

    /// The formats that `auto` may take, the likeliest first.
    fn possible_formats(&self) -> Vec<PixelFormat> {
        let (target, loads) =
            (&self.target, |format: &PixelFormat| self.target.loads(self.container, *format));
        let usual = self.possible_usages().into_iter().flat_map(|usage| {
            let candidates: Vec<_> = target.candidates(usage).filter(loads).collect();
            // An opaque image takes the first, and one with alpha the first that holds it. Normals have none.
            let with_alpha = candidates.iter().copied().find(|it| it.has_alpha() || usage == Usage::Normal);
            candidates.first().copied().into_iter().chain(with_alpha)
        });
        let is_chosen_by_trial = self.settings.min_psnr.is_some() || !self.quality_floor;
        let ladder = target.ladder.iter().filter_map(Format::fixed).filter(|_| is_chosen_by_trial);
        usual.chain(ladder.filter(loads)).collect()
    }
}
