//! Data files that name images.

use std::collections::BTreeMap;

use hotpot_cook::data_file::{Content, Reference, images, may_name_images, relink};

/// In each sample, `.IMG` ends a reference. Any `.png` is something else, and must stay.
const SAMPLES: &[(&str, &str, &[&str])] = &[
    (
        "tmx",
        r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE map SYSTEM "map.dtd">
<map tilewidth="8"><!-- <image source="a.png"/> -->
 <properties><property name="sky" type="file" value="sky.IMG"/><property name="n" value="a.png"/></properties>
 <tileset name="a.png"><image trans="ff00fe" source = 'a.IMG'/></tileset>
 <tileset source="other.tsx"/>
 <group><imagelayer><image source="../R&amp;D/far hills.IMG"/></imagelayer></group>
 <imagelayer><image source=""/></imagelayer>
</map>"#,
        &["sky", "a", "../R&D/far hills"],
    ),
    ("TSX", r#"<tileset><tile id="0"><image source="tür.IMG"/></tile></tileset>"#, &["tür"]),
    (
        "tx",
        r#"<template><object><properties><property type="file" value="a.IMG"/></properties></object></template>"#,
        &["a"],
    ),
    (
        "tmj",
        r##"{"tilewidth":8, "tilesets":[{"name":"a.png","image" : "a.IMG","transparentcolor":"#ff00fe"},
  {"tiles":[{"id":0,"image":"b.IMG"}]}, {"tiles":{"0":{"image":"old.IMG"}}}],
 "layers":[{"layers":[{"image":"c.IMG"}]}, {"data":[1,2]}, {"objects":[{"properties":[
  {"type":"file","value":"d.IMG"}, {"type":"string","name":"image","value":"a.png"},
  {"type":"class","value":{"inner":{"icon":"e.IMG"},"label":"x"}}]}]}]}"##,
        &["a", "b", "old", "c", "d", "e"],
    ),
    (
        "lua",
        r##"-- image = "a.png"
return { luaversion = "5.1", tilewidth = 8, properties = { ["sky"] = "sky.IMG", ["a.png"] = "} \" {" },
  tilesets = { { name = "a.png", image = "a.IMG", tileoffset = { x = 0 }, transparentcolor = "#ff00fe" } },
  --[[ image = "a.png" ]]
  layers = { { type = "imagelayer", image = "say \"b\".IMG" }, { image = "" } } }"##,
        &["sky", "a", "say \"b\""],
    ),
    (
        "atlas",
        "\na.IMG\nsize: 8,8\nformat: RGBA8888\nfilter: Linear,Nearest\nrepeat: none\nhead.png\n  xy: 2, 2\n\n\
         page two.IMG\nsize: 8,8\nfilter: Nearest,Linear\na.png\n  xy: 2, 2\n",
        &["a", "page two"],
    ),
    (
        "txt",
        "a.IMG\n\tsize: 8, 8\n\tpma: true\nhead\n\tbounds: 2, 2, 4, 4\n\nb.IMG\n\tsize: 8, 8\n",
        &["a", "b"],
    ),
    (
        "fnt",
        "info face=\"page file=a.png\"\ncommon lineHeight=8 packed=0\npage id=0 file=\"my font.IMG\"\n\
         page id=1 file=b.IMG\nchar id=34 page=0 letter=\"\"\"\n",
        &["my font", "b"],
    ),
    ("fnt", r#"<font><common packed="1"/><pages><page id="0" file="a.IMG"/></pages></font>"#, &["a"]),
    ("json", r#"{"pages":["a.IMG","b.IMG"],"chars":[],"distanceField":{"fieldType":"msdf"}}"#, &["a", "b"]),
    ("json", r#"{"frames":{"a.png":{"frame":{"w":1}}},"meta":{"image":"a.IMG"}}"#, &["a"]),
    ("json", r#"{"frames":[{"filename":"a.png"}],"meta":{"image":"a.IMG"}}"#, &["a"]),
    (
        "json",
        r#"{"textures":[{"image":"a.IMG","normalMap":"n.IMG","frames":[]},{"image":"b.IMG","frames":[]}]}"#,
        &["a", "b", "n"],
    ),
    ("json", r#"{"imagePath":"hero_tex.IMG","SubTexture":[{"name":"a.png"}]}"#, &["hero_tex"]),
    ("json", r#"{"images":["a.IMG"],"frames":[[0,0,1,1]]}"#, &["a"]),
    ("xml", r#"<TextureAtlas imagePath="a.IMG"><SubTexture name="a.png"/></TextureAtlas>"#, &["a"]),
    (
        "plist",
        r#"<?xml version="1.0"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "PropertyList-1.0.dtd">
<plist><dict><key>frames</key><dict><key>a.png</key><dict/></dict>
<key>metadata</key><dict><key>premultiplyAlpha</key><true/>
<key>realTextureFileName</key><string>a.IMG</string><key>textureFileName</key><string>a.IMG</string></dict></dict></plist>"#,
        &["a"],
    ),
    ("plist", "<plist><dict><key>textureFileName</key><string>spark.IMG</string></dict></plist>", &["spark"]),
    (
        "ldtk",
        r#"{"defs":{"tilesets":[{"relPath":"a.IMG"},{"relPath":null}]},"worlds":[],"levels":[{"bgRelPath":"b.IMG",
 "layerInstances":[{"__tilesetRelPath":"a.IMG","entityInstances":[{"fieldInstances":[
  {"__type":"Array<FilePath>","__value":["c.IMG"]},{"__type":"String","__value":"a.png"}]}]}]}]}"#,
        &["a", "b", "c"],
    ),
    ("ldtkl", r#"{"layerInstances":[{"__tilesetRelPath":"art/a.IMG"}]}"#, &["../art/a"]),
];

fn references(extension: &str, text: &str) -> Vec<Reference> {
    images(extension, text.replace(".IMG", ".png").as_bytes()).unwrap().expect(text)
}

fn sample(extension: &str, nth: usize) -> Vec<Reference> {
    references(extension, SAMPLES.iter().filter(|sample| sample.0 == extension).nth(nth).unwrap().1)
}

fn links(pairs: &[(&str, &str)]) -> BTreeMap<String, String> {
    pairs.iter().map(|&(old, new)| (old.into(), new.into())).collect()
}

fn relinked(extension: &str, text: &str, old: &str, new: &str) -> String {
    String::from_utf8(relink(extension, text.as_bytes(), &links(&[(old, new)])).unwrap()).unwrap()
}

#[test]
fn every_reference_is_relinked_and_no_other_byte_changes() {
    for &(extension, text, stems) in SAMPLES {
        assert!(may_name_images(extension));
        let links: BTreeMap<_, _> =
            stems.iter().map(|stem| (format!("{stem}.png"), format!("{stem}.ktx2"))).collect();
        for text in
            [text.into(), text.replace('\n', "\r\n"), text.replace('\n', "\r"), format!("\u{feff}{text}")]
        {
            let found: Vec<_> = references(extension, &text).into_iter().map(|image| image.path).collect();
            assert_eq!(found, stems.iter().map(|stem| format!("{stem}.png")).collect::<Vec<_>>(), "{text}");
            let out = relink(extension, text.replace(".IMG", ".png").as_bytes(), &links).unwrap();
            assert_eq!(String::from_utf8(out).unwrap(), text.replace(".IMG", ".ktx2"));
        }
    }
}

#[test]
fn what_a_file_says_of_its_images_is_reported() {
    for images in [sample("tmx", 0), sample("tmj", 0), sample("lua", 0)] {
        for image in images {
            assert_eq!(image.color_key, (image.path == "a.png").then_some([255, 0, 254]));
            assert_eq!(image.optional, ["sky.png", "d.png", "e.png"].contains(&image.path.as_str()));
        }
    }
    let both = |pages: Vec<Reference>| {
        pages.iter().map(|page| (page.nearest, page.premultiplied)).collect::<Vec<_>>()
    };
    assert_eq!(both(sample("atlas", 0)), [(true, None), (false, None)]);
    assert_eq!(both(sample("txt", 0)), [(false, Some(true)), (false, None)]);
    assert_eq!(both(sample("plist", 0)), [(false, Some(true))]);

    assert_eq!(sample("fnt", 0)[0].content, Content::Color);
    assert_eq!(sample("fnt", 1)[0].content, Content::PackedChannels);
    assert_eq!(sample("json", 0)[1].content, Content::DistanceField);
    assert_eq!(sample("json", 3)[2].content, Content::NormalMap);
    let text = "info\ncommon lineHeight=8\npage id=0 file=a.png\ndistanceField fieldType=sdf distanceRange=4";
    assert_eq!(references("fnt", text)[0].content, Content::DistanceField);
    let unnamed = &references("json", r#"{"atlas":{"type":"mtsdf"},"glyphs":[]}"#)[0];
    assert_eq!(
        (unnamed.content, &*unnamed.candidates("ui/mono.json")[0]),
        (Content::DistanceField, "ui/mono.png")
    );
}

#[test]
fn paths_are_decoded_and_escaped_again() {
    let sheet = |image: &str| format!(r#"{{"frames":[],"meta":{{"image":"{image}"}}}}"#);
    assert_eq!(
        relinked("json", &sheet(r"x\\y\/t\u00fcr.png"), "x/y/tür.png", "\"ü\".dds"),
        sheet(r#"\"ü\".dds"#)
    );
    let xml = |image: &str| format!("<TextureAtlas imagePath='{image}'/>");
    assert_eq!(relinked("xml", &xml(r"x\t&#252;r.png"), "x/tür.png", "<'&.dds"), xml("&lt;&apos;&amp;.dds"));
    let plist = |image: &str| {
        format!("<plist><dict><key>textureFileName</key><string>{image}</string></dict></plist>")
    };
    assert_eq!(relinked("plist", &plist("<![CDATA[a&b.png]]>"), "a&b.png", "a&b.dds"), plist("a&amp;b.dds"));
    let lua = |image: &str| format!("return{{luaversion=1,tilewidth=1,image={image}}}");
    assert_eq!(
        relinked("lua", &lua(r"'x\\t\195\188r.png'"), "x/tür.png", "a\n1.dds"),
        lua(r#""a\0101.dds""#)
    );
    let font = |image: &str| format!("common lineHeight=8\npage file={image} id=0");
    assert_eq!(relinked("fnt", &font("a.png"), "a.png", "a b.dds"), font("\"a b.dds\""));
    let error = relink("fnt", font("a.png").as_bytes(), &links(&[("a.png", "\".dds")])).unwrap_err();
    assert!(error.message.contains("rename the image"));
}

fn binary_font(flags: u8, names: &str) -> Vec<u8> {
    let block = |kind: u8, contents: &[u8]| [&[kind, contents.len() as u8, 0, 0, 0], contents].concat();
    let mut common = [0; 15];
    common[10] = flags;
    [
        b"BMF\x03".to_vec(),
        block(1, b"face \xE9\0"),
        block(2, &common),
        block(3, names.as_bytes()),
        block(4, &[7; 20]),
    ]
    .concat()
}

#[test]
fn binary_fonts_keep_page_names_of_one_length() {
    let font = binary_font(1, "a.png\0b.png\0");
    let pages = images("fnt", &font).unwrap().unwrap();
    assert_eq!((pages.len(), &*pages[1].path, pages[1].content), (2, "b.png", Content::PackedChannels));
    let out = relink("fnt", &font, &links(&[("a.png", "a.ktx2"), ("b.png", "b.ktx2")])).unwrap();
    assert_eq!(out, binary_font(1, "a.ktx2\0b.ktx2\0"));
    let out = relink("fnt", &font, &links(&[("a.png", "a.ktx2")])).unwrap();
    assert_eq!(out, binary_font(1, "./a.ktx2\0.//b.png\0"));
}

#[test]
fn images_are_found_where_exporters_leave_them() {
    let sheet = |image: &str| references("xml", &format!("<TextureAtlas imagePath='{image}'/>")).remove(0);
    assert_eq!(sheet("../art/a.png").candidates("ui/b.xml"), ["art/a.png", "ui/a.png", "ui/b.png"]);
    assert_eq!(sheet(r"C:\art\a.png").candidates("a.xml"), ["a.png"]);
    assert_eq!(sheet("./x/../a.png").link("ui/b.xml", "ui/a.dds"), "./x/../a.dds");
    assert_eq!(sheet(r"C:\art\a.png").link("ui/b.xml", "ui/a.dds"), "a.dds");
    assert_eq!(sheet("a.png").link("ui/menu/b.xml", "ui/art/a.dds"), "../art/a.dds");

    let tiles = &sample("ldtkl", 0)[0];
    assert_eq!(tiles.candidates("game/world/0.ldtkl")[0], "game/art/a.png");
    assert_eq!(tiles.link("game/world/0.ldtkl", "game/world/a.dds"), "../world/a.dds");
    assert_eq!(sample("tmx", 0)[0].candidates("maps/1.tmx"), ["maps/sky.png"]);
}

#[test]
fn other_files_are_left_alone() {
    for (extension, text) in [
        ("json", r#"{"image":"a.png","frames":12,"meta":{"author":"me"}}"#),
        ("json", r#"{"textures":[{"image":"a.png"}]}"#),
        ("json", "{ not json"),
        ("json", r#"[{"tilewidth":8}]"#),
        ("xml", r#"<html><img src="a.png"/>"#),
        ("tsx", "export const Map = () => <tileset/>;"),
        ("txt", "a.png\nb.png\n"),
        ("txt", "Credits\nsize: large\n"),
        ("lua", r#"return { image = "a.png" }"#),
        ("atlas", "images {\n  image: \"/a.png\"\n}\n"),
        ("plist", "<plist><dict><key>CFBundleIconFile</key><string>a.png</string></dict></plist>"),
        ("md", r#"<TextureAtlas imagePath="a.png"/>"#),
        ("fnt", ""),
    ] {
        assert_eq!(images(extension, text.as_bytes()), Ok(None), "{text}");
        assert_eq!(relinked(extension, text, "a.png", "a.dds"), text);
    }
}

#[test]
fn unreadable_files_give_the_cause_and_the_line() {
    let failure = |extension, bytes: &[u8]| images(extension, bytes).unwrap_err().located("f");
    assert!(failure("tsx", b"\n<tileset>\n<image></tileset>").starts_with("f:3: invalid XML"));
    assert!(failure("tsj", b"{\"tilewidth\": 1,\n}").starts_with("f:2: invalid JSON"));
    assert!(failure("json", b"// Level 1\n{\"tilewidth\": 1}").starts_with("f:1: invalid JSON"));
    assert!(failure("atlas", b"\nt\xFCr.png\nsize: 1,1").starts_with("f:2: the text is not UTF-8"));
    let wide: Vec<u8> = "\u{feff}<TextureAtlas/>".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(failure("xml", &wide), "f: the file is UTF-16: save it as UTF-8");
    assert!(failure("fnt", &binary_font(0, "a.png\0")[..30]).contains("cut short"));
}

#[test]
fn truncated_files_are_refused_or_kept_whole() {
    let texts =
        SAMPLES.iter().map(|(extension, text, _)| (*extension, text.replace(".IMG", ".png").into_bytes()));
    for (extension, bytes) in texts.chain([("fnt", binary_font(0, "a.png\0"))]) {
        for cut in (0..bytes.len()).map(|length| &bytes[..length]) {
            let expected = images(extension, cut).map(|_| cut.to_vec());
            assert_eq!(relink(extension, cut, &BTreeMap::new()), expected);
        }
    }
}
