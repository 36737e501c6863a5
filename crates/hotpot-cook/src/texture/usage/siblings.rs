//! An index of the images in one folder, by what their names have in common.

use std::collections::HashMap;

use super::name::{Keyword, Name};
use super::vocabulary;
use crate::texture::is_source;

/// The names in one folder. Building it takes time in proportion to their number, and a look-up is one hash.
#[derive(Clone, Debug, Default)]
pub struct Siblings {
    /// For the words before a keyword, the kinds of keyword that follow them.
    by_prefix: HashMap<Box<str>, Kinds, foldhash::fast::FixedState>,
}

/// A set of kinds of file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Kinds(u16);

impl Kinds {
    pub const NONE: Self = Self(0);
    /// A file that can only be a material's map, such as `_albedo` or `_roughness`.
    pub const CERTAIN_MAP: Self = Self(1);
    // Files that may be a material's maps.
    pub const COLOR: Self = Self(1 << 1);
    pub const NORMALS: Self = Self(1 << 2);
    pub const ROUGHNESS: Self = Self(1 << 3);
    pub const METAL: Self = Self(1 << 4);
    pub const HEIGHT: Self = Self(1 << 5);
    // Members of a series of sprites: `_hover`, `_l`, `_wood`, `_leg` and `_width`.
    pub const STATE: Self = Self(1 << 6);
    pub const LETTER: Self = Self(1 << 7);
    pub const SUBSTANCE: Self = Self(1 << 8);
    pub const BODY_PART: Self = Self(1 << 9);
    pub const DIMENSION: Self = Self(1 << 10);
    /// Not a sibling: the name itself has a word such as `button`.
    pub const CONTROL: Self = Self(1 << 11);

    const GREY_MAP: Self = Self::ROUGHNESS.with(Self::METAL).with(Self::HEIGHT);
    const POSSIBLE_MAP: Self = Self::COLOR.with(Self::NORMALS).with(Self::GREY_MAP);

    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    fn has_any(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// How far the names around a keyword bear out its technical sense, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Support {
    /// They suggest its everyday sense, as `button_hover` does for `button_normal`.
    Series,
    Alone,
    /// One sibling may be another map, or the name follows a convention for maps.
    Likely,
    /// The siblings are a material's maps.
    Material,
}

impl Siblings {
    /// Indexes the names or paths of a folder's files. Those that are not images are passed over.
    pub fn new(names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let mut index = Self::default();
        for path in names {
            let name = Name::new(path.as_ref());
            if let Some(Keyword { entry, words }) = name.last_keyword()
                && entry.kind != Kinds::NONE
                && is_source(&name.extension.to_ascii_lowercase())
            {
                let kinds = index.by_prefix.entry(name.prefix(words.start).into()).or_default();
                *kinds = kinds.with(entry.kind);
            }
        }
        index
    }

    fn after(&self, prefix: &str) -> Kinds {
        self.by_prefix.get(prefix).copied().unwrap_or_default()
    }

    /// Whether other maps are named after this image, as `rusty_metal_normal` is after `rusty_metal`.
    pub(super) fn has_maps_of(&self, name: &Name<'_>, keyword: &Keyword) -> bool {
        let maps = self.after(name.whole()).with(self.after(name.prefix(keyword.words.end)));
        maps.has_any(Kinds::CERTAIN_MAP.with(Kinds::NORMALS))
    }

    pub(super) fn support(&self, name: &Name<'_>, keyword: &Keyword) -> Support {
        let Keyword { entry, words } = keyword;
        let mut others = self.after(name.prefix(words.start)).without(entry.kind);
        if name.words().any(vocabulary::is_control) {
            others = others.with(Kinds::CONTROL);
        }
        let has_color_and_more =
            others.has_any(Kinds::COLOR) && others.has_any(Kinds::NORMALS.with(Kinds::GREY_MAP));
        let is_unreal_suffix = name.has_texture_prefix() && entry.word.len() <= 2;
        let is_possible_map = others.has_any(Kinds::POSSIBLE_MAP);
        if others.has_any(Kinds::CERTAIN_MAP) {
            Support::Material
        } else if others.has_any(entry.rivals) {
            Support::Series
        } else if has_color_and_more || (is_unreal_suffix && is_possible_map) {
            Support::Material
        } else if is_possible_map || is_unreal_suffix || name.has_resolution() {
            Support::Likely
        } else {
            Support::Alone
        }
    }
}
