//! What is known of an image before any rule is applied: from its name, a model's material or a data file.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use hotpot_cook::data_file::{Content, Reference};
use hotpot_cook::texture::usage::{self, Guess, Reason, Siblings};
use hotpot_cook::texture::{SizeRule, Usage};
use serde::{Deserialize, Serialize};

use super::Project;
use crate::manifest::keys::{self, Setting};
use crate::{locked, paths};

/// Images with equal hints and equal rules share a step.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Hint {
    pub name: Option<(Guess, Reason)>,
    pub role: Role,
    /// How a `.glb` refers to the image, if one does.
    pub glb: Option<GlbForm>,
}

/// What uses an image.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Role {
    /// The game's own code, as far as hotpot knows.
    #[default]
    Loose,
    /// The same, and it reads the markers in the image's border.
    NinePatch,
    Slot(Slot),
    Page(Page),
}

/// How a model's material uses an image.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Slot {
    pub usage: Usage,
    /// The bits of a float.
    pub alpha_cutoff: Option<u32>,
    pub ignores_alpha: bool,
    /// glTF takes an image's texels as they are stored, whatever its profile or its name says.
    pub ignores_metadata: bool,
    pub nearest: bool,
    /// Indices into [`WRAPS`].
    pub wrap: [u8; 2],
}

pub const WRAPS: [&str; 3] = ["repeat", "clamp", "mirror"];

/// What data files say of an image in which they name places.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Page {
    /// The usage, where a data file gives one.
    usage: Option<Usage>,
    premultiplied: Option<bool>,
    /// Whether every texel has to stay as it is.
    is_exact: bool,
    /// Whether it holds a font's glyphs, which engines cut out on the CPU.
    pub is_font: bool,
}

/// The form in which a `.glb` can refer to an image.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum GlbForm {
    /// Any texture in the platform's own container.
    Native,
    /// ETC1S or UASTC, which is all that `KHR_texture_basisu` allows, or else an image file.
    Basis,
    /// A PNG file or, if `jpeg`, a JPEG source as it is.
    ImageFile { jpeg: bool },
}

impl Page {
    /// Adds what one more data file says.
    pub fn add(&mut self, reference: &Reference) {
        let usage = match reference.content {
            Content::Color => None,
            Content::NormalMap => Some(Usage::Normal),
            Content::DistanceField | Content::PackedChannels => Some(Usage::Data),
        };
        self.usage = self.usage.or(usage);
        self.premultiplied = self.premultiplied.or(reference.premultiplied);
        // A block format would blur a colour key, put bumps in the outlines of a distance field, and leak
        // colour into premultiplied texels that are transparent, where blending adds it to the picture.
        self.is_exact |= reference.premultiplied == Some(true);
        self.is_exact |= reference.nearest || reference.color_key.is_some() || usage == Some(Usage::Data);
    }

    pub fn says_premultiplied(&self) -> bool {
        self.premultiplied.is_some()
    }
}

impl Hint {
    pub fn of_name(name: Option<(Guess, Reason)>) -> Self {
        Self { name, ..Self::default() }
    }

    pub fn size_rule(&self) -> SizeRule {
        match self.role {
            Role::Loose | Role::NinePatch => SizeRule::Keep,
            Role::Slot(_) => SizeRule::Free,
            Role::Page(_) => SizeRule::Fixed,
        }
    }

    pub fn is_nearest(&self) -> bool {
        match self.role {
            Role::Loose => false,
            Role::NinePatch => true,
            Role::Slot(slot) => slot.nearest,
            Role::Page(page) => page.is_exact,
        }
    }

    /// The settings that the hint stands for. A usage that the texels have yet to confirm is not among them.
    pub fn settings(self) -> Vec<Setting> {
        let mut settings = Vec::new();
        let mut set = |key, value: serde_json::Value, from: &str| {
            settings.push(Setting::new(&keys::TEXTURE, key, value, from))
        };
        if let Some((guess, reason)) = self.name {
            if guess.check.is_none() {
                set("usage", guess.usage.to_string().into(), &format!("its name: {reason}"));
            }
            if guess.green_down {
                set("source-normal-y", "down".into(), "its name");
            }
        }
        match self.role {
            Role::Loose | Role::NinePatch => {}
            Role::Slot(Slot { usage, alpha_cutoff, ignores_alpha, ignores_metadata, wrap, .. }) => {
                let wrap = wrap.map(|mode| WRAPS[usize::from(mode)]).join(",");
                let values = [
                    ("usage", Some(usage.to_string().into())),
                    ("wrap", Some(wrap.into())),
                    ("alpha-cutoff", alpha_cutoff.map(|bits| f32::from_bits(bits).into())),
                    ("swizzle", ignores_alpha.then(|| "rgb1".into())),
                    // MTL and FBX have one slot for normal maps and bump maps, and give no scale in texels.
                    ("bump", (usage == Usage::Normal).then(|| 4.into())),
                    ("metadata", ignores_metadata.then(|| false.into())),
                ];
                for (key, value) in values {
                    value.into_iter().for_each(|value| set(key, value, "a model's material"));
                }
            }
            Role::Page(Page { usage, premultiplied, .. }) => {
                let from = "a data file that names it";
                usage.into_iter().for_each(|usage| set("usage", usage.to_string().into(), from));
                premultiplied.into_iter().for_each(|is_so| set("source-premultiplied", is_so.into(), from));
            }
        }
        settings
    }
}

/// The names in each folder, indexed when a name there first needs its siblings to be understood.
#[derive(Default)]
pub struct Folders(Mutex<HashMap<String, Arc<Siblings>>>);

impl Folders {
    /// What the name of the image at `path` says that it is.
    pub fn guess(&self, project: Project, path: &str) -> Option<(Guess, Reason)> {
        usage::guess(path, || {
            let (mut folders, folder) = (locked(&self.0), paths::split(path).0);
            if let Some(resources) = project.manifest.resources.as_ref().filter(|_| folders.is_empty()) {
                let mut inputs =
                    Vec::from_iter(resources.iter().map(|resource| paths::split(&resource.input)));
                inputs.sort_unstable();
                for inputs in inputs.chunk_by(|a, b| a.0 == b.0) {
                    folders
                        .insert(inputs[0].0.into(), Siblings::new(inputs.iter().map(|input| input.1)).into());
                }
            }
            let list = || {
                let (prefix, listed) = (paths::join(folder, ""), &project.sources.listed);
                let within = listed[listed.partition_point(|source| *source.path < *prefix)..].iter();
                let names = within.map_while(|source| source.path.strip_prefix(&prefix));
                Siblings::new(names.filter(|name| !name.contains('/'))).into()
            };
            folders.entry(folder.into()).or_insert_with(list).clone()
        })
    }
}
