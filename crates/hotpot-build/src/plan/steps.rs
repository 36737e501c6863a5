//! From the settings that apply to a file to the method that cooks it, with the origin of each value.

use std::collections::HashMap;
use std::sync::Arc;

use hotpot_cook::mesh::{self, GlbImage};
use hotpot_cook::texture::{self, Container, TextureSettings, Usage};
use hotpot_runtime::PixelFormat;
use serde::{Deserialize, Serialize};

use super::task::Step;
use crate::event::Origin;
use crate::job::Recipe;
use crate::manifest::keys::{self, Keys, Setting};
use crate::manifest::{Kind, Platform, With};

/// Everything in a manifest that applies to some files on one platform.
#[derive(Default)]
pub struct Selection<'a> {
    pub kind: Option<Kind>,
    pub skip: bool,
    pub with: Option<&'a With>,
    /// The indices of the rules that apply, and of the atlases that take the files.
    pub rules: Vec<usize>,
    pub atlases: Vec<usize>,
    /// In the order that they override each other.
    pub settings: Vec<&'a Setting>,
    /// The preset, if it is not the platform's.
    pub preset: Option<&'a str>,
}

/// What is known of an image before any rule is applied.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Hint {
    Name(Option<Usage>),
    Slot(Slot),
    /// The same, in a `.glb`.
    GlbSlot(Slot),
}

/// How a model's material uses an image.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Slot {
    pub usage: Usage,
    /// The bits of a float.
    pub alpha_cutoff: Option<u32>,
    pub ignores_alpha: bool,
    /// glTF takes an image's texels as they are stored.
    pub ignores_metadata: bool,
    /// Indices into [`WRAPS`].
    pub wrap: [u8; 2],
}

pub const WRAPS: [&str; 3] = ["repeat", "clamp", "mirror"];

