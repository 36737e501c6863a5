//! What a data file says about one image, and where that image is.

use serde::{Deserialize, Serialize};

/// Most common first, which is the order in which they are tried for a sheet that names no image.
const IMAGE_EXTENSIONS: [&str; 15] = [
    "png", "webp", "jpg", "jpeg", "tga", "bmp", "gif", "tif", "tiff", "exr", "hdr", "psd", "dds", "ktx",
    "ktx2",
];

/// What an image's channels hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Content {
    /// A picture, as far as the file says.
    #[default]
    Color,
    /// A sprite sheet's normal map.
    NormalMap,
    /// A font's signed distance field, in one channel or several.
    DistanceField,
    /// A font with different glyphs in each channel.
    PackedChannels,
}

/// An image that a data file names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reference {
    /// From the data file's folder, with escapes decoded and `/` between its parts.
    /// Empty for a sheet that names no image, and so means the one with its own stem.
    pub path: String,
    /// Whether the file makes sense without the image. A custom property may name any file, or none.
    pub optional: bool,
    /// Whether the image's colour is already multiplied by its alpha, if the file says.
    pub premultiplied: Option<bool>,
    /// Whether the file asks for nearest-neighbour magnification.
    pub nearest: bool,
    /// The sRGB colour that is to be drawn as transparent.
    pub color_key: Option<[u8; 3]>,
    /// What the channels hold.
    pub content: Content,
    /// Whether this is a sheet's only page, which engines also load by the sheet's own name.
    pub(super) sole_page: bool,
    /// Whether the file writes paths from the folder above its own, as LDtk's separate levels do.
    /// `path` then starts with a `../` that the file does not hold.
    pub(super) from_parent: bool,
}

impl Reference {
    /// A reference to the path that a file spells `written`, unless that is empty or a URL.
    pub(super) fn to(written: &str) -> Option<Self> {
        let is_url = written.starts_with("data:") || written.contains("://");
        (!written.is_empty() && !is_url).then(|| Self { path: written.replace('\\', "/"), ..Self::default() })
    }

    /// Adds what another mention of the same image says.
    pub(super) fn merge(&mut self, other: &Self) {
        self.optional &= other.optional;
        self.premultiplied = self.premultiplied.or(other.premultiplied);
        self.nearest |= other.nearest;
        self.color_key = self.color_key.or(other.color_key);
    }

    /// Where the image may be, likeliest first. These paths and `data_file` start from the same root.
    ///
    /// Exporters write absolute paths, and sheets get renamed together with their images. So after the
    /// path as written come its file name beside the data file, and the data file's own stem.
    pub fn candidates(&self, data_file: &str) -> Vec<String> {
        let (folder, own_name) = split_name(data_file);
        let name = split_name(&self.path).1;
        let mut candidates = Vec::new();
        if !self.path.is_empty() && !is_absolute(&self.path) {
            candidates.push(join(folder, &self.path));
        }
        if !name.is_empty() && !self.optional {
            candidates.push(join(folder, name));
        }
        if self.sole_page {
            let stem = without_extension(own_name);
            // `hero.png.json` and `hero.atlas.txt` have two extensions.
            let stem = stem.strip_suffix(".atlas").unwrap_or(stem);
            if has_image_extension(stem) {
                candidates.push(join(folder, stem));
            }
            let extensions = match name.rsplit_once('.') {
                Some((_, extension)) => &[extension][..],
                None => &IMAGE_EXTENSIONS,
            };
            candidates
                .extend(extensions.iter().map(|extension| join(folder, &format!("{stem}.{extension}"))));
        }
        candidates.dedup();
        candidates
    }

    /// The path by which `data_file` should name `cooked`. Both start from the same root.
    pub fn link(&self, data_file: &str, cooked: &str) -> String {
        let (folder, (cooked_folder, cooked_name)) = (split_name(data_file).0, split_name(cooked));
        let written_folder = &self.path[..self.path.len() - split_name(&self.path).1.len()];
        if !is_absolute(&self.path) && join(folder, written_folder) == cooked_folder {
            return format!("{written_folder}{cooked_name}");
        }
        let from: Vec<&str> = folder.split('/').filter(|part| !part.is_empty()).collect();
        let to: Vec<&str> = cooked.split('/').collect();
        let most = from.len().saturating_sub(self.from_parent.into()).min(to.len() - 1);
        let shared = from.iter().zip(&to).take(most).take_while(|(from, to)| from == to).count();
        "../".repeat(from.len() - shared) + &to[shared..].join("/")
    }
}

pub(super) fn has_image_extension(path: &str) -> bool {
    let is_known = |extension| IMAGE_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension));
    path.rsplit_once('.').is_some_and(|(_, extension)| is_known(extension))
}

/// Parses `rrggbb`, `#rrggbb` or `#aarrggbb`.
pub(super) fn parse_color(text: &str) -> Option<[u8; 3]> {
    let digits = text.trim().trim_start_matches('#');
    let [_, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    matches!(digits.len(), 6 | 8).then_some([red, green, blue])
}

pub(super) fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/', ..] | [_, b':', b'/', ..])
}

fn split_name(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

fn without_extension(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// `folder/path`, without `.`, and with `..` only at its start.
fn join(folder: &str, path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split('/').chain(path.split('/')).filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." && parts.last().is_some_and(|last| *last != "..") {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    parts.join("/")
}
