//! Writes the JSON-hash sprite sheets that Phaser and PixiJS read: one for each page.

use std::collections::BTreeMap;
use std::fmt::Write;

use hotpot_runtime::texture::Desc;
use serde_json::json;

use super::{Frame, Page, file_name};

/// The name and bytes of each page's sheet.
pub fn write(
    name: &str,
    pages: &[Page],
    frames: &[Frame<'_>],
    animations: &BTreeMap<&str, Vec<usize>>,
) -> Vec<(String, Vec<u8>)> {
    let sheet_name = |page| if page == 0 { format!("{name}.json") } else { format!("{name}-{page}.json") };
    let mut frame_lines = vec![Vec::new(); pages.len()];
    for frame in frames {
        frame_lines[frame.place.page].push(frame_line(frame));
    }
    let mut animation_lines = vec![Vec::new(); pages.len()];
    for (animation, sprites) in animations {
        let names: Vec<_> = sprites.iter().map(|&sprite| frames[sprite].name).collect();
        animation_lines[frames[sprites[0]].place.page].push(format!(
            "{}: {}",
            json!(animation),
            json!(names)
        ));
    }
    let sheet = |(index, page): (usize, &Page)| {
        let (image, Desc { width, height, .. }) = (json!(file_name(&page.name)), page.desc);
        let mut meta =
            format!(r#""app":"hotpot","image":{image},"size":{{"w":{width},"h":{height}}},"scale":"1""#);
        // PixiJS loads the first sheet, and that one loads the rest.
        if index == 0 && pages.len() > 1 {
            let others =
                Vec::from_iter((1..pages.len()).map(|other| file_name(&sheet_name(other)).to_owned()));
            meta += &format!(r#","related_multi_packs":{}"#, json!(others));
        }
        let mut text = String::from("{\n");
        for (key, lines) in [("frames", &frame_lines[index]), ("animations", &animation_lines[index])] {
            if !lines.is_empty() {
                let _ = writeln!(text, "  \"{key}\": {{\n    {}\n  }},", lines.join(",\n    "));
            }
        }
        let _ = writeln!(text, "  \"meta\": {{{meta}}}\n}}");
        (sheet_name(index), text.into_bytes())
    };
    pages.iter().enumerate().map(sheet).collect()
}

/// `frame` has the upright width and height even when the sprite is turned: readers swap them.
fn frame_line(frame: &Frame<'_>) -> String {
    let Frame { size: [w, h], source_size: [source_w, source_h], .. } = frame;
    let rectangle = |[x, y]: [u32; 2]| format!(r#"{{"x":{x},"y":{y},"w":{w},"h":{h}}}"#);
    // PixiJS reads the first, and Phaser the second, which is the rectangle that stretches.
    let borders = frame.borders.map_or(String::new(), |[left, top, right, bottom]| {
        let (w, h) = (w - left - right, h - top - bottom);
        format!(
            r#","borders":{{"left":{left},"top":{top},"right":{right},"bottom":{bottom}}},"scale9Borders":{{"x":{left},"y":{top},"w":{w},"h":{h}}}"#
        )
    });
    format!(
        r#"{}: {{"frame":{},"rotated":{},"trimmed":{},"spriteSourceSize":{},"sourceSize":{{"w":{source_w},"h":{source_h}}}{borders}}}"#,
        json!(frame.name),
        rectangle(frame.place.position),
        frame.place.turned,
        frame.size != frame.source_size,
        rectangle(frame.offset),
    )
}
