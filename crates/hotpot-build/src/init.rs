//! A first manifest, from a look at a folder.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::error::{At, Error, Result};
use crate::manifest::{DEFAULT_OUT, Kind, Manifest, TOML_NAME, patterns};
use crate::plan::kind_of;
use crate::{paths, sources};

/// The names that projects give to their folder of sources.
const SOURCE_FOLDERS: [&str; 6] = ["assets", "art", "content", "resources", "res", "data"];

/// Writes a short, commented `hotpot.toml` that suits what is in `folder`, for `platforms` or else for
/// `desktop`. It never replaces a manifest. Gives the file's path.
pub fn init(folder: &Path, platforms: &[String]) -> Result<PathBuf> {
    if let Some(existing) = Manifest::find(folder) {
        return Err(Error::at(&existing, "there is a manifest already"));
    }
    let platforms = Manifest::default().select(platforms)?;
    std::fs::create_dir_all(folder).at(folder)?;
    let root = paths::real(folder).at(folder)?;
    let files = sources::list(&root, &[root.join(DEFAULT_OUT)]).files;
    let assets: Vec<_> =
        files.iter().filter(|path| kind_of(path) != Kind::Copy && !path.ends_with(".lua")).collect();
    let count_in = |folder: &str| {
        assets.iter().filter(|path| path.split_once('/').is_some_and(|(top, _)| top == folder)).count()
    };
    let tops = files.iter().filter_map(|path| Some(path.split_once('/')?.0));
    let mut usual: Vec<_> =
        tops.filter(|top| SOURCE_FOLDERS.iter().any(|name| top.eq_ignore_ascii_case(name))).collect();
    usual.dedup();
    let source = usual.into_iter().find(|top| count_in(top) * 2 >= assets.len());

    let mut text = String::from(
        "# Run `hotpot build` here. `hotpot build --explain` shows where each setting comes from.\n\n",
    );
    text += &match source {
        Some(source) => format!("source = {}\n", quoted(source)),
        None => "# source = \"assets\"     # by default, this folder\n".into(),
    };
    text += &format!("out = \"{DEFAULT_OUT}\"\n");
    for platform in platforms {
        text += &format!(
            "\n[platform.{}]\n# max-size = 2048       # any setting can go here, or in a rule\n",
            platform.name
        );
        text += "# ids = [\"c\", \"rust\"]   # a constant for each asset\n";
    }

    let prefix = source.map(|source| format!("{source}/")).unwrap_or_default();
    let images = assets
        .iter()
        .filter(|path| kind_of(path) == Kind::Texture)
        .filter_map(|path| path.strip_prefix(&prefix));
    let mut telling = BTreeMap::new();
    for path in images {
        let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        telling.extend(folders.filter_map(|folder| Some((folder, advice(folder)?))).next());
    }
    text.extend(telling.values().map(|advice| format!("\n{advice}")));
    if telling.is_empty() {
        text += "\n# Later rules override earlier ones, key by key.\n# [[rule]]\n# match = \"ui/**\"\n# usage = \"ui\"\n";
    }
    let file = folder.join(TOML_NAME);
    std::fs::File::create_new(&file).and_then(|mut new| new.write_all(text.as_bytes())).at(&file)?;
    Ok(file)
}

/// A table for a folder of images whose name says what they are.
fn advice(folder: &str) -> Option<String> {
    let pattern = quoted(&format!("{}/**", patterns::escape(folder)));
    let rule = |why, usage| format!("# {why}\n[[rule]]\nmatch = {pattern}\nusage = \"{usage}\"\n");
    match &*paths::fold(paths::split(folder).1).replace(['-', '_', ' '], "") {
        "ui" | "gui" | "hud" | "icons" => {
            Some(rule("Drawn at its own size: no mips, and never resampled.", "ui"))
        }
        "pixelart" => Some(rule("Every texel kept exactly.", "pixel-art")),
        "normals" | "normalmaps" => Some(rule("Directions, not colours.", "normal")),
        "sprites" => Some(format!(
            "# To pack these into an atlas:\n# [[atlas]]\n# name = {}\n# match = {pattern}\n",
            quoted(folder)
        )),
        _ => None,
    }
}

/// A TOML string on one line, which JSON's escapes give.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}