/// A step and the extension of what it makes, or why the settings cannot be met.
pub type Resolved = Result<(Arc<Step>, &'static str), String>;

/// Makes steps for one platform, each once.
pub struct Steps<'a> {
    platform: &'a Platform,
    salt: &'a str,
    copy: Arc<Step>,
    /// By the selection's address, which is held so that no other can take it.
    textures: HashMap<(usize, Hint, bool), (Arc<Selection<'a>>, Resolved)>,
}

/// Mesh settings that many models share. Each has a step of its own, for its links.
pub struct MeshPlan {
    pub settings: mesh::MeshSettings,
    pub target: mesh::Target,
    pub recipe: mesh::Recipe,
    pub origins: Arc<[Origin]>,
}

impl<'a> Steps<'a> {
    pub fn new(platform: &'a Platform, salt: &'a str) -> Self {
        Self {
            platform,
            salt,
            copy: Step::new(Recipe::Copy, Arc::default(), salt),
            textures: HashMap::default(),
        }
    }

    pub fn copy(&self) -> Arc<Step> {
        self.copy.clone()
    }

    pub fn of(&self, recipe: Recipe, origins: Arc<[Origin]>) -> Arc<Step> {
        Step::new(recipe, origins, self.salt)
    }

    /// The step for an image. `as_png` makes it one that any glTF loader takes.
    pub fn texture(&mut self, selection: &Arc<Selection<'a>>, hint: Hint, as_png: bool) -> Resolved {
        let key = (Arc::as_ptr(selection).addr(), hint, as_png);
        if let Some((_, resolved)) = self.textures.get(&key) {
            return resolved.clone();
        }
        let resolved = self.texture_recipe(selection, hint, as_png).map(|(recipe, mut origins)| {
            origins.extend(self::origins(&keys::SHARE, &selection.settings));
            let extension = recipe.extension();
            (self.of(Recipe::Texture(recipe), origins.into()), extension)
        });
        self.textures.insert(key, (selection.clone(), resolved.clone()));
        resolved
    }

    pub fn texture_recipe(
        &self,
        selection: &Selection,
        hint: Hint,
        as_png: bool,
    ) -> Result<(texture::Recipe, Vec<Origin>), String> {
        let preset = selection.preset.unwrap_or(&self.platform.preset);
        let mut target = texture::Target::preset(preset).ok_or("unknown preset")?;
        let mut hinted = hint.settings();
        // A rule that says what the image is knows better whether its alpha counts.
        if selection.settings.iter().any(|setting| setting.key == "usage") {
            hinted.retain(|setting| setting.key != "swizzle");
        }
        let png = Setting::new(
            &keys::TEXTURE,
            "container",
            "png",
            "a .glb, which can refer to nothing better here",
        );
        let mut layers: Vec<_> = hinted.iter().chain(selection.settings.iter().copied()).collect();
        if matches!(hint, Hint::GlbSlot(_)) {
            // glTF fixes these, whatever the platform's other textures do.
            layers.retain(|setting| !["flip-y", "premultiply", "srgb", "shape"].contains(&&*setting.key));
        }
        if as_png {
            layers.retain(|setting| !["format", "mips", "zstd", "rdo", "srgb"].contains(&&*setting.key));
            layers.push(&png);
            target.loads.clear();
        }
        let settings: TextureSettings = keys::TEXTURE.merge(layers.iter().copied())?;
        let mut origins = origins(&keys::TEXTURE, &layers);
        let recipe =
            texture::Recipe::new(settings, target).map_err(|error| with_origins(&error.message, &origins))?;
        let from_preset = format!("the {preset} preset");
        let defaults = [
            ("usage", Usage::Color.to_string(), "the default"),
            ("format", "auto".into(), &from_preset),
            ("container", recipe.container.to_string(), &from_preset),
            ("effort", texture::Effort::Balanced.to_string(), "the default"),
        ];
        for (key, value, from) in defaults {
            add_default(&mut origins, key, value.into(), from);
        }
        Ok((recipe, origins))
    }

    pub fn mesh(&self, selection: &Selection) -> Result<MeshPlan, String> {
        let target = mesh::Target::preset(&self.platform.preset).ok_or("unknown preset")?;
        let settings = keys::MESH.merge(selection.settings.iter().copied())?;
        let mut origins = origins(&keys::MESH, &selection.settings);
        let recipe =
            mesh::Recipe::new(&settings, &target).map_err(|error| with_origins(&error.message, &origins))?;
        let resolved = serde_json::to_value(&recipe).unwrap_or_default();
        for key in ["container", "indices", "vertices", "handedness", "winding", "color-order"] {
            add_default(&mut origins, key, resolved[key].clone(), &format!("the {} preset", target.name));
        }
        Ok(MeshPlan { settings, target, recipe, origins: origins.into() })
    }
}

impl Hint {
    fn settings(self) -> Vec<Setting> {
        let setting =
            |key, value: serde_json::Value, from: &str| Setting::new(&keys::TEXTURE, key, value, from);
        match self {
            Self::Name(usage) => {
                usage.iter().map(|usage| setting("usage", usage.to_string().into(), "its name")).collect()
            }
            Self::Slot(slot) | Self::GlbSlot(slot) => {
                let Slot { usage, alpha_cutoff, ignores_alpha, ignores_metadata, wrap } = slot;
                let wrap = wrap.map(|mode| WRAPS[usize::from(mode)]).join(",");
                let cutoff = alpha_cutoff.map(|bits| ("alpha-cutoff", f32::from_bits(bits).into()));
                let values =
                    [("usage", usage.to_string().into()), ("wrap", wrap.into())].into_iter().chain(cutoff);
                let values = values.chain(ignores_alpha.then(|| ("swizzle", "rgb1".into())));
                // MTL and FBX have one slot for normal maps and bump maps, and give no scale in texels.
                let values = values.chain((usage == Usage::Normal).then(|| ("bump", 4.into())));
                let values = values.chain(ignores_metadata.then(|| ("metadata", false.into())));
                values.map(|(key, value)| setting(key, value, "a model's material")).collect()
            }
        }
    }
}

/// Whether a `.glb` that takes `images` can refer to what `step` makes.
pub fn suits_glb(step: &Step, images: &[GlbImage]) -> bool {
    let Recipe::Texture(recipe) = &step.method.recipe else { return false };
    let usage = recipe.settings.usage.unwrap_or(Usage::Color);
    // Exact images may fall back on an uncompressed format, which `KHR_texture_basisu` forbids.
    let format = recipe
        .fixed_format()
        .or_else(|| recipe.target.candidates(usage).next().filter(|_| !usage.is_exact()));
    match recipe.container {
        Container::Png => true,
        Container::Ktx2 => {
            images.contains(&GlbImage::Ktx2)
                && matches!(format, Some(PixelFormat::Etc1s | PixelFormat::Uastc))
        }
        _ => false,
    }
}

/// The winning value of each of `keys` among `settings`.
pub fn origins(keys: &Keys, settings: &[&Setting]) -> Vec<Origin> {
    let mut origins: Vec<Origin> = Vec::new();
    for Setting { key, value, origin, .. } in settings.iter().filter(|setting| setting.is_of(keys)) {
        origins.retain(|earlier| earlier.key != *key);
        origins.push(Origin { key: key.clone(), value: value.clone(), from: origin.clone() });
    }
    origins
}

fn add_default(origins: &mut Vec<Origin>, key: &str, value: serde_json::Value, from: &str) {
    if origins.iter().all(|origin| origin.key != key) {
        origins.push(Origin { key: key.into(), value, from: from.into() });
    }
}

/// Adds where the settings that a message mentions were made.
fn with_origins(message: &str, origins: &[Origin]) -> String {
    let mentioned = |origin: &&Origin| {
        message.contains(&origin.key) || origin.value.as_str().is_some_and(|word| message.contains(word))
    };
    let places =
        origins.iter().filter(mentioned).map(|Origin { key, from, .. }| format!(" ({key} is from {from})"));
    message.to_owned() + &places.collect::<String>()
}
