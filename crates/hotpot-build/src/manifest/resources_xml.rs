//! Reading `Resources.xml`, which lists each resource with the command that makes it.

use roxmltree::{Document, Node};
use serde_json::Value;

use super::keys::{self, Keys, Setting};
use super::text::{Text, unknown};
use super::{Kind, Resource, Scope};
use crate::error::Result;
use crate::paths;

const COMMANDS: [&str; 4] = ["copy", "pngToPVR", "texture", "mesh"];
const ATTRIBUTES: [&str; 7] = ["alias", "type", "command", "input", "output", "platform", "not_platform"];

pub fn read(text: &Text) -> Result<Vec<Resource>> {
    let document = Document::parse(&text.content).map_err(|error| {
        let earlier_lines = text.content.split_inclusive('\n').take(error.pos().row as usize - 1);
        let start = earlier_lines.map(str::len).sum();
        text.mistake(start..start, error)
    })?;
    let root = document.root_element();
    expect_element(text, root, "gailresources")?;
    root.descendants().skip(1).filter(Node::is_element).map(|node| resource(text, node)).collect()
}

fn expect_element(text: &Text, node: Node, name: &str) -> Result<()> {
    let start = node.range().start + 1;
    match node.tag_name().name() {
        found if found == name => Ok(()),
        found => Err(text.mistake(start..start + found.len(), unknown("element", found, [name]))),
    }
}

fn resource(text: &Text, node: Node) -> Result<Resource> {
    expect_element(text, node, "resource")?;
    let origin = text.place(&node.range());
    let mistake = |name, message: String| {
        text.mistake(
            node.attribute_node(name).map_or(node.range(), |attribute| attribute.range_value()),
            message,
        )
    };
    let required =
        |name| node.attribute(name).ok_or_else(|| mistake(name, format!("this resource needs `{name}`")));

    let (mut settings, mut implied_preset) = (Vec::new(), None);
    let (kind, keys): (_, &[&'static Keys]) = match required("command")? {
        "copy" => (Kind::Copy, &[]),
        "texture" => (Kind::Texture, &[&keys::TEXTURE]),
        "mesh" => (Kind::Mesh, &[&keys::MESH]),
        "pngToPVR" => {
            let implied = [("format", "pvrtc-4"), ("container", "pvr")];
            settings.extend(implied.map(|(key, value)| Setting::new(&keys::TEXTURE, key, value, &origin)));
            implied_preset = Some("ios");
            (Kind::Texture, &[&keys::TEXTURE])
        }
        other => return Err(mistake("command", unknown("command", other, COMMANDS))),
    };
    for attribute in node.attributes().filter(|attribute| !ATTRIBUTES.contains(&attribute.name())) {
        // The format's own attributes are spelt with underscores, so settings may be too.
        let key = attribute.name().replace('_', "-");
        if !keys.iter().any(|keys| keys.has(&key)) {
            let valid = keys.iter().flat_map(|keys| keys.names()).chain(ATTRIBUTES);
            return Err(text.mistake(attribute.range_qname(), unknown("attribute", attribute.name(), valid)));
        }
        let check = |value: &Value| Setting::check(keys, &key, value, &text.place(&attribute.range()));
        let typed = serde_json::from_str(attribute.value()).ok().and_then(|value| check(&value).ok());
        let checked = typed.map_or_else(|| check(&attribute.value().into()), Ok);
        settings.extend(checked.map_err(|cause| mistake(attribute.name(), cause))?);
    }

    let written = required("output")?;
    let outside = || mistake("output", format!("`{written}` is not a path inside the output folder"));
    let output = paths::confined(written).ok_or_else(outside)?;
    if kind == Kind::Mesh {
        let is_glb = paths::split_extension(&output).1.eq_ignore_ascii_case("glb");
        settings
            .insert(0, Setting::new(&keys::MESH, "container", if is_glb { "glb" } else { "hmesh" }, &origin));
    }
    let input =
        paths::resolve("", node.attribute("input").unwrap_or(written)).filter(|input| !input.is_empty());
    let input = input
        .ok_or_else(|| mistake("input", "expected the path of a file, relative to the manifest".into()))?;
    let names = |attribute| {
        let words = node.attribute(attribute)?.split(|c: char| c == ',' || c.is_whitespace());
        Some(words.filter(|word| !word.is_empty()).map(String::from).collect::<Vec<_>>())
            .filter(|names| !names.is_empty())
    };
    Ok(Resource {
        alias: node.attribute("alias").filter(|alias| !alias.is_empty()).map(String::from),
        type_name: node.attribute("type").unwrap_or_default().into(),
        input,
        output,
        kind,
        implied_preset,
        scope: Scope { only: names("platform"), except: names("not_platform").unwrap_or_default() },
        settings,
        origin,
    })
}
