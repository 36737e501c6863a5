//! Writes new paths over the old ones, escaped for the syntax around them.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Reference;
use crate::Result;
use crate::error::bail;

/// How a path is written.
#[derive(Clone, Copy)]
pub enum Syntax {
    /// An attribute's value without its quotes, or an element's text.
    Xml,
    /// A string with its quotes.
    Json,
    /// A string with its quotes.
    Lua,
    /// A value in BMFont's text format, with its quotes if it has any. It has no escapes.
    BmFont,
    /// A whole line. It has no escapes.
    Line,
}

/// One mention of an image.
pub struct Site {
    pub reference: Reference,
    /// The bytes that spell the path. Empty if the image is implied.
    pub range: Range<usize>,
    pub syntax: Syntax,
}

impl Site {
    /// The image of a sheet that names none.
    pub fn implied() -> Self {
        let reference = Reference { sole_page: true, ..Reference::default() };
        Self { reference, range: 0..0, syntax: Syntax::Line }
    }

    /// The same site, with more said about its image.
    pub fn with(mut self, describe: impl FnOnce(&mut Reference)) -> Self {
        describe(&mut self.reference);
        self
    }
}

/// The pages of a sheet or a font, with a lone page marked as such.
pub fn pages(mut sites: Vec<Site>) -> Vec<Site> {
    if let [site] = &mut sites[..] {
        site.reference.sole_page = true;
    }
    sites
}

pub fn replace_paths(file: &[u8], mut sites: Vec<Site>, links: &BTreeMap<String, String>) -> Result<Vec<u8>> {
    sites.sort_by_key(|site| site.range.start);
    let (mut out, mut copied) = (Vec::with_capacity(file.len() + 16 * sites.len()), 0);
    for Site { reference, range, syntax } in sites {
        // An XML entity that is used twice gives the same range twice.
        let Some(link) = links.get(&reference.path).filter(|_| !range.is_empty() && range.start >= copied)
        else {
            continue;
        };
        let old = &file[range.clone()];
        if *link == reference.path && !old.contains(&b'\\') {
            continue;
        }
        let link = if reference.from_parent { link.strip_prefix("../").unwrap_or(link) } else { link };
        out.extend_from_slice(&file[copied..range.start]);
        out.extend_from_slice(escape(link, syntax, old)?.as_bytes());
        copied = range.end;
    }
    out.extend_from_slice(&file[copied..]);
    Ok(out)
}

/// `path` as it must be written in place of `old`.
fn escape(path: &str, syntax: Syntax, old: &[u8]) -> Result<String> {
    let has_control = path.contains(|letter: char| letter.is_ascii_control());
    let replace_each = |replace: fn(char) -> Option<String>| -> String {
        path.chars().map(|letter| replace(letter).unwrap_or_else(|| letter.into())).collect()
    };
    Ok(match syntax {
        Syntax::Json => serde_json::Value::from(path).to_string(),
        Syntax::Lua => {
            let inside = replace_each(|letter| match letter {
                '"' | '\\' => Some(format!("\\{letter}")),
                _ => letter.is_ascii_control().then(|| format!("\\{:03}", u32::from(letter))),
            });
            format!("\"{inside}\"")
        }
        Syntax::Xml if !has_control => replace_each(|letter| {
            let entity = match letter {
                '&' => "amp",
                '<' => "lt",
                '>' => "gt",
                '"' => "quot",
                '\'' => "apos",
                _ => return None,
            };
            Some(format!("&{entity};"))
        }),
        Syntax::BmFont if !has_control && !path.contains('"') => {
            if old.starts_with(b"\"") || path.contains(' ') { format!("\"{path}\"") } else { path.into() }
        }
        Syntax::Line if !has_control && !path.contains(':') && path.trim() == path => path.into(),
        _ => bail!("the format has no way to write the name `{}`: rename the image", path.escape_debug()),
    })
}
