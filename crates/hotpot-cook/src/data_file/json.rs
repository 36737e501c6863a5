//! The JSON formats: Tiled, LDtk, sprite sheets and fonts.
//!
//! Values stay unparsed until they are asked for, so a map's tile data is never decoded, and each
//! string is still a slice of the file.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::reference::{has_image_extension, is_absolute, parse_color};
use super::splice::{self, Site, Syntax};
use super::{Content, Reference, Source, bmfont};
use crate::Result;

const SIGNATURES: &[&[&str]] = &[
    &["\"frames\"", "\"meta\""],
    &["\"frames\"", "\"frame\"", "\"w\""],
    &["\"frames\"", "\"images\""],
    &["\"textures\"", "\"image\""],
    &["\"ATLAS\"", "\"meta\""],
    &["\"SubTexture\""],
    &["\"tilewidth\""],
    &["\"template\"", "\"object\"", "\"properties\""],
    &["\"layerInstances\""],
    &["\"pages\"", "\"chars\""],
    &["\"atlas\"", "\"glyphs\""],
];

/// The keys under which Tiled nests things that can have an image or properties.
const TILED_CHILDREN: [&str; 8] =
    ["tilesets", "tiles", "layers", "objects", "objectgroup", "object", "wangsets", "colors"];
/// Each level parses its text again, so this bounds time as well as the stack.
const MAX_DEPTH: usize = 64;

/// An object's members. Any other value counts as an empty object.
#[derive(Default)]
struct Object<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> Object<'a> {
    fn of(value: &'a RawValue) -> Self {
        Self(parse(value).unwrap_or_default())
    }

    fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    fn get<T: Deserialize<'a>>(&self, key: &str) -> Option<T> {
        parse(self.0.get(key)?)
    }

    fn is(&self, key: &str, text: &str) -> bool {
        self.get::<String>(key).is_some_and(|value| value == text)
    }

    fn object(&self, key: &str) -> Self {
        self.0.get(key).map(|value| Self::of(value)).unwrap_or_default()
    }

    /// The items of the array at `key`, or the value there if it is no array.
    fn items(&self, key: &str) -> Vec<&'a RawValue> {
        self.get(key).unwrap_or_else(|| self.0.get(key).copied().into_iter().collect())
    }

    fn objects(&self, key: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.items(key).into_iter().map(Self::of)
    }
}

fn parse<'a, T: Deserialize<'a>>(value: &'a RawValue) -> Option<T> {
    serde_json::from_str(value.get()).ok()
}

pub fn read(source: Source) -> Result<Option<Vec<Site>>> {
    if !source.has_any(SIGNATURES) {
        return Ok(None);
    }
    let root = serde_json::from_str(source.utf8(source.text)?).map_err(|error| {
        source.error(format_args!("invalid JSON: {error}"), source.text, error.line() as u64)
    })?;
    let (root, mut sites) = (Object(root), Vec::new());
    if root.has("tilewidth") || root.is("type", "template") {
        tiled(source, &root, 0, &mut sites);
    } else if root.has("layerInstances") {
        ldtk_level(source, &root, &mut sites);
        for Site { reference, .. } in sites.iter_mut().filter(|site| !is_absolute(&site.reference.path)) {
            reference.path.insert_str(0, "../");
            reference.from_parent = true;
        }
    } else if root.has("defs") && root.has("levels") {
        sites.extend(
            root.object("defs").objects("tilesets").filter_map(|set| member(source, &set, "relPath")),
        );
        let in_worlds = root.objects("worlds").flat_map(|world| world.objects("levels"));
        root.objects("levels").chain(in_worlds).for_each(|level| ldtk_level(source, &level, &mut sites));
    } else {
        return Ok(font(source, &root).or_else(|| sheet(source, &root)));
    }
    Ok(Some(sites))
}

/// The site of `value`, if it is a string that holds a path.
fn site(source: Source, value: &RawValue) -> Option<Site> {
    let reference = Reference::to(&parse::<String>(value)?)?;
    Some(Site { reference, range: source.range_of(value.get().as_bytes()), syntax: Syntax::Json })
}

fn member(source: Source, object: &Object, key: &str) -> Option<Site> {
    site(source, object.0.get(key)?)
}

fn members(source: Source, object: &Object, key: &str) -> Vec<Site> {
    object.items(key).into_iter().filter_map(|value| site(source, value)).collect()
}

fn optional(site: Site) -> Site {
    site.with(|file| file.optional = true)
}

