//! Data files that name images: tile maps, sprite sheets and bitmap fonts.
//!
//! Cooking renames an image, so a file that names it has to follow. Each reader finds the byte range
//! of every image path, and [`relink`] replaces those ranges and nothing else.

mod bmfont;
mod json;
mod libgdx;
mod lua;
mod reference;
mod splice;
mod xml;

use std::collections::BTreeMap;

pub use reference::{Content, Reference};
use splice::Site;

use crate::error::bail;
use crate::{Error, Result};

const EXTENSIONS: [&str; 18] = [
    "atlas", "fnt", "font", "json", "ldtk", "ldtkl", "lua", "pack", "plist", "tj", "tmj", "tmx", "tpsheet",
    "tsj", "tsx", "tx", "txt", "xml",
];

/// Whether a file with this extension is worth passing to [`images`].
pub fn may_name_images(extension: &str) -> bool {
    EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
}

/// The images that a file names, each once, or `None` if it is in none of the known formats.
///
/// # Errors
/// If the file has the marks of a known format, but cannot be parsed.
pub fn images(extension: &str, bytes: &[u8]) -> Result<Option<Vec<Reference>>> {
    let Some(sites) = find_sites(extension, bytes)? else { return Ok(None) };
    let mut references: Vec<Reference> = Vec::new();
    let mut index_of = BTreeMap::new();
    for Site { reference, .. } in sites {
        let index = *index_of.entry(reference.path.clone()).or_insert(references.len());
        match references.get_mut(index) {
            Some(earlier) => earlier.merge(&reference),
            None => references.push(reference),
        }
    }
    Ok(Some(references))
}

/// The file with each [`Reference::path`] that is a key of `links` replaced by its value.
///
/// # Errors
/// As for [`images`], or if the format has no way to write one of the new paths.
pub fn relink(extension: &str, bytes: &[u8], links: &BTreeMap<String, String>) -> Result<Vec<u8>> {
    let sites = find_sites(extension, bytes)?.unwrap_or_default();
    if bytes.starts_with(bmfont::BINARY_MAGIC) && !sites.is_empty() {
        return bmfont::relink_binary(bytes, links);
    }
    splice::replace_paths(bytes, sites, links)
}

/// Chooses a reader by content, since `.fnt`, `.atlas` and `.txt` each hold several syntaxes.
fn find_sites(extension: &str, file: &[u8]) -> Result<Option<Vec<Site>>> {
    if !may_name_images(extension) {
        return Ok(None);
    }
    let extension = extension.to_ascii_lowercase();
    match file {
        _ if file.starts_with(bmfont::BINARY_MAGIC) => bmfont::read_binary(file).map(Some),
        [0xFF, 0xFE, text @ ..] | [0xFE, 0xFF, text @ ..] => {
            let ascii: Vec<u8> = text.iter().copied().filter(|byte| (1..128).contains(byte)).collect();
            if !matches!(read_text(&extension, &ascii), Ok(None)) {
                bail!("the file is UTF-16: save it as UTF-8");
            }
            Ok(None)
        }
        _ if file.starts_with(b"bplist") && contains(file, "textureFileName") => {
            bail!("the property list is binary: save it as XML")
        }
        _ => read_text(&extension, file),
    }
}

fn read_text(extension: &str, file: &[u8]) -> Result<Option<Vec<Site>>> {
    let text = file.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(file).trim_ascii_start();
    let source = Source { file, text };
    match text.first() {
        _ if extension == "lua" => lua::read(source),
        Some(b'{') => json::read(source),
        Some(b'<') => xml::read(source),
        // A sheet or a map that starts with a comment is reported, and not taken for some other file.
        Some(&first) if first != b'[' && matches!(extension, "json" | "tmj" | "tsj" | "ldtk") => {
            json::read(source)
        }
        _ if matches!(extension, "atlas" | "pack") => libgdx::read(source, true),
        _ => bmfont::read_text(source)
            .transpose()
            .or_else(|| libgdx::read(source, false).transpose())
            .transpose(),
    }
}

/// A text file being read.
#[derive(Clone, Copy)]
struct Source<'a> {
    file: &'a [u8],
    /// The end of `file`, after any byte order mark and leading whitespace.
    text: &'a [u8],
}

impl<'a> Source<'a> {
    /// Where `part`, which is a slice of the file, lies in it.
    fn range_of(self, part: &[u8]) -> std::ops::Range<usize> {
        let start = part.as_ptr().addr() - self.file.as_ptr().addr();
        start..start + part.len()
    }

    /// An error at the given line, from 1, counted from the start of `part`.
    fn error(self, message: impl ToString, part: &[u8], line: u64) -> Error {
        let before = &self.file[..self.range_of(part).start];
        Error::new(message).at_line(memchr::memchr_iter(b'\n', before).count() as u64 + line)
    }

    /// `part` of the file as a string.
    fn utf8(self, part: &'a [u8]) -> Result<&'a str> {
        std::str::from_utf8(part).map_err(|error| {
            self.error("the text is not UTF-8: save it as UTF-8", &part[error.valid_up_to()..], 1)
        })
    }

    /// Whether the text holds every word of one of `signatures`. Most files are dismissed by this alone.
    fn has_any(self, signatures: &[&[&str]]) -> bool {
        signatures.iter().any(|words| words.iter().all(|word| contains(self.text, word)))
    }

    /// The trimmed lines, whether they end with LF, CRLF or CR.
    fn lines(self) -> impl Iterator<Item = &'a [u8]> {
        let lines = self.text.split(|&byte| byte == b'\n');
        lines.flat_map(|line| line.trim_ascii_end().split(|&byte| byte == b'\r')).map(<[u8]>::trim_ascii)
    }
}

fn contains(bytes: &[u8], word: &str) -> bool {
    memchr::memmem::find(bytes, word.as_bytes()).is_some()
}
