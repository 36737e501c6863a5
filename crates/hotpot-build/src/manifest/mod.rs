//! What a project declares, whether in `hotpot.toml`, in `Resources.xml` or by being a plain folder.

mod hotpot_toml;
pub mod keys;
pub mod patterns;
mod resources_xml;
mod text;

use std::path::{Path, PathBuf};

use hotpot_cook::texture::PRESETS;
use keys::Setting;
use patterns::Patterns;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use text::Text;

use crate::error::{At, Error, Result};
use crate::paths;

pub const TOML_NAME: &str = "hotpot.toml";
pub const XML_NAME: &str = "Resources.xml";
pub const DEFAULT_OUT: &str = "cooked";
pub const DEFAULT_PLATFORM: &str = "desktop";

/// What is done with a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// Cook it as a texture.
    Texture,
    /// Cook it as a model.
    Mesh,
    /// Copy it as it is.
    Copy,
}

/// A language for generated IDs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Language {
    /// `<platform>.h`, for C and C++.
    C,
    /// `<platform>.hpp`, with namespaces and `constexpr`.
    #[serde(alias = "c++")]
    Cpp,
    /// `<platform>.rs`.
    Rust,
}

#[derive(Default)]
pub struct Manifest {
    /// The manifest itself, if there is one.
    pub file: Option<PathBuf>,
    pub source: PathBuf,
    pub out: PathBuf,
    pub allow: Vec<PathBuf>,
    pub remote: crate::remote::RemoteSettings,
    pub platforms: Vec<Platform>,
    pub rules: Vec<Rule>,
    pub atlases: Vec<Atlas>,
    pub patterns: Patterns,
    /// In `Resources.xml`, the whole list of assets: no folder is scanned.
    pub resources: Option<Vec<Resource>>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Platform {
    pub name: String,
    pub preset: String,
    pub ids: Vec<Language>,
    /// Whether it has a pack, and how that is compressed.
    pub pack: Option<crate::pack::PackCompression>,
    pub budget: Option<crate::budget::Budget>,
    pub settings: Vec<Setting>,
}

/// The platforms on which something applies.
#[derive(Default)]
pub struct Scope {
    only: Option<Vec<String>>,
    except: Vec<String>,
}

impl Scope {
    pub fn includes(&self, platform: &str) -> bool {
        let names = |list: &Vec<String>| list.iter().any(|name| name == platform);
        self.only.as_ref().is_none_or(names) && !names(&self.except)
    }
}

pub struct Rule {
    pub scope: Scope,
    pub kind: Option<Kind>,
    pub skip: Option<bool>,
    pub with: Option<With>,
    pub settings: Vec<Setting>,
}

/// How a rule makes one texture of each file that it matches and some others.
pub struct With {
    pub paths: Vec<String>,
    pub name: Option<String>,
    /// What comes before and after the `*` in the file name of each of the rule's patterns.
    pub affixes: Vec<(String, String)>,
    pub origin: String,
}

pub struct Atlas {
    pub name: String,
    pub scope: Scope,
    pub settings: Vec<Setting>,
}

pub struct Resource {
    pub alias: Option<String>,
    pub type_name: String,
    pub input: String,
    pub output: String,
    pub kind: Kind,
    /// The preset that the command implies on a platform that is not named after one.
    pub implied_preset: Option<&'static str>,
    pub scope: Scope,
    pub settings: Vec<Setting>,
    pub origin: String,
}

impl Manifest {
    /// Reads a manifest, the one in a folder, or a plain folder.
    pub fn open(path: &Path) -> Result<Self> {
        let file = if path.metadata().at(path)?.is_dir() { Self::find(path) } else { Some(path.to_owned()) };
        let Some(file) = file else { return Ok(Self::plain(path)) };
        let folder = file.parent().unwrap_or(Path::new(""));
        let mut manifest = Self { file: Some(file.clone()), ..Self::plain(folder) };
        match &*file.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase() {
            "toml" => hotpot_toml::read(&Text::read(&file)?, folder, &mut manifest)?,
            "xml" => manifest.resources = Some(resources_xml::read(&Text::read(&file)?)?),
            _ => return Err(Error::at(path, format!("expected a folder, {TOML_NAME} or {XML_NAME}"))),
        }
        Ok(manifest)
    }

    /// The manifest in `folder`.
    pub fn find(folder: &Path) -> Option<PathBuf> {
        let folder = if folder == Path::new(".") { Path::new("") } else { folder };
        [TOML_NAME, XML_NAME]
            .map(|name| folder.join(name))
            .into_iter()
            .find(|file| file.is_file() || file.is_symlink())
    }

    fn plain(folder: &Path) -> Self {
        let source = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
        Self { source: source.into(), out: folder.join(DEFAULT_OUT), ..Self::default() }
    }

    /// The platforms with these names, or all of the project's if there are no names.
    pub fn select(&self, names: &[String]) -> Result<Vec<Platform>> {
        if names.is_empty() {
            return if self.platforms.is_empty() {
                self.select(&[DEFAULT_PLATFORM.into()])
            } else {
                Ok(self.platforms.clone())
            };
        }
        let mut selected: Vec<Platform> = Vec::new();
        for name in names {
            let undeclared =
                |preset: &str| Platform { name: name.clone(), preset: preset.into(), ..Platform::default() };
            let platform = match self.platforms.iter().find(|platform| platform.name == *name) {
                Some(platform) => platform.clone(),
                None if is_preset(name) => undeclared(name),
                None if self.resources.is_some() => {
                    check_platform_name(name).map_err(Error::Usage)?;
                    undeclared(DEFAULT_PLATFORM)
                }
                None => return Err(Error::Usage(self.unknown_platform(name))),
            };
            match selected.iter().find(|other| paths::fold(&other.name) == paths::fold(name)) {
                Some(other) if other.name == *name => {}
                Some(other) => return Err(Error::Usage(differ_by_case(name, &other.name))),
                None => selected.push(platform),
            }
        }
        Ok(selected)
    }

    fn unknown_platform(&self, name: &str) -> String {
        let declared = self.platforms.iter().map(|platform| &*platform.name);
        text::unknown("platform", name, declared.chain(PRESETS))
    }
}

pub fn is_preset(name: &str) -> bool {
    PRESETS.contains(&name)
}

/// A platform's name is that of a folder, and the stem of the files beside it.
pub fn check_platform_name(name: &str) -> std::result::Result<(), String> {
    if !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)) {
        Ok(())
    } else {
        Err(format!("`{name}` cannot name a platform: use letters, digits, `-` and `_`"))
    }
}

fn differ_by_case(one: &str, other: &str) -> String {
    format!("platforms `{one}` and `{other}` would share a folder where case is ignored: rename one")
}
