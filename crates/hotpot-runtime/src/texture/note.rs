//! The facts about a texture that some containers have no field for, as a few words.
//!
//! The note lies where each container lets a writer sign its work, so other readers pass over it.
//! An example: `hotpot color flip pre opaque 250x100`.

use core::fmt;

use super::{Content, Desc};
use crate::PixelFormat;

const CONTENTS: [(&str, Content); 3] =
    [("color", Content::Color), ("light", Content::Light), ("data", Content::Data)];

/// Displays as the note for a texture: at most 43 bytes.
pub struct Note<'a>(pub &'a Desc);

impl fmt::Display for Note<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let desc = self.0;
        write!(f, "hotpot {}", CONTENTS[desc.content as usize].0)?;
        let opaque =
            matches!(desc.format, PixelFormat::Bc1 | PixelFormat::Pvrtc2Rgb | PixelFormat::Pvrtc4Rgb);
        for (word, holds) in [("flip", desc.bottom_up), ("pre", desc.premultiplied), ("opaque", opaque)] {
            if holds {
                write!(f, " {word}")?;
            }
        }
        match desc.true_size {
            [width, height] if desc.true_size != [desc.width, desc.height] => write!(f, " {width}x{height}"),
            _ => Ok(()),
        }
    }
}

/// Adds what `note` says to `desc`, if hotpot wrote it.
pub(super) fn apply(note: &[u8], desc: &mut Desc) {
    let text = note.split(|&byte| byte == 0).next().and_then(|text| core::str::from_utf8(text).ok());
    let Some(words) = text.and_then(|text| text.strip_prefix("hotpot ")) else { return };
    for word in words.split(' ') {
        if let Some(&(_, content)) = CONTENTS.iter().find(|(name, _)| *name == word) {
            desc.content = content;
        } else if let Some((width, height)) = word.split_once('x')
            && let (Ok(width), Ok(height)) = (width.parse(), height.parse())
            && (1..=desc.width).contains(&width)
            && (1..=desc.height).contains(&height)
        {
            desc.true_size = [width, height];
        }
        desc.bottom_up |= word == "flip";
        desc.premultiplied |= word == "pre";
        if word == "opaque" {
            desc.format = desc.format.opaque();
        }
    }
    if desc.content == Content::Light {
        desc.format = desc.format.high_range();
    }
}
