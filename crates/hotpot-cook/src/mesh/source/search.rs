//! Finding the files that a model names, after they have been moved, renamed or converted.
//!
//! A build records every path that is tried, and tries it again each time. So the guesses are a short
//! list in a fixed order, folders are tested before the files in them, and nothing is ever listed.

use std::collections::BTreeMap;
use std::io;

use super::{Files, file_name, is_absolute, unreadable};
use crate::Result;
use crate::texture::is_source;

/// The folders in which exporters and asset packs put textures.
const USUAL_FOLDERS: [&str; 10] = [
    "textures",
    "texture",
    "tex",
    "maps",
    "images",
    "img",
    "sourceimages",
    "materials",
    "materials/textures",
    "mtl",
];
/// Tried in place of a texture's own extension. Lossless formats come first.
const IMAGE_EXTENSIONS: [&str; 11] =
    ["png", "tga", "tif", "tiff", "bmp", "exr", "webp", "jpg", "jpeg", "dds", "ktx2"];
/// How many of a written path's last folders may have been copied along with the model.
const MAX_KEPT_FOLDERS: usize = 3;

/// A file that stands for the one that a model names.
pub struct Found {
    /// Its path from the model's folder.
    pub path: String,
    /// Names the files that were just as likely, if there are any.
    pub warning: Option<String>,
}

/// Looks for the files of one model.
pub struct Search<'a> {
    files: &'a dyn Files,
    /// Whether each folder that has been tested exists.
    folders: BTreeMap<String, bool>,
}

