//! The keys of each table in a manifest. The structs that hold them also check values and give the
//! schema, so the three cannot disagree.

use std::path::PathBuf;
use std::sync::LazyLock;

use hotpot_cook::atlas::AtlasSettings;
use hotpot_cook::mesh::MeshSettings;
use hotpot_cook::texture::{PRESETS, TextureSettings};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::text::unknown;
use super::{Kind, Language};
use crate::budget::OverBudget;
use crate::pack::PackCompression;

#[derive(Deserialize, JsonSchema)]
pub struct TopKeys {
    /// The folder of source assets, relative to the manifest. By default, the manifest's own folder.
    pub source: Option<PathBuf>,
    /// The output folder, relative to the manifest. By default, `cooked`.
    pub out: Option<PathBuf>,
    /// Folders besides the source folder that models may refer to, relative to the manifest.
    pub allow: Option<Words>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct PlatformKeys {
    /// The preset that chooses formats and says what the target loads. By default, the platform's name.
    pub preset: Option<String>,
    /// The languages in which to write a constant for each asset.
    pub ids: Option<Vec<Language>>,
    /// Also write all of the platform's files as one `.hpak` file beside its folder.
    pub pack: Option<bool>,
    /// How the pack's entries are compressed. By default, not at all.
    pub pack_compression: Option<PackCompression>,
    /// The most GPU memory that the platform's textures and meshes may take together, such as "24 MiB".
    #[schemars(with = "Option<String>")]
    pub budget: Option<Size>,
    /// What to do when they need more. By default, fail.
    pub over_budget: Option<OverBudget>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct ScopeKeys {
    /// Apply on these platforms alone.
    pub platforms: Option<Words>,
    /// Apply on every platform but these.
    pub not_platforms: Option<Words>,
}

#[derive(Deserialize, JsonSchema)]
pub struct MatchKeys {
    /// Patterns for paths within the source folder. `*` stays within a folder and `**` crosses them.
    #[serde(rename = "match")]
    pub patterns: Option<Words>,
}

#[derive(Deserialize, JsonSchema)]
pub struct RuleKeys {
    /// What to do with the files, whatever their extension.
    pub kind: Option<Kind>,
    /// Leave the files out of the build.
    pub skip: Option<bool>,
    /// The further images of one texture, in order: faces, layers, levels or the sources of `channels`.
    /// Paths are relative to the matched file, and `*` stands for what `*` matched in its name.
    pub with: Option<Words>,
    /// What to call a texture that has `with`, in place of its first image: a path as in `with`, without
    /// an extension.
    pub name: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[expect(dead_code, reason = "the budget reads these from a task's settings")]
pub struct ShareKeys {
    /// How much these textures' loss counts when fitting to a budget. By default, 1.
    #[schemars(with = "Option<f64>")]
    pub weight: Option<Weight>,
    /// Keep these textures' format and size when fitting to a budget.
    pub pin: Option<bool>,
}

#[derive(Deserialize)]
#[serde(try_from = "f64")]
pub struct Weight;

impl TryFrom<f64> for Weight {
    type Error = &'static str;

    fn try_from(weight: f64) -> Result<Self, Self::Error> {
        (0.0..=1e9).contains(&weight).then_some(Self).ok_or("expected a number from 0 to 1e9")
    }
}

/// Bytes, written as a number or with a unit.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub struct Size(pub u64);

impl TryFrom<Value> for Size {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        crate::parse_size(&value.as_str().map_or_else(|| value.to_string(), str::to_owned)).map(Self)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct NameKeys {
    /// The path of the atlas's files within the platform's folder, without their endings.
    pub name: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub enum Words {
    One(String),
    Many(Vec<String>),
}

impl From<Words> for Vec<String> {
    fn from(words: Words) -> Self {
        match words {
            Words::One(word) => vec![word],
            Words::Many(words) => words,
        }
    }
}

/// The keys of one struct, all of which are optional.
pub struct Keys {
    names: fn() -> &'static [&'static str],
    /// The schema of each key, which takes long enough to make that only mistakes ask for it.
    properties: LazyLock<Map<String, Value>>,
    check: fn(Value) -> serde_json::Result<()>,
}

pub static TOP: Keys = Keys::of::<TopKeys>();
pub static REMOTE: Keys = Keys::of::<crate::remote::RemoteSettings>();
pub static PLATFORM: Keys = Keys::of::<PlatformKeys>();
pub static SCOPE: Keys = Keys::of::<ScopeKeys>();
pub static MATCH: Keys = Keys::of::<MatchKeys>();
pub static RULE: Keys = Keys::of::<RuleKeys>();
pub static SHARE: Keys = Keys::of::<ShareKeys>();
pub static NAME: Keys = Keys::of::<NameKeys>();
pub static TEXTURE: Keys = Keys::of::<TextureSettings>();
pub static MESH: Keys = Keys::of::<MeshSettings>();
pub static ATLAS: Keys = Keys::of::<AtlasSettings>();

/// A kind of table: the keys that it takes, and those that it needs.
pub struct Table {
    pub name: &'static str,
    pub keys: &'static [&'static Keys],
    pub required: &'static [&'static str],
}

pub static PLATFORM_TABLE: Table =
    Table { name: "platform", keys: &[&PLATFORM, &TEXTURE, &MESH], required: &[] };
pub static RULE_TABLE: Table =
    Table { name: "rule", keys: &[&MATCH, &SCOPE, &RULE, &SHARE, &TEXTURE, &MESH], required: &["match"] };
pub static ATLAS_TABLE: Table =
    Table { name: "atlas", keys: &[&NAME, &MATCH, &SCOPE, &ATLAS, &TEXTURE], required: &["name", "match"] };
pub static TABLES: [&Table; 3] = [&PLATFORM_TABLE, &RULE_TABLE, &ATLAS_TABLE];

impl Keys {
    const fn of<T: DeserializeOwned + JsonSchema>() -> Self {
        Self {
            names: serde_aux::serde_introspection::serde_introspect::<T>,
            properties: LazyLock::new(|| {
                let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
                let schema = settings.into_generator().into_root_schema_for::<T>();
                schema.get("properties").and_then(Value::as_object).cloned().unwrap_or_default()
            }),
            check: |value| serde_json::from_value::<T>(value).map(drop),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        (self.names)().iter().copied()
    }

    pub fn has(&self, key: &str) -> bool {
        (self.names)().contains(&key)
    }

    /// Puts together the values of this struct's keys among `settings`, of which the last wins.
    pub fn merge<'a, T: DeserializeOwned>(
        &self,
        settings: impl IntoIterator<Item = &'a Setting>,
    ) -> Result<T, String> {
        let own = settings.into_iter().filter(|setting| setting.is_of(self));
        let values = own.map(|setting| (setting.key.clone(), setting.value.clone())).collect();
        serde_json::from_value(Value::Object(values)).map_err(|error| error.to_string())
    }
}

/// A key, a value that is valid for it, and where they were written.
#[derive(Clone)]
pub struct Setting {
    keys: &'static Keys,
    pub key: String,
    pub value: Value,
    pub origin: String,
}

impl Setting {
    /// A setting that is known to be valid.
    pub fn new(keys: &'static Keys, key: &str, value: impl Into<Value>, origin: impl Into<String>) -> Self {
        Self { keys, key: key.into(), value: value.into(), origin: origin.into() }
    }

    /// Makes a setting for each of `among` that has `key` and takes `value`: `container = "glb"` is for
    /// meshes alone. Otherwise says what is wrong with the value.
    pub fn check(
        among: &[&'static Keys],
        key: &str,
        value: &Value,
        origin: &str,
    ) -> Result<Vec<Self>, String> {
        let (mut settings, mut cause, mut words) = (Vec::new(), String::new(), Vec::new());
        for &keys in among.iter().filter(|keys| keys.has(key)) {
            match (keys.check)(json!({ key: value })) {
                Ok(()) if value.is_null() => cause = "expected a finite number".into(),
                Ok(()) => settings.push(Self::new(keys, key, value.clone(), origin)),
                Err(error) => cause = error.to_string(),
            }
        }
        if !settings.is_empty() {
            return Ok(settings);
        }
        let schemas = among.iter().filter_map(|keys| keys.properties.get(key));
        schemas.for_each(|schema| collect_words(schema, &mut words));
        let given = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        Err(
            match given
                .iter()
                .filter_map(Value::as_str)
                .find(|word| !words.is_empty() && !words.contains(word))
            {
                Some(word) => unknown(key, word, words),
                None => format!("invalid `{key}`: {cause}"),
            },
        )
    }

    pub fn is_of(&self, keys: &Keys) -> bool {
        std::ptr::eq(self.keys, keys)
    }
}

/// Gathers every word that a schema allows.
fn collect_words<'a>(schema: &'a Value, words: &mut Vec<&'a str>) {
    match schema {
        Value::Array(schemas) => schemas.iter().for_each(|schema| collect_words(schema, words)),
        Value::Object(object) => {
            words.extend(object.get("const").and_then(Value::as_str));
            words.extend(
                object.get("enum").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str),
            );
            object.values().for_each(|schema| collect_words(schema, words));
        }
        _ => {}
    }
}

/// The JSON schema of `hotpot.toml`, for editors.
pub fn schema() -> Value {
    let mut properties = TOP.properties.clone();
    properties.extend(REMOTE.properties.clone());
    for table in TABLES {
        let mut keys = Map::new();
        for (key, schema) in table.keys.iter().flat_map(|keys| keys.properties.iter()) {
            let both = |first| json!({ "anyOf": [first, schema] });
            let schema = keys.remove(key).map_or_else(|| schema.clone(), both);
            keys.insert(key.clone(), schema);
        }
        if let Some(preset) = keys.get_mut("preset") {
            preset["enum"] = json!(PRESETS);
        }
        let one = json!({"type": "object", "properties": keys, "required": table.required, "additionalProperties": false});
        let many = if table.name == PLATFORM_TABLE.name {
            json!({"type": "object", "additionalProperties": one})
        } else {
            json!({"type": "array", "items": one})
        };
        properties.insert(table.name.into(), many);
    }
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "hotpot.toml",
        "type": "object",
        "properties": properties,
        "additionalProperties": false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_schema_has_the_keys_that_are_read() {
        for keys in TABLES.iter().flat_map(|table| table.keys).chain([&&TOP, &&REMOTE]) {
            assert!(keys.names().count() > 0 && keys.names().all(|name| keys.properties.contains_key(name)));
            assert!(keys.properties.keys().all(|name| keys.has(name)));
        }
    }
}
