//! Tiled's Lua export, which is one table of plain data. It is scanned for strings and never run.

use super::reference::{has_image_extension, parse_color};
use super::splice::{Site, Syntax};
use super::{Reference, Source};
use crate::Result;

/// A table that is still open.
#[derive(Default)]
struct Table {
    /// Whether it holds custom properties, at any depth.
    in_properties: bool,
    image: Option<Site>,
    color_key: Option<[u8; 3]>,
}

pub fn read(source: Source) -> Result<Option<Vec<Site>>> {
    let mut tokens = Tokens(source.text);
    let is_table = tokens.next() == Some(b"return") && tokens.next() == Some(b"{");
    if !is_table || !source.has_any(&[&["luaversion", "tilewidth"]]) {
        return Ok(None);
    }
    let (mut open, mut sites) = (vec![Table::default()], Vec::new());
    // The last name or string, and the one that the current value is assigned to.
    let (mut word, mut key): (&[u8], &[u8]) = (b"", b"");
    while let Some(table) = open.last_mut() {
        let Some(token) = tokens.next() else {
            return Err(source.error("the Lua table is cut short", tokens.0, 1));
        };
        match token[0] {
            b'=' => key = word,
            b',' | b';' => key = b"",
            b'{' => {
                let in_properties = table.in_properties || key == b"properties";
                open.push(Table { in_properties, ..Table::default() });
            }
            b'}' => {
                let color_key = table.color_key;
                sites.extend(table.image.take().map(|site| site.with(|image| image.color_key = color_key)));
                open.pop();
            }
            b'"' | b'\'' if !key.is_empty() => {
                let text = || String::from_utf8(unescape(token));
                let site = || {
                    let reference = Reference::to(&text().ok()?)?;
                    Some(Site { reference, range: source.range_of(token), syntax: Syntax::Lua })
                };
                if table.in_properties {
                    // Properties are written without their types, so a path is known by its extension.
                    let image = site().filter(|site| has_image_extension(&site.reference.path));
                    sites.extend(image.map(|site| site.with(|file| file.optional = true)));
                } else if key == b"image" {
                    source.utf8(token)?;
                    table.image = site();
                } else if key == b"transparentcolor" {
                    table.color_key = text().ok().and_then(|color| parse_color(&color));
                }
            }
            b'[' | b']' => {}
            _ => word = token,
        }
        if matches!(token[0], b'"' | b'\'') {
            word = token[1..].split_last().map_or(token, |(_, inside)| inside);
        }
        if matches!(token[0], b'{' | b'}') {
            key = b"";
        }
    }
    Ok(Some(sites))
}

/// Names, numbers, strings with their quotes, and single marks. Comments and long strings are skipped.
struct Tokens<'a>(&'a [u8]);

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        loop {
            self.0 = self.0.trim_ascii_start();
            self.0 = match self.0 {
                [b'-', b'-', comment @ ..] => after_long_bracket(comment).unwrap_or_else(|| {
                    &comment[memchr::memchr2(b'\n', b'\r', comment).unwrap_or(comment.len())..]
                }),
                text => match after_long_bracket(text) {
                    Some(rest) => rest,
                    None => break,
                },
            };
        }
        let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let length = match *self.0.first()? {
            quote @ (b'"' | b'\'') => {
                let mut end = 1;
                while *self.0.get(end)? != quote {
                    end += if self.0[end] == b'\\' { 2 } else { 1 };
                }
                end + 1
            }
            _ => self.0.iter().take_while(|byte| is_name(byte)).count().max(1),
        };
        self.0.split_off(..length)
    }
}

/// What follows the `[[ ]]` or `[==[ ]==]` that `text` starts with, if it does.
fn after_long_bracket(text: &[u8]) -> Option<&[u8]> {
    let level = text.strip_prefix(b"[")?.iter().take_while(|&&byte| byte == b'=').count();
    let inside = text[1 + level..].strip_prefix(b"[")?;
    let close = [b"]", &text[1..1 + level], b"]"].concat();
    Some(&inside[memchr::memmem::find(inside, &close).map_or(inside.len(), |at| at + close.len())..])
}

/// The contents of a quoted string, with the escapes of Lua 5.1 that a path can hold.
fn unescape(token: &[u8]) -> Vec<u8> {
    let (mut rest, mut out) = (&token[1..token.len() - 1], Vec::new());
    while let Some(&byte) = rest.split_off_first() {
        let digits = rest.iter().take(3).take_while(|byte| byte.is_ascii_digit()).count();
        out.push(match byte {
            b'\\' if digits > 0 => {
                let digits = rest.split_off(..digits).unwrap_or_default();
                digits.iter().fold(0, |value: u8, digit| value.wrapping_mul(10).wrapping_add(digit - b'0'))
            }
            b'\\' => match rest.split_off_first() {
                Some(b'n') => b'\n',
                Some(b'r') => b'\r',
                Some(b't') => b'\t',
                other => *other.unwrap_or(&byte),
            },
            _ => byte,
        });
    }
    out
}