/// Where to look, from the likeliest place to the least.
#[derive(Clone, Copy)]
enum Place {
    AsWritten,
    /// That many of the written path's last folders, within the folder that is given.
    Kept(&'static str, usize),
    BesideModel,
    /// These are all as likely as each other.
    UsualFolders,
}

impl<'a> Search<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self { files, folders: BTreeMap::new() }
    }

    /// The file at `path`, or else one of that name nearby. `written` is the path as the model has it.
    ///
    /// Only `path` itself can give an error, and only if no guess is right.
    pub fn file(&mut self, path: &str, written: &str) -> Result<Option<Found>> {
        self.first_of(path, written, &[vec![file_name(path).to_owned()]])
    }

    /// As [`file`](Self::file), but an image may also have another extension, or spaces in its name
    /// that the exporter escaped.
    pub fn image(&mut self, path: &str, written: &str) -> Result<Option<Found>> {
        let name = file_name(path);
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let extension = extension.to_ascii_lowercase();
        let others = IMAGE_EXTENSIONS.into_iter().filter(|&other| other != extension);
        let converted = others.map(|other| format!("{stem}.{other}")).collect();
        let mut respelt = vec![name.replace("%20", " "), name.replace('_', " "), name.replace(' ', "_")];
        respelt.retain(|other| other != name);
        let mut names = [vec![name.to_owned()], converted, respelt];
        // A working file such as a PSD cannot be cooked, but what was exported from it can.
        if !extension.is_empty() && !is_source(&extension) {
            names.swap(0, 1);
        }
        self.first_of(path, written, &names)
    }

    /// The file beside the model that has the model's own name and `extension`, as after both are renamed.
    pub fn namesake(&self, extension: &str) -> Option<String> {
        let path = format!("{}.{extension}", self.files.stem()?);
        self.files.check(&path).is_ok().then_some(path)
    }

    /// Tries each list of `names` in every place before the next list.
    fn first_of(&mut self, path: &str, written: &str, names: &[Vec<String>]) -> Result<Option<Found>> {
        if file_name(path).is_empty() {
            return Ok(None);
        }
        let written = written.replace('\\', "/");
        let kept = |within| (1..=MAX_KEPT_FOLDERS).rev().map(move |count| Place::Kept(within, count));
        // Of `C:/art/red/wall.png`, `red/wall.png` is a better guess than `wall.png`.
        let is_absolute = is_absolute(&written);
        let places = (!is_absolute).then_some(Place::AsWritten).into_iter().chain(kept(""));
        let places = places.chain(is_absolute.then_some(Place::AsWritten)).chain([Place::BesideModel]);
        let places = places.chain(kept("../")).chain([Place::UsualFolders]);

        let (mut tried, mut refusal) = (Vec::new(), None);
        for (names, place) in names.iter().flat_map(|names| places.clone().map(move |place| (names, place))) {
            let mut matches = Vec::<String>::new();
            for folder in self.folders_at(place, path, &written) {
                for candidate in names.iter().map(|name| format!("{folder}{name}")) {
                    let is_repeat = tried.contains(&candidate)
                        || matches.iter().any(|found| found.eq_ignore_ascii_case(&candidate));
                    if is_repeat {
                        continue;
                    }
                    match self.files.check(&candidate) {
                        Ok(()) => matches.push(candidate.clone()),
                        Err(error) if candidate == path && error.kind() != io::ErrorKind::NotFound => {
                            refusal = Some(unreadable(path, &error));
                        }
                        Err(_) => {}
                    }
                    tried.push(candidate);
                }
            }
            if let [first, others @ ..] = &matches[..] {
                let warning = (!others.is_empty()).then(|| {
                    let others = others.join("`, `");
                    format!("`{path}` is taken to be `{first}`, but could be `{others}`: correct the path")
                });
                return Ok(Some(Found { path: first.clone(), warning }));
            }
        }
        refusal.map_or(Ok(None), Err)
    }

    /// The folders that exist at `place`, each empty or ending in a slash.
    fn folders_at(&mut self, place: Place, path: &str, written: &str) -> Vec<String> {
        let mut written_folders: Vec<_> = written.split('/').collect();
        written_folders.pop();
        written_folders.retain(|part| !matches!(*part, "" | "." | "..") && !part.contains(':'));
        let mut folders = match place {
            Place::AsWritten => return vec![path[..path.len() - file_name(path).len()].to_owned()],
            Place::BesideModel => return vec![String::new()],
            Place::Kept(within, count) => {
                let first = written_folders.len().checked_sub(count);
                Vec::from_iter(first.map(|first| format!("{within}{}", written_folders[first..].join("/"))))
            }
            Place::UsualFolders => self.usual_folders(),
        };
        folders.retain(|folder| self.has_folder(folder));
        if let Place::UsualFolders = place {
            // Packs often keep a folder for each model, or the source's own folders, within those.
            let inner = self.files.stem().into_iter().chain(written_folders.last().map(|&last| last.into()));
            for inner in inner {
                for outer in folders.clone() {
                    let nested = format!("{outer}/{inner}");
                    folders.extend(self.has_folder(&nested).then_some(nested));
                }
            }
            folders.extend(self.has_folder("..").then(|| "..".into()));
        }
        folders.into_iter().map(|folder| folder + "/").collect()
    }

    fn usual_folders(&self) -> Vec<String> {
        let capitalized = |folder: &str| {
            let parts = folder.split('/').map(|part| part[..1].to_uppercase() + &part[1..]);
            parts.collect::<Vec<_>>().join("/")
        };
        let spellings = USUAL_FOLDERS.into_iter().flat_map(|folder| [folder.into(), capitalized(folder)]);
        let spellings: Vec<String> = spellings.chain(["TEXTURES".into()]).collect();
        let own = self.files.stem().into_iter().flat_map(|stem| [format!("{stem}.fbm"), stem]);
        let above = spellings.iter().map(|folder| format!("../{folder}"));
        let far_above = ["../../textures", "../../Textures"].map(String::from);
        own.chain(spellings.iter().cloned()).chain(above).chain(far_above).collect()
    }

    fn has_folder(&mut self, folder: &str) -> bool {
        *self.folders.entry(folder.to_owned()).or_insert_with(|| self.files.has_folder(folder))
    }
}

/// The warning for a `what`, such as a texture, that no search has found.
pub fn missing(what: &str, path: &str) -> String {
    if path.contains(char::REPLACEMENT_CHARACTER) {
        format!(
            "the {what} `{path}` cannot be found, as the file that names it is not UTF-8: save it as UTF-8"
        )
    } else {
        format!("the {what} `{path}` is missing")
    }
}
