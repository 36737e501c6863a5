//! Infers an image's usage from its file name, in two stages.
//!
//! A planner may not decode images, and a job may not see file names. So the planner calls [`guess`] with
//! a name and the [`Siblings`] in its folder, and the job calls [`Guess::confirm`] with the texels.

mod name;
mod rules;
mod siblings;
mod texels;
mod vocabulary;

use std::borrow::Borrow;
use std::fmt;

use image::{GenericImageView, Rgba};
use serde::{Deserialize, Serialize};

use self::name::Name;
pub use self::siblings::Siblings;
use self::siblings::Support;
use self::texels::Sample;
use super::Usage;

/// What a file's name says that the image is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Guess {
    /// The usage, if the texels agree.
    pub usage: Usage,
    /// Whether the name marks a DirectX normal map, whose green points down.
    pub green_down: bool,
    /// What the texels must look like. `None` when the names leave no doubt.
    pub check: Option<Check>,
}

/// What an image's texels must look like for a [`Guess`] to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Check {
    /// Normals, even those of a flat surface.
    Normals,
    /// Normals that vary, which a pale blue button's texels do not pass for.
    Relief,
    /// One value a texel: grey, or red alone.
    Grey,
    /// Grey, and not a sprite on a transparent background.
    GreyNotSprite,
    /// The same, or the blend weights of a splat map.
    GreyOrWeights,
    /// The same as `GreyNotSprite`, or normals, which many tools also call a bump map.
    GreyOrNormals,
    /// Anything but a coloured sprite on a transparent background.
    NotSprite,
}

/// Why a name led to a [`Guess`], as a phrase for `--explain`.
///
/// It is kept apart from the guess so that it stays out of cache keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reason(Clue);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Clue {
    Extension,
    Word(&'static str, Support),
}

/// What an image is, now that its texels have been seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// `None` if the name misled: the image is then cooked as if its name said nothing.
    pub usage: Option<Usage>,
    /// What the texels showed, as a phrase for `--explain`. `None` if they were not needed.
    pub reason: Option<&'static str>,
}

/// The usage that the last part of `path` implies, if any.
///
/// `siblings` gives the index of the file's folder. It is called only for a name that has a map's word in
/// it, so it can build the index on first use.
pub fn guess<S: Borrow<Siblings>>(path: &str, siblings: impl FnOnce() -> S) -> Option<(Guess, Reason)> {
    let name = Name::new(path);
    rules::guess(&name, siblings).or_else(|| {
        let is_hdr = ["hdr", "exr"].iter().any(|extension| name.extension.eq_ignore_ascii_case(extension));
        let guess = Guess { usage: Usage::Hdr, green_down: false, check: None };
        is_hdr.then_some((guess, Reason(Clue::Extension)))
    })
}

impl Guess {
    /// Tests the guess against a few thousand texels of the image, as stored: with no colour profile applied.
    pub fn confirm(&self, image: &impl GenericImageView<Pixel = Rgba<u8>>) -> Verdict {
        let Some(check) = self.check else { return Verdict { usage: Some(self.usage), reason: None } };
        let (usage, reason) = Sample::new(image).judge(check, self.usage);
        Verdict { usage, reason: Some(reason) }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Clue::Word(word, support) = self.0 else { return f.write_str("the file's extension") };
        write!(f, "`{word}` in the file's name")?;
        f.write_str(match support {
            Support::Series => ", although it may name one of a series of sprites",
            Support::Alone => "",
            Support::Likely => ", which is named like a material's maps",
            Support::Material => ", beside other maps of the same material",
        })
    }
}
