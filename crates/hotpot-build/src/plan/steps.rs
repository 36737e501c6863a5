//! From the settings that apply to a file to the method that cooks it, with the origin of each value.

use std::collections::HashMap;
use std::sync::Arc;

use hotpot_cook::mesh::{self, GlbImage};
use hotpot_cook::texture::{self, Container, Format, ImageFile, Loads, SizeRule, TextureSettings, Usage};
use hotpot_runtime::PixelFormat;

use super::hint::{GlbForm, Hint, Role};
use super::task::Step;
use crate::budget::OverBudget;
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

/// A step and the extension of what it makes, or why the settings cannot be met.
pub type Resolved = Result<(Arc<Step>, &'static str), String>;

type TextureKey = (usize, Hint, Option<ImageFile>);

/// Makes steps for one platform, each once.
pub struct Steps<'a> {
    platform: &'a Platform,
    salt: &'a str,
    copy: Arc<Step>,
    /// By the selection's address, which is held so that no other can take it.
    textures: HashMap<TextureKey, (Arc<Selection<'a>>, Resolved)>,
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

    /// The step for an image, in the usual container or in an image `file`.
    pub fn texture(
        &mut self,
        selection: &Arc<Selection<'a>>,
        hint: Hint,
        file: Option<ImageFile>,
    ) -> Resolved {
        let key = (Arc::as_ptr(selection).addr(), hint, file);
        if let Some((_, resolved)) = self.textures.get(&key) {
            return resolved.clone();
        }
        let resolved = self.texture_recipe(selection, hint).map(|(mut recipe, mut origins)| {
            origins.extend(self::origins(&keys::SHARE, &selection.settings));
            if let Some(file) = file {
                recipe = recipe.in_image_file(file);
                origins.retain(|origin| !["container", "mips", "zstd"].contains(&&*origin.key));
                add_default(
                    &mut origins,
                    "container",
                    file.extension().into(),
                    "the image, which is not compressed",
                );
            }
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
    ) -> Result<(texture::Recipe, Vec<Origin>), String> {
        let preset = selection.preset.unwrap_or(&self.platform.preset);
        let mut target = texture::Target::preset(preset).ok_or("unknown preset")?;
        let mut hinted = hint.settings();
        // A rule that says what the image is knows better whether its alpha counts.
        if selection.settings.iter().any(|setting| setting.key == "usage") {
            hinted.retain(|setting| setting.key != "swizzle");
        }
        let mut layers: Vec<_> = hinted.iter().chain(selection.settings.iter().copied()).collect();
        let mut leave_out = |keys: &[&str]| layers.retain(|setting| !keys.contains(&&*setting.key));
        if let Some(form) = hint.glb {
            // glTF fixes these, whatever the platform's other textures do.
            leave_out(&["flip-y", "premultiply", "srgb", "shape"]);
            if matches!(form, GlbForm::ImageFile { .. }) {
                leave_out(&["format", "mips", "zstd", "rdo"]);
                layers.retain(|setting| setting.key != "container" || setting.value == "png");
            }
            limit_to_glb(&mut target, form);
        } else if let Role::Page(page) = hint.role {
            // The data file's word on these holds.
            leave_out(&["max-size", "resize"]);
            leave_out(if page.says_premultiplied() { &["premultiply"] } else { &[] });
        }
        let settings: TextureSettings = keys::TEXTURE.merge(layers.iter().copied())?;
        let mut origins = origins(&keys::TEXTURE, &layers);
        let recipe = texture::Recipe::named(settings, target, hint.name.map(|(guess, _)| guess));
        let mut recipe = recipe.map_err(|error| with_origins(&error.message, &origins))?;
        let is_font = matches!(hint.role, Role::Page(page) if page.is_font);
        let is_left_open = recipe.settings.container.is_none() && recipe.fixed_format().is_none();
        if is_font && is_left_open && recipe.target.image_files.contains(&ImageFile::Png) {
            recipe = recipe.in_image_file(ImageFile::Png);
            add_default(
                &mut origins,
                "container",
                "png".into(),
                "a font, which this engine reads only from an image file",
            );
        }
        (recipe.size_rule, recipe.nearest) = (hint.size_rule(), hint.is_nearest());
        if self.platform.budget.is_some_and(|budget| budget.over == OverBudget::Fit) {
            recipe.quality_floor = false;
            // A budget cannot change an output's name, so it must not be that of an image file.
            if recipe.size_rule == SizeRule::Keep && recipe.target.prefers_image_files {
                recipe.settings.resize.get_or_insert(texture::Resize::Blocks);
            }
        }
        if let Some((guess, reason)) = hint.name.filter(|_| recipe.guess.is_some()) {
            let from = format!("its name, if its texels agree: {reason}");
            add_default(&mut origins, "usage", guess.usage.to_string().into(), &from);
        }
        if matches!(hint.glb, Some(GlbForm::ImageFile { .. })) {
            add_default(
                &mut origins,
                "container",
                "png".into(),
                "a .glb, which can refer to nothing better here",
            );
        }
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

/// Narrows what a platform loads to what a `.glb` can refer to.
fn limit_to_glb(target: &mut texture::Target, form: GlbForm) {
    let loads = |container, formats: &[&str]| Loads {
        containers: vec![container],
        formats: formats.iter().map(|&format| format.into()).collect(),
        shapes: Vec::new(),
        srgb_only: false,
    };
    let png = loads(Container::Png, &["l8", "rgb8", "rgba8"]);
    // A glTF loader takes texels as they are stored.
    (target.applies_metadata, target.flat_hdr) = (false, false);
    target.image_files = vec![ImageFile::Png];
    match form {
        GlbForm::Native => target.prefers_image_files = false,
        GlbForm::Basis => {
            target.loads = vec![loads(Container::Ktx2, &["etc1s", "uastc"]), png];
            target.image_files.push(ImageFile::Jpeg);
            target.prefers_image_files = true;
        }
        GlbForm::ImageFile { jpeg } => {
            (target.loads, target.plain) = (vec![png], vec![Format::Fixed(PixelFormat::Rgba8)]);
            target.auto.clear();
            target.image_files.extend(jpeg.then_some(ImageFile::Jpeg));
        }
    }
}

/// Whether a `.glb` that takes `images` can refer to what `step` makes.
pub fn suits_glb(step: &Step, images: &[GlbImage]) -> bool {
    let Recipe::Texture(recipe) = &step.method.recipe else { return false };
    // With `format = auto`, an uncompressed format may be taken wherever one loads.
    let is_basis = recipe.fixed_format().map_or_else(
        || !recipe.target.loads(Container::Ktx2, PixelFormat::Rgba8),
        |format| format.is_basis(),
    );
    match recipe.container {
        Container::Png => true,
        Container::Ktx2 => {
            images.contains(&GlbImage::PlainKtx2) || (images.contains(&GlbImage::Ktx2) && is_basis)
        }
        Container::Dds | Container::DdsLegacy => images.contains(&GlbImage::Dds),
        Container::Ktx | Container::Pvr => false,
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
