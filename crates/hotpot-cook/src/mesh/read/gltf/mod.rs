//! glTF 2.0, as JSON or binary.
//!
//! The JSON is walked directly, so that quantised and compressed files load, and so that cameras,
//! lights, extras and material extensions can pass through to a `.glb` untouched.

mod animation;
mod data;
mod flat;
mod json;
mod materials;
mod meshes;
mod nodes;
mod placing;

use data::Data;
use json::Json;
pub use materials::{SLOTS, WRAPS};
pub use meshes::attribute_name;
use serde_json::{Value, json};

use super::Wanted;
use super::text::bom_length;
use crate::error::bail;
use crate::mesh::scene::{Passthrough, Scene};
use crate::mesh::{Files, Space, instances, prune};
use crate::{Error, Result};

const LIGHTS: &str = "KHR_lights_punctual";
const VISIBILITY: &str = "KHR_node_visibility";

fn is_understood(extension: &str) -> bool {
    let others = [
        "KHR_mesh_quantization",
        "KHR_texture_transform",
        instances::EXTENSION,
        prune::VARIANTS,
        animation::POINTER,
        LIGHTS,
        VISIBILITY,
    ];
    materials::is_understood(extension) || data::MESHOPT.contains(&extension) || others.contains(&extension)
}

pub fn read(bytes: &[u8], files: &dyn Files, wanted: Wanted) -> Result<Scene> {
    let (text, binary_chunk) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
    let mut root: Value = serde_json::from_slice(&text[bom_length(text)..]).map_err(|error| {
        let line = binary_chunk.is_none().then_some(error.line() as u64);
        Error { line, ..Error::new(format_args!("not valid glTF JSON: {error}")) }
    })?;
    root.sort_all_objects();
    let root = Json { value: &root, name: "" };
    let asset = root.get("asset");
    // A later minor version loads as 2.0 does, unless it says otherwise.
    if let Some(least) = asset.get("minVersion").value.as_str().filter(|least| *least > "2.0") {
        bail!("it needs glTF {least}, which is not supported: export it as glTF 2.0");
    }
    match asset.get("version").text() {
        version if version.split('.').next() == Some("2") => {}
        "" => bail!("not a glTF file: it has no `asset.version`"),
        version => bail!("glTF {version} is not supported: export it as glTF 2.0"),
    }
    let unknown = |list| {
        root.get(list)
            .items()
            .map(Json::text)
            .filter(|name| !is_understood(name))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let (required, used) = (unknown("extensionsRequired"), unknown("extensionsUsed"));
    if !required.is_empty() {
        bail!("it needs {required}, which hotpot does not read: export it without");
    }

    let data = Data::new(root, binary_chunk, bytes.len(), files);
    let mut scene = Scene { space: Space::GLTF, companions: data.companions()?, ..Scene::default() };
    if !used.is_empty() {
        scene.warn(format!("these extensions are not supported, and are left out: {used}"));
    }
    materials::read(&data, &mut scene)?;
    if wanted == Wanted::Materials {
        prune::empty_materials(&mut scene, &placing::reached_materials(root));
    } else {
        scene.passthrough = passthrough(root, &["extras", "cameras"], &[LIGHTS, prune::VARIANTS]);
        scene.asset = passthrough(asset, &["copyright", "extras"], &[]);
        meshes::read(&data, &mut scene)?;
        nodes::read(&data, &mut scene)?;
        animation::read(&data, &mut scene)?;
        placing::arrange(&data, &mut scene)?;
    }
    Ok(scene)
}

/// The JSON and the binary data of a `.glb`.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let word = |at: usize| {
        bytes.get(at..).and_then(<[u8]>::first_chunk).map(|word| u32::from_le_bytes(*word) as usize)
    };
    let chunk = |at: usize| bytes.get(at + 8..)?.get(..word(at)?);
    if word(4).is_some_and(|version| version != 2) {
        bail!("only version 2 of binary glTF is supported: export it as glTF 2.0");
    }
    let Some(text) = chunk(12).filter(|_| word(8).is_some_and(|size| size <= bytes.len())) else {
        bail!("the file is cut short")
    };
    let next = 20 + text.len();
    let binary = chunk(next).filter(|_| &bytes[next + 4..next + 8] == b"BIN\0");
    // Some exporters pad the JSON with zeros.
    Ok((&text[..text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)], binary))
}

/// Those of an object's `properties` and `extensions` that it has.
fn passthrough(object: Json, properties: &[&str], extensions: &[&str]) -> Passthrough {
    let pick = |object: Json, names: &[&str]| -> Passthrough {
        let is_empty =
            |value: &Value| *value == json!({}) && object.name != "extensions" || *value == json!([]);
        let picked = object
            .properties()
            .filter(|property| names.contains(&property.name) && !is_empty(property.value));
        picked.map(|property| (property.name.to_owned(), property.value.clone())).collect()
    };
    let (mut kept, extensions) = (pick(object, properties), pick(object.get("extensions"), extensions));
    if !extensions.is_empty() {
        kept.insert("extensions".into(), extensions.into());
    }
    kept
}
