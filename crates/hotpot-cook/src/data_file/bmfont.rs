//! AngelCode BMFont's text and binary formats. Its XML and JSON forms are read with those syntaxes.

use std::collections::BTreeMap;
use std::ops::Range;

use super::splice::{self, Site, Syntax};
use super::{Content, Reference, Source};
use crate::error::bail;
use crate::{Error, Result};

/// `BMF` and the version.
pub const BINARY_MAGIC: &[u8] = b"BMF\x03";
const COMMON_BLOCK: u8 = 2;
const PAGES_BLOCK: u8 = 3;
/// Where the common block keeps its flags, of which "packed" is the only one.
const COMMON_FLAGS: usize = 10;

/// A font's pages, marked with what they hold. `field_type` is the `fieldType` of a `distanceField`.
pub fn font_pages(sites: Vec<Site>, packed: bool, field_type: Option<&str>) -> Vec<Site> {
    let content = match field_type {
        Some(name) if name.to_ascii_lowercase().ends_with("sdf") => Content::DistanceField,
        _ if packed => Content::PackedChannels,
        _ => Content::Color,
    };
    splice::pages(sites.into_iter().map(|site| site.with(|page| page.content = content)).collect())
}

/// The value of `key` in a line of `key=value` pairs, with its quotes if it has any.
fn value<'a>(mut line: &'a [u8], key: &str) -> Option<&'a [u8]> {
    loop {
        let equals = memchr::memchr(b'=', line)?;
        let name = line[..equals].trim_ascii_end().rsplit(u8::is_ascii_whitespace).next()?;
        let rest = line[equals + 1..].trim_ascii_start();
        let length = match rest {
            [b'"', inside @ ..] => memchr::memchr(b'"', inside)? + 2,
            _ => rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len()),
        };
        if name == key.as_bytes() {
            return Some(&rest[..length]);
        }
        line = &rest[length..];
    }
}

fn unquote(value: &[u8]) -> &[u8] {
    if let [b'"', inside @ .., b'"'] = value { inside } else { value }
}

/// Only paths have to be UTF-8: BMFont writes a face's name in the system's code page.
pub fn read_text(source: Source) -> Result<Option<Vec<Site>>> {
    let starts_right = [&b"info"[..], b"common", b"#"].iter().any(|start| source.text.starts_with(start));
    if !starts_right || !source.has_any(&[&["lineHeight", "page", "file"]]) {
        return Ok(None);
    }
    let (mut sites, mut packed, mut field_type) = (Vec::new(), None, None);
    for line in source.lines() {
        match line.split(u8::is_ascii_whitespace).next() {
            Some(b"common") => packed = Some(value(line, "packed").map(unquote) == Some(b"1")),
            Some(b"distanceField") => field_type = value(line, "fieldType").map(unquote),
            Some(b"page") if packed.is_some() => {
                let file =
                    value(line, "file").ok_or_else(|| source.error("the page has no `file`", line, 1))?;
                let reference = Reference::to(source.utf8(unquote(file))?);
                let range = source.range_of(file);
                sites.extend(reference.map(|reference| Site { reference, range, syntax: Syntax::BmFont }));
            }
            _ => {}
        }
    }
    let field_type = field_type.map(|name| source.utf8(name)).transpose()?;
    Ok(packed.map(|packed| font_pages(sites, packed, field_type)))
}

/// The contents of the first block of this type. A block is its type, a 32-bit size and its contents.
fn block(file: &[u8], block_type: u8) -> Result<Range<usize>> {
    let mut rest = &file[BINARY_MAGIC.len()..];
    while let Some((&[found, a, b, c, d], after)) = rest.split_first_chunk() {
        let (start, size) = (file.len() - after.len(), u32::from_le_bytes([a, b, c, d]) as usize);
        let Some(next) = after.get(size..) else { break };
        if found == block_type {
            return Ok(start..start + size);
        }
        rest = next;
    }
    bail!("the binary BMFont file is cut short")
}

fn page_names(file: &[u8]) -> Result<Vec<&str>> {
    let names = std::str::from_utf8(&file[block(file, PAGES_BLOCK)?]);
    Ok(names
        .map_err(|_| Error::new("a page's name is not UTF-8: rename the image"))?
        .split_terminator('\0')
        .collect())
}

pub fn read_binary(file: &[u8]) -> Result<Vec<Site>> {
    // Writers disagree on which end of the byte "bit 7" is, and the other bits are reserved.
    let packed = file[block(file, COMMON_BLOCK)?].get(COMMON_FLAGS).is_some_and(|&flags| flags != 0);
    let references = page_names(file)?.into_iter().filter_map(Reference::to);
    Ok(font_pages(references.map(|reference| Site { reference, ..Site::implied() }).collect(), packed, None))
}

pub fn relink_binary(file: &[u8], links: &BTreeMap<String, String>) -> Result<Vec<u8>> {
    let old = page_names(file)?;
    let new: Vec<&str> =
        old.iter().map(|name| links.get(&name.replace('\\', "/")).map_or(*name, |link| link)).collect();
    if new == old {
        return Ok(file.to_vec());
    }
    // Every name must have the same length. Shorter ones start with `./`, `.//` and so on.
    let longest = new.iter().map(|name| name.len()).max().unwrap_or(0);
    let length = longest + if new.iter().any(|name| name.len() + 1 == longest) { 2 } else { 0 };
    let Ok(size) = u32::try_from((length + 1).saturating_mul(new.len())) else {
        bail!("the font has too many pages")
    };
    let range = block(file, PAGES_BLOCK)?;
    let mut out = [&file[..range.start - 4], &size.to_le_bytes()].concat();
    for name in new {
        out.extend((0..length - name.len()).map(|index| if index == 0 { b'.' } else { b'/' }));
        out.extend(name.bytes().chain([0]));
    }
    out.extend_from_slice(&file[range.end..]);
    Ok(out)
}
