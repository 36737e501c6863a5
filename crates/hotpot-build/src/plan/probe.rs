//! Finding the files and images that a model refers to, and remembering them between builds.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex};

use hotpot_cook::mesh;
use serde::{Deserialize, Serialize};

use super::hint::{Slot, WRAPS};
use super::image_memo;
use crate::job::{guarded, mesh_format, with_copy_hint};
use crate::layout::Layout;
use crate::sources::{Source, Sources};
use crate::state::Journal;
use crate::{Digest, locked, paths};

/// What a model was found to hold. It stands while the model and the answers to its questions do.
#[derive(Default, Serialize, Deserialize)]
pub struct Findings {
    code: String,
    digest: Option<Digest>,
    /// Whether a file whose extension may mean a script is a model.
    pub is_model: bool,
    pub questions: Vec<Question>,
    /// The files that it consumes, as it names them.
    pub companions: Vec<String>,
    pub textures: Vec<Texture>,
    /// The image files that some of its textures were made from.
    pub baked: Vec<String>,
    /// Whether each folder that it looked for a file in is there.
    folders: BTreeMap<String, bool>,
    /// Its own name, if it looked for a file by that.
    pub stem: Option<String>,
    /// What it was told of its images' texels.
    pub image_traits: BTreeMap<String, mesh::ImageTraits>,
}

/// A file that the model asked for.
#[derive(Serialize, Deserialize)]
pub struct Question {
    /// Relative to the model's folder.
    pub asked: String,
    /// The path of the source that answered, if one did, or why the model may not look there.
    pub answer: Result<Option<String>, String>,
    /// Its digest, if it was read.
    digest: Option<Digest>,
}

impl Question {
    pub fn found(&self) -> Option<&str> {
        self.answer.as_ref().ok()?.as_deref()
    }
}

#[derive(Serialize, Deserialize)]
pub struct Texture {
    pub key: String,
    pub image: Image,
    pub slot: Slot,
    /// Whether it is made from other images.
    pub is_derived: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Image {
    /// A file, as the model names it.
    File(String),
    /// Inside the model, with a file name of its own.
    Embedded(String, Digest),
}

/// A model and what was found in it.
pub struct Probed {
    pub source: Arc<Source>,
    pub findings: Findings,
    /// Why it cannot be read now, in which case the findings are the last good ones.
    pub failure: Option<String>,
    /// The source that answered each question.
    files: Vec<Option<Arc<Source>>>,
    layout: Arc<Layout>,
}

impl Probed {
    /// Looks at `source`, unless `journal` knows it already. New findings go there.
    pub fn new(source: Arc<Source>, sources: &Sources, layout: &Arc<Layout>, journal: &Journal) -> Self {
        source.mark_as_shaping_plan();
        let surroundings = Surroundings::new(&source, sources, layout);
        let known: Option<Findings> = journal.get(&source.path);
        let digest = sources.digest(&source, &mut sources.inspector()).ok();
        let stands = |known: &Findings| {
            known.code == code()
                && known.digest == digest
                && known.questions.iter().all(|question| surroundings.answers_alike(question))
                && known.folders.iter().all(|(path, &was)| surroundings.is_folder(path) == was)
        };
        let (findings, failure) = match known {
            Some(known) if stands(&known) => (known, None),
            known => match surroundings.examine() {
                Ok(findings) => {
                    let failure = journal.put(&source.path, &findings).err();
                    (findings, failure.map(|error| error.to_string()))
                }
                Err(mut error) => {
                    error.file =
                        error.file.and_then(|file| paths::resolve(paths::split(&source.path).0, &file));
                    let message = error.located(&source.path);
                    let message =
                        if error.file.is_some() { format!("{}: {message}", source.path) } else { message };
                    (known.unwrap_or_default(), Some(message))
                }
            },
        };
        let files = findings.questions.iter().map(|question| sources.find(question.found()?)).collect();
        Self { source, findings, failure, files, layout: layout.clone() }
    }

    /// The source that the model calls `asked`.
    pub fn file(&self, asked: &str) -> Option<Arc<Source>> {
        self.files[self.findings.questions.iter().position(|question| question.asked == asked)?].clone()
    }

    /// A warning for each name that is spelt with the wrong case.
    pub fn misspellings(&self) -> impl Iterator<Item = String> {
        self.findings.questions.iter().filter_map(|question| {
            let (asked, found) = (&question.asked, question.found()?);
            let meant = (!found.ends_with(asked))
                .then(|| paths::resolve(paths::split(&self.source.path).0, asked))??;
            // A renamed library is looked for under the model's own name, which nobody has misspelt.
            let is_guess = paths::split_extension(&meant).0 == paths::split_extension(&self.source.path).0
                && paths::split_extension(&meant).0 == paths::split_extension(found).0;
            (meant != found && !is_guess && paths::fold(&meant) == paths::fold(found))
                .then(|| misspelling(&self.source.path, asked, found))
        })
    }

