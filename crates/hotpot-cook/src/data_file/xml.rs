//! The XML formats: Tiled, Starling (Sparrow) sheets, BMFont, and Cocos2d property lists.

use std::ops::Range;

use roxmltree::{Document, Node, ParsingOptions};

use super::reference::parse_color;
use super::splice::{Site, Syntax};
use super::{Reference, Source, bmfont};
use crate::Result;

const SIGNATURES: &[&[&str]] = &[
    &["<tileset"],
    &["<map", "tilewidth"],
    &["<template", "<object", "<property"],
    &["<TextureAtlas"],
    &["<font", "<page"],
    &["<plist", "textureFileName"],
    &["<plist", ">frames<"],
];

pub fn read(source: Source) -> Result<Option<Vec<Site>>> {
    if !source.has_any(SIGNATURES) {
        return Ok(None);
    }
    // Property lists and old Tiled maps have a DOCTYPE.
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(source.utf8(source.text)?, options).map_err(|error| {
        source.error(format_args!("invalid XML: {error}"), source.text, error.pos().row.into())
    })?;
    let root = document.root_element();
    let sites = match root.tag_name().name() {
        "map" | "tileset" | "template" => Some(root.descendants().filter_map(tiled).collect()),
        "TextureAtlas" => Some(vec![starling(root)]),
        "font" => Some(font(root)),
        "plist" => root.first_element_child().and_then(cocos),
        _ => None,
    };
    let offset = source.range_of(source.text).start;
    let in_file = |site: Site| Site { range: site.range.start + offset..site.range.end + offset, ..site };
    Ok(sites.map(|sites: Vec<Site>| sites.into_iter().map(in_file).collect()))
}

fn site(written: &str, range: Range<usize>) -> Option<Site> {
    Some(Site { reference: Reference::to(written)?, range, syntax: Syntax::Xml })
}

fn attribute(element: Node, name: &str) -> Option<Site> {
    let attribute = element.attribute_node(name)?;
    site(attribute.value(), attribute.range_value())
}

fn element_text(element: Node) -> Option<Site> {
    let range = element.range();
    let markup = element.document().input_text().get(range.clone())?;
    site(element.text()?.trim(), range.start + markup.find('>')? + 1..range.start + markup.rfind('<')?)
}

/// `<image>` serves tile sets, the tiles of image collections, and image layers.
fn tiled(element: Node) -> Option<Site> {
    match element.tag_name().name() {
        "image" => {
            let color_key = element.attribute("trans").and_then(parse_color);
            Some(attribute(element, "source")?.with(|image| image.color_key = color_key))
        }
        "property" | "item" if element.attribute("type") == Some("file") => {
            Some(attribute(element, "value")?.with(|file| file.optional = true))
        }
        _ => None,
    }
}

fn starling(root: Node) -> Site {
    attribute(root, "imagePath").unwrap_or_else(Site::implied).with(|page| {
        page.sole_page = true;
        page.premultiplied = root.attribute("pma").and_then(|value| value.parse().ok());
    })
}

fn font(root: Node) -> Vec<Site> {
    let elements = |name: &'static str| root.descendants().filter(move |node| node.has_tag_name(name));
    let packed = elements("common").any(|common| common.attribute("packed") == Some("1"));
    let field_type = elements("distanceField").find_map(|field| field.attribute("fieldType"));
    bmfont::font_pages(
        elements("page").filter_map(|page| attribute(page, "file")).collect(),
        packed,
        field_type,
    )
}

/// The value of `key` in a property list's `<dict>`.
fn lookup<'a, 'input>(dict: Node<'a, 'input>, key: &str) -> Option<Node<'a, 'input>> {
    dict.children().find(|node| node.has_tag_name("key") && node.text() == Some(key))?.next_sibling_element()
}

fn cocos(root: Node) -> Option<Vec<Site>> {
    if !lookup(root, "frames").is_some_and(|frames| frames.has_tag_name("dict")) {
        // A particle system, which may embed its image too.
        let embeds_image = lookup(root, "textureImageData").is_some_and(|data| data.text().is_some());
        let image = element_text(lookup(root, "textureFileName")?)?;
        return Some(vec![image.with(|image| image.optional = embeds_image)]);
    }
    let metadata = |key| lookup(lookup(root, "metadata")?, key);
    let names = ["textureFileName", "realTextureFileName"];
    let mut sites: Vec<Site> = names.into_iter().filter_map(|key| element_text(metadata(key)?)).collect();
    if sites.is_empty() {
        sites.push(Site::implied());
    }
    for Site { reference, .. } in &mut sites {
        reference.sole_page = true;
        reference.premultiplied = metadata("premultiplyAlpha").map(|value| value.has_tag_name("true"));
    }
    Some(sites)
}
