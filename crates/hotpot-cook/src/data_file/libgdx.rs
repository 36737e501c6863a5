//! The texture atlas text of libGDX and Spine, in its old form (Spine 3) and its new one (Spine 4).
//!
//! A page starts the file or follows a blank line. Its first line is the image's path, and its
//! `key: value` lines run up to the first line without a colon, which names a region.

use super::reference::has_image_extension;
use super::splice::{self, Site, Syntax};
use super::{Reference, Source};
use crate::Result;

const PAGE_KEYS: [&[u8]; 6] = [b"size", b"format", b"filter", b"repeat", b"pma", b"scale"];

fn entry(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let colon = memchr::memchr(b':', line)?;
    Some((line[..colon].trim_ascii(), line[colon + 1..].trim_ascii()))
}

/// Without `has_atlas_extension` the file may be any text, so it takes more to convince.
pub fn read(source: Source, has_atlas_extension: bool) -> Result<Option<Vec<Site>>> {
    // The new form allows entries before the first page.
    let mut lines = source.lines().skip_while(|line| entry(line).is_some()).peekable();
    let mut sites = Vec::new();
    while let Some(name) = lines.find(|line| !line.is_empty()) {
        let (mut premultiplied, mut nearest, mut has_page_key) = (None, false, false);
        while let Some((key, value)) = lines.peek().copied().and_then(entry) {
            has_page_key |= PAGE_KEYS.contains(&key);
            match key {
                b"pma" => premultiplied = Some(value.eq_ignore_ascii_case(b"true")),
                b"filter" => {
                    let magnification = value.rsplit(|&byte| byte == b',').next().unwrap_or(value);
                    nearest = magnification.trim_ascii().eq_ignore_ascii_case(b"nearest");
                }
                _ => {}
            }
            lines.next();
        }
        if sites.is_empty() {
            let names_image = has_image_extension(&String::from_utf8_lossy(name));
            if u8::from(has_page_key) + u8::from(names_image) + u8::from(has_atlas_extension) < 2 {
                return Ok(None);
            }
        }
        sites.extend(Reference::to(source.utf8(name)?).map(|reference| Site {
            reference: Reference { premultiplied, nearest, ..reference },
            range: source.range_of(name),
            syntax: Syntax::Line,
        }));
        lines.find(|line| line.is_empty());
    }
    Ok((!sites.is_empty()).then(|| splice::pages(sites)))
}