    /// Its textures, read afresh, with the bytes of those that are embedded.
    pub fn read_textures(&self, sources: &Sources) -> Option<Vec<mesh::Texture>> {
        Some(Surroundings::new(&self.source, sources, &self.layout).references().ok()?.1?.textures)
    }

    /// The size of the model's file.
    pub fn size(&self) -> u64 {
        self.findings.digest.map_or(0, |digest| digest.size)
    }
}

pub fn misspelling(place: &str, asked: &str, found: &str) -> String {
    format!(
        "{place}: `{asked}` is taken to mean {found}, which differs by case or in how its accents are encoded: correct the spelling"
    )
}

fn code() -> String {
    format!("{}+{}.{}", env!("CARGO_PKG_VERSION"), env!("HOTPOT_CODE"), mesh::VERSION)
}

/// The files that a model may reach, and a note of those that it asks for.
struct Surroundings<'a> {
    model: &'a Source,
    sources: &'a Sources,
    layout: &'a Layout,
    /// The questions so far, and their answers.
    asked: Mutex<Findings>,
}

impl<'a> Surroundings<'a> {
    fn new(model: &'a Source, sources: &'a Sources, layout: &'a Layout) -> Self {
        Self { model, sources, layout, asked: Mutex::default() }
    }

    fn format(&self) -> hotpot_cook::Result<mesh::Format> {
        mesh_format(&paths::split_extension(&self.model.path).1.to_ascii_lowercase())
    }

    /// The model's digest and, unless it is a script, its references.
    fn references(&self) -> hotpot_cook::Result<(Digest, Option<mesh::References>)> {
        let format = self.format()?;
        let bytes = std::fs::read(self.sources.file(self.model))
            .map_err(|error| hotpot_cook::Error::new(format!("cannot read: {error}")))?;
        let references = || {
            let is_script = format == mesh::Format::Lua && !mesh::is_lua_mesh(&bytes);
            let source = mesh::Source { format, input: &bytes, files: self };
            (!is_script).then(|| {
                guarded(|| mesh::references(&source)).map_err(|error| with_copy_hint(error, format, &bytes))
            })
        };
        let (references, digest) = rayon::join(references, || Digest::of(&bytes));
        Ok((digest, references.transpose()?))
    }

    fn examine(&self) -> hotpot_cook::Result<Findings> {
        let (digest, references) = self.references()?;
        let mut findings = Findings {
            code: code(),
            digest: Some(digest),
            is_model: references.is_some(),
            ..std::mem::take(&mut locked(&self.asked))
        };
        let Some(references) = references else { return Ok(findings) };
        for texture in references.textures {
            let image = match (texture.file, texture.embedded) {
                (_, Some(embedded)) => Image::Embedded(embedded.name, Digest::of(&embedded.bytes)),
                (Some(file), _) => Image::File(file),
                _ => continue,
            };
            let wrap = texture
                .wrap
                .map(|mode| WRAPS.iter().position(|&name| name == mode.name()).unwrap_or(0) as u8);
            let alpha_cutoff =
                texture.alpha_cutoff.filter(|cutoff| (0.0..=1.0).contains(cutoff)).map(f32::to_bits);
            findings.textures.push(Texture {
                key: texture.key,
                is_derived: texture.is_derived,
                image,
                slot: Slot {
                    usage: texture.usage,
                    alpha_cutoff,
                    ignores_alpha: texture.ignores_alpha,
                    ignores_metadata: self.format()? == mesh::Format::Gltf,
                    nearest: texture.nearest,
                    wrap,
                },
            });
        }
        findings.companions = references.companions;
        findings.baked = references.baked;
        Ok(findings)
    }

    fn answers_alike(&self, question: &Question) -> bool {
        let located = self.locate(&question.asked);
        let unchanged = |source: &Arc<Source>| {
            source.mark_as_shaping_plan();
            self.sources.digest(source, &mut self.sources.inspector()).ok() == question.digest
        };
        answer(&located) == question.answer
            && (question.digest.is_none() || located.iter().flatten().all(unchanged))
    }

    fn is_folder(&self, asked: &str) -> bool {
        paths::resolve(paths::split(&self.model.path).0, asked)
            .is_some_and(|path| path.is_empty() || self.sources.has_folder(&path))
    }