fn tiled(source: Source, object: &Object, depth: usize, sites: &mut Vec<Site>) {
    if depth > MAX_DEPTH {
        return;
    }
    let color_key = object.get::<String>("transparentcolor").and_then(|color| parse_color(&color));
    sites.extend(member(source, object, "image").map(|site| site.with(|image| image.color_key = color_key)));
    object.objects("properties").for_each(|property| tiled_property(source, &property, depth, sites));

    // Before Tiled 1.2, properties were keyed by name, and tiles by ID.
    let (values, types) = (object.object("properties"), object.object("propertytypes"));
    let files = types.0.keys().filter(|name| types.is(name, "file"));
    sites.extend(files.filter_map(|name| member(source, &values, name)).map(optional));
    let tiles_by_id = object.object("tiles").0.into_values().map(Object::of);

    for child in TILED_CHILDREN.into_iter().flat_map(|key| object.objects(key)).chain(tiles_by_id) {
        tiled(source, &child, depth + 1, sites);
    }
}

fn tiled_property(source: Source, property: &Object, depth: usize, sites: &mut Vec<Site>) {
    match property.get::<String>("type").as_deref() {
        Some("file") => sites.extend(member(source, property, "value").map(optional)),
        Some("class") => tiled_class(source, &property.object("value"), depth, sites),
        Some("list") if depth < MAX_DEPTH => {
            property.objects("value").for_each(|item| tiled_property(source, &item, depth + 1, sites));
        }
        _ => {}
    }
}

/// The members of a class are written without their types, so a path is known by its extension.
fn tiled_class(source: Source, class: &Object, depth: usize, sites: &mut Vec<Site>) {
    for value in class.0.values().filter(|_| depth < MAX_DEPTH) {
        sites.extend(
            site(source, value).filter(|site| has_image_extension(&site.reference.path)).map(optional),
        );
        tiled_class(source, &Object::of(value), depth + 1, sites);
    }
}

fn ldtk_level(source: Source, level: &Object, sites: &mut Vec<Site>) {
    let file_fields = |owner: &Object| -> Vec<Site> {
        let is_path =
            |field: &Object| field.is("__type", "FilePath") || field.is("__type", "Array<FilePath>");
        let fields = owner.objects("fieldInstances").filter(is_path);
        fields.flat_map(|field| members(source, &field, "__value")).map(optional).collect()
    };
    sites.extend(member(source, level, "bgRelPath"));
    sites.extend(file_fields(level));
    for layer in level.objects("layerInstances") {
        sites.extend(member(source, &layer, "__tilesetRelPath"));
        sites.extend(layer.objects("entityInstances").flat_map(|entity| file_fields(&entity)));
    }
}

fn font(source: Source, root: &Object) -> Option<Vec<Site>> {
    if root.has("pages") && root.has("chars") {
        // BMFont's tags as JSON. A page is its path, or an object like the tag.
        let mut pages = members(source, root, "pages");
        pages.extend(root.objects("pages").filter_map(|page| member(source, &page, "file")));
        let common = root.object("common");
        let packed = common.get("packed") == Some(1) || common.get("packed") == Some(true);
        let field_type: Option<String> = root.object("distanceField").get("fieldType");
        return Some(bmfont::font_pages(pages, packed, field_type.as_deref()));
    }
    // The layout of msdf-atlas-gen, which never names its image.
    let field_type: String = root.object("atlas").get("type")?;
    (root.has("glyphs") || root.has("variants"))
        .then(|| bmfont::font_pages(vec![Site::implied()], false, Some(&field_type)))
}

fn sheet(source: Source, root: &Object) -> Option<Vec<Site>> {
    let meta = root.object("meta");
    let normal_map = |owner: &Object| {
        Some(member(source, owner, "normalMap")?.with(|image| image.content = Content::NormalMap))
    };
    let mut normal_maps = Vec::from_iter(normal_map(&meta));
    let mut pages = if root.has("SubTexture") {
        // DragonBones.
        vec![member(source, root, "imagePath").unwrap_or_else(Site::implied)]
    } else if (root.has("frames") || root.has("ATLAS")) && meta.has("image") {
        // TexturePacker's hash and array, Aseprite, and Adobe Animate.
        members(source, &meta, "image")
    } else if root.has("frames") && root.has("images") {
        // EaselJS.
        members(source, root, "images")
    } else if root.has("frames") {
        let first = root.object("frames").0.into_values().next().or(root.items("frames").first().copied())?;
        Object::of(first).object("frame").has("w").then(|| vec![Site::implied()])?
    } else {
        // Phaser's multi-atlas, and TexturePacker's `.tpsheet`.
        let textures: Vec<_> =
            root.objects("textures").filter(|it| it.has("frames") || it.has("sprites")).collect();
        normal_maps.extend(textures.iter().filter_map(normal_map));
        textures.iter().filter_map(|texture| member(source, texture, "image")).collect()
    };
    let premultiplied =
        ["premultipliedAlpha", "premultiplyAlpha", "pma"].into_iter().find_map(|key| meta.get(key));
    pages.iter_mut().for_each(|page| page.reference.premultiplied = premultiplied);
    (!pages.is_empty()).then(|| splice::pages(pages).into_iter().chain(normal_maps).collect())
}