    /// The source that `asked` names, if there is one and the model may reach it.
    fn locate(&self, asked: &str) -> io::Result<Option<Arc<Source>>> {
        let denied = |place| io::Error::new(io::ErrorKind::PermissionDenied, place);
        let outside = || {
            denied(
                "it is outside the source folder: move it in, or list its folder under `allow` in hotpot.toml",
            )
        };
        let folder = paths::split(&self.model.path).0;
        let path = paths::resolve(folder, asked).ok_or_else(outside)?;
        if let Some(scanned) = self.sources.get(&path) {
            return Ok(Some(scanned.clone()));
        }
        let found = self.sources.find(&path);
        if let Some(found) = found.as_ref().filter(|found| self.sources.get(&found.path).is_some()) {
            return Ok(Some(found.clone()));
        }
        let real = self.sources.real(found.as_ref().map_or(&*path, |found| &found.path))?;
        // The model's own folder is outside when a manifest has named it there, or a symlink leads there.
        let own_folder = self.sources.real(folder)?;
        if !self
            .layout
            .allow
            .iter()
            .chain([&self.sources.root, &own_folder])
            .any(|folder| real.starts_with(folder))
        {
            // Models often name a file by its path on the artist's machine.
            return if found.is_some() { Err(outside()) } else { Ok(None) };
        }
        if self.layout.is_output(&real) {
            return Err(denied("it is in the output folder: refer to its source"));
        }
        // A path may leave the source folder and come back.
        let scanned = self.sources.path_of(&real).and_then(|path| self.sources.get(&path).cloned());
        Ok(scanned.or(found.filter(|_| real.is_file())))
    }

    /// Notes that the findings depend on a file's content, without reading it if its digest is known.
    fn depend_on(&self, asked: &str) -> Option<(Arc<Source>, Digest)> {
        let source = self.locate(asked).ok()??;
        source.mark_as_shaping_plan();
        let digest = self.sources.digest(&source, &mut self.sources.inspector()).ok();
        let answer = Ok(Some(source.path.to_string()));
        locked(&self.asked).questions.push(Question { asked: asked.into(), answer, digest });
        Some((source, digest?))
    }

    fn ask(&self, asked: &str, read: bool) -> io::Result<Vec<u8>> {
        let located = self.locate(asked);
        let read = located.iter().flatten().find(|_| read).inspect(|source| source.mark_as_shaping_plan());
        let bytes = read.map(|source| std::fs::read(self.sources.file(source))).transpose()?;
        let digest = bytes.as_deref().map(Digest::of);
        locked(&self.asked).questions.push(Question {
            asked: asked.into(),
            answer: answer(&located),
            digest,
        });
        located?.map(|_| bytes.unwrap_or_default()).ok_or(io::ErrorKind::NotFound.into())
    }
}

fn answer(located: &io::Result<Option<Arc<Source>>>) -> Result<Option<String>, String> {
    located
        .as_ref()
        .map(|found| found.as_ref().map(|source| source.path.to_string()))
        .map_err(ToString::to_string)
}

impl mesh::Files for Surroundings<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.ask(path, true)
    }

    fn check(&self, path: &str) -> io::Result<()> {
        self.ask(path, false).map(drop)
    }

    fn has_folder(&self, path: &str) -> bool {
        *locked(&self.asked).folders.entry(path.into()).or_insert_with(|| self.is_folder(path))
    }

    fn stem(&self) -> Option<String> {
        let stem = paths::split_extension(paths::split(&self.model.path).1).0;
        Some(locked(&self.asked).stem.insert(stem.into()).clone())
    }

    fn image_traits(&self, path: &str, alpha_only: bool) -> Option<mesh::ImageTraits> {
        let (source, digest) = self.depend_on(path)?;
        let traits =
            image_memo::traits(digest, alpha_only, || std::fs::read(self.sources.file(&source)).ok())?;
        let known = &mut locked(&self.asked).image_traits;
        // The full traits answer for alpha too.
        if !alpha_only || !known.contains_key(path) {
            known.insert(path.into(), traits);
        }
        Some(traits)
    }

    fn derived_image(
        &self,
        key: &str,
        inputs: &[&str],
        derive: &dyn Fn() -> Option<Vec<u8>>,
    ) -> Option<Vec<u8>> {
        let digests = inputs.iter().map(|path| Some(self.depend_on(path)?.1)).collect::<Option<Vec<_>>>()?;
        // What was read to derive it may have been saved again since it was hashed.
        let was_read_as_hashed = || {
            locked(&self.asked).questions.iter().all(|question| {
                let input = inputs.iter().position(|&path| path == question.asked);
                input.zip(question.digest).is_none_or(|(input, digest)| digests[input] == digest)
            })
        };
        image_memo::derived(key, &digests, derive, was_read_as_hashed)
    }
}
