//! A job: all that decides a cooked asset, and the pure function that cooks it.
//!
//! Nothing here knows of files, caches or platforms' folders, so a job can be serialised, sent with its
//! inputs to another machine, and run there to the same bytes.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use hotpot_cook::{Error, Result, atlas, data_file, mesh, texture};
use hotpot_runtime::PixelFormat;
use hotpot_runtime::texture::Desc;
use serde::{Deserialize, Serialize};

use crate::Digest;
use crate::digest::Hasher;

/// A kind of job with its resolved settings and target.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Recipe {
    /// The output is the input.
    Copy,
    /// A map, sprite sheet or bitmap font, with its references to images replaced.
    Relink {
        /// The source's extension, in lower case, which says how to read it.
        extension: String,
        /// For each path that it names, the path of the cooked image.
        links: BTreeMap<String, String>,
    },
    /// One texture, from one image or several.
    Texture(texture::Recipe),
    /// An atlas of the inputs, which are named sprites.
    Atlas {
        /// The path of its files without their endings, which the files mention.
        name: String,
        /// How sprites are laid out.
        settings: atlas::AtlasSettings,
        /// How pages are cooked.
        pages: texture::Recipe,
        /// The sprites that are pixel art, in an atlas that is not.
        pixel_art: BTreeSet<String>,
    },
    /// One model. The inputs after the first are the files that it consumes, named as it names them.
    Mesh(MeshRecipe),
    /// No files, but the [`Notes::alternatives`] of another recipe.
    Survey {
        /// The recipe as it is without a budget.
        of: Box<Recipe>,
        /// Whether it must stay so.
        pinned: bool,
    },
}

/// All that decides a cooked model besides the bytes of its files.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MeshRecipe {
    /// The source's extension, in lower case, which says how to read it.
    pub extension: String,
    /// What the user asked for.
    pub settings: mesh::MeshSettings,
    /// What the platform loads.
    pub target: mesh::Target,
    /// The files that the model names and that exist.
    pub present: BTreeSet<String>,
    /// Those that it may not reach, each with the reason.
    pub refused: BTreeMap<String, String>,
    /// The model's own name, if it looks for a file by that.
    pub stem: Option<String>,
    /// What its materials need to know of the texels of its images, which are not among its inputs.
    pub image_traits: BTreeMap<String, mesh::ImageTraits>,
    /// For each texture that is cooked, its path from the cooked model's folder.
    pub links: BTreeMap<String, String>,
}

/// The half of a job that many jobs share.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Method {
    /// The version of the code that cooks this kind of job.
    pub version: String,
    /// What to do.
    pub recipe: Recipe,
}

/// A self-contained description of some work.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    /// What to do, and with which code.
    pub method: Arc<Method>,
    /// What to do it to.
    pub inputs: Vec<Input>,
}

/// One input of a job.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Input {
    /// Empty for a job's main source, so that renaming it leaves the key alone.
    pub name: String,
    /// Its content.
    pub digest: Digest,
}

/// What a job gives.
#[derive(Clone, Debug, Default)]
pub struct Product {
    /// The files. A copy has none, since its input is its output.
    pub outputs: Vec<Blob>,
    /// What is known of them.
    pub notes: Notes,
}

/// One output of a job.
#[derive(Clone, Debug)]
pub struct Blob {
    /// The path within the platform's folder, or empty for the main output, which the plan names.
    pub name: String,
    /// The file.
    pub bytes: Vec<u8>,
    /// The digest of `bytes`.
    pub digest: Digest,
}

/// Warnings and facts, which are kept with a job's outputs in the cache and in the build's state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Notes {
    /// What the user may not have meant.
    pub warnings: Vec<String>,
    /// The choices that depended on the source's content, with their reasons.
    pub choices: Vec<String>,
    /// The bytes that the GPU holds.
    pub gpu_bytes: u64,
    /// The same uncooked: a texture as RGBA8 at its source's size, and a model as its source files.
    pub uncooked_bytes: u64,
    /// How long the job took where it ran. Unlike all else here, it differs from run to run.
    pub cook_micros: u64,
    /// What is particular to its kind.
    pub facts: Facts,
    /// From a survey, the ways that the asset could be cooked, its own first.
    pub alternatives: Vec<Alternative>,
}

/// What a job found out about its asset. A build's state holds these by position, so new ones go last.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Facts {
    /// Nothing of note.
    #[default]
    None,
    /// What a model came to.
    Mesh(MeshFacts),
    /// What became of an image whose size does not suit its platform.
    Size(texture::SizeCost),
}

/// What a model came to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MeshFacts {
    /// Vertices.
    pub vertices: usize,
    /// Triangles at full detail.
    pub triangles: usize,
    /// Parts, which are draw calls.
    pub parts: usize,
    /// The most that quantising moved any coordinate.
    pub position_error: f32,
}

/// One way to cook an asset: a [`texture::Choice`], or for other assets their size alone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Alternative {
    /// The `format` setting.
    pub format: String,
    /// The `max-size` setting.
    pub max_size: Option<std::num::NonZeroU32>,
    /// Width and height.
    pub size: [u32; 2],
    /// The bytes that the GPU holds.
    pub gpu_bytes: u64,
    /// The squared error that can be seen.
    pub loss: f64,
}

impl Blob {
    pub(crate) fn new(name: impl Into<String>, bytes: Vec<u8>) -> Self {
        Self { name: name.into(), digest: Digest::of(&bytes), bytes }
    }
}

impl Method {
    /// `recipe` as this build of hotpot cooks it.
    pub fn new(recipe: Recipe) -> Self {
        let of_kind = match recipe {
            Recipe::Copy => return Self { version: String::new(), recipe },
            Recipe::Relink { .. } => String::new(),
            Recipe::Texture(_) => texture::VERSION.to_string(),
            Recipe::Atlas { .. } => format!("{}.{}", texture::VERSION, atlas::VERSION),
            Recipe::Mesh(_) => mesh::VERSION.to_string(),
            Recipe::Survey { ref of, .. } => return Self { version: Self::new(*of.clone()).version, recipe },
        };
        Self { version: format!("{}+{}.{of_kind}", env!("CARGO_PKG_VERSION"), env!("HOTPOT_CODE")), recipe }
    }

    /// The digests of the version and of the recipe.
    pub(crate) fn digests(&self) -> [Digest; 2] {
        let recipe = serde_json::to_vec(&self.recipe).expect("recipes are plain data");
        [Digest::of(self.version.as_bytes()), Digest::of(&recipe)]
    }
}

/// The digest that stands for a method in keys, from [`Method::digests`].
pub(crate) fn method_key(digests: &[Digest; 2]) -> Digest {
    Digest::of(digests.map(|digest| digest.hash).as_flattened())
}

/// A job's key in the making, for callers that have many jobs and no need to build each one.
pub(crate) struct KeyHasher(Hasher);

impl KeyHasher {
    pub fn new(method_key: &Digest) -> Self {
        let mut hasher = Hasher::default();
        hasher.update(&method_key.hash);
        Self(hasher)
    }

    pub fn input(&mut self, name: &str, digest: &Digest) {
        self.0.update_text(name);
        self.0.update(&digest.hash);
    }

    pub fn finish(self) -> Digest {
        self.0.finish()
    }
}

impl Job {
    /// The name of this job's product in any cache. Jobs with equal keys give equal bytes.
    pub fn key(&self) -> Digest {
        let mut hasher = KeyHasher::new(&method_key(&self.method.digests()));
        self.inputs.iter().for_each(|input| hasher.input(&input.name, &input.digest));
        hasher.finish()
    }

    /// Cooks `bytes`, the content of each input in order, on the current thread pool.
    pub fn run(&self, bytes: &[&[u8]]) -> Result<Product> {
        guarded(|| match &self.method.recipe {
            Recipe::Copy => Ok(Product::default()),
            Recipe::Survey { of, pinned } => self.survey(of, *pinned, bytes),
            Recipe::Relink { extension, links } => {
                let relinked =
                    data_file::relink(extension, bytes.first().copied().unwrap_or_default(), links)?;
                Ok(Product { outputs: vec![Blob::new("", relinked)], notes: Notes::default() })
            }
            Recipe::Texture(recipe) => texture_product(texture::cook(&self.images(bytes), recipe), bytes),
            Recipe::Atlas { name, settings, pages, pixel_art } => {
                let sprites = self.inputs.iter().zip(bytes).map(|(input, bytes)| atlas::Sprite {
                    name: &input.name,
                    bytes,
                    pixel_art: pixel_art.contains(&input.name),
                });
                atlas::cook(name, &sprites.collect::<Vec<_>>(), settings, pages).map(Product::from)
            }
            Recipe::Mesh(recipe) => {
                let files = ModelFiles { inputs: &self.inputs, bytes, recipe };
                let input = bytes.first().ok_or_else(|| Error::new("a model's job has no input"))?;
                let source = mesh::Source { format: mesh_format(&recipe.extension)?, input, files: &files };
                let cooked = mesh::cook(
                    &source,
                    &mesh::Recipe::new(&recipe.settings, &recipe.target)?,
                    Some(&recipe.links),
                )
                .map_err(|error| with_copy_hint(error, source.format, input))?;
                let (gpu_bytes, uncooked_bytes) =
                    (cooked.summary.gpu_bytes, bytes.iter().map(|bytes| bytes.len() as u64).sum());
                let mesh::Summary { vertices, triangles, parts, position_error, .. } = cooked.summary;
                let facts = Facts::Mesh(MeshFacts { vertices, triangles, parts, position_error });
                let notes =
                    Notes { warnings: cooked.warnings, gpu_bytes, uncooked_bytes, facts, ..Notes::default() };
                Ok(Product { outputs: vec![Blob::new("", cooked.bytes)], notes })
            }
        })
    }

    /// Runs and times jobs that have the same inputs. Textures among them are decoded once.
    pub fn run_each(jobs: &[&Self], bytes: &[&[u8]]) -> Vec<Result<Product>> {
        let started = std::time::Instant::now();
        let recipes: Vec<_> = jobs.iter().filter_map(|job| job.texture_recipe()).collect();
        let together = || guarded(|| Ok(texture::cook_each(&jobs[0].images(bytes), &recipes)));
        let mut textures = (recipes.len() > 1).then(together).and_then(Result::ok).into_iter().flatten();
        let run = |job: &&Self| match job.texture_recipe().and_then(|_| textures.next()) {
            Some(cooked) => texture_product(cooked, bytes),
            None => job.run(bytes),
        };
        let mut results: Vec<_> = jobs.iter().map(run).collect();
        for product in results.iter_mut().flatten() {
            product.notes.cook_micros = started.elapsed().as_micros() as u64 / jobs.len() as u64;
        }
        results
    }

    /// A job whose product takes the same memory on the GPU, and that may be far quicker.
    pub(crate) fn for_size_alone(&self) -> Self {
        let mut recipe = self.method.recipe.clone();
        // Under a quality floor, the effort can decide the format.
        if let Recipe::Texture(texture) | Recipe::Atlas { pages: texture, .. } = &mut recipe
            && texture.settings.min_psnr.is_none()
            && !texture.has_floor()
        {
            texture.settings.effort = Some(texture::Effort::Fast);
        }
        self.with_recipe(&recipe)
    }

    /// An upper estimate of the bytes that [`run`](Self::run) allocates.
    pub fn memory_estimate(&self, bytes: &[&[u8]]) -> u64 {
        match self.method.recipe {
            Recipe::Copy => 0,
            Recipe::Relink { .. } => bytes.iter().map(|bytes| 4 * bytes.len() as u64).sum(),
            Recipe::Survey { ref of, .. } => self.with_recipe(of).memory_estimate(bytes).saturating_mul(2),
            Recipe::Texture(_) => texture::memory_estimate(&self.images(bytes)),
            // The sprites, and pages that are not full.
            Recipe::Atlas { .. } => texture::memory_estimate(&self.images(bytes)).saturating_mul(3),
            Recipe::Mesh(ref recipe) => {
                let size = bytes.iter().map(|bytes| bytes.len() as u64).sum();
                mesh_format(&recipe.extension).map_or(0, |format| mesh::memory_estimate(format, size))
            }
        }
    }

    fn survey(&self, of: &Recipe, pinned: bool, bytes: &[&[u8]]) -> Result<Product> {
        let alternatives =
            match of {
                // A quality floor is a promise, which a budget may not break.
                Recipe::Texture(recipe) if recipe.settings.min_psnr.is_none() => {
                    let choices = texture::survey(&self.images(bytes), recipe)?.into_iter();
                    let alternative = |texture::Choice { format, max_size, size, gpu_bytes, loss }| {
                        Alternative { format: format.to_string(), max_size, size, gpu_bytes, loss }
                    };
                    choices.take(if pinned { 1 } else { usize::MAX }).map(alternative).collect()
                }
                _ => vec![Alternative {
                    gpu_bytes: self.with_recipe(of).run(bytes)?.notes.gpu_bytes,
                    ..Alternative::default()
                }],
            };
        Ok(Product { outputs: Vec::new(), notes: Notes { alternatives, ..Notes::default() } })
    }

    fn with_recipe(&self, recipe: &Recipe) -> Self {
        Self { method: Arc::new(Method::new(recipe.clone())), inputs: self.inputs.clone() }
    }

    fn texture_recipe(&self) -> Option<&texture::Recipe> {
        match &self.method.recipe {
            Recipe::Texture(recipe) => Some(recipe),
            _ => None,
        }
    }

    fn images<'a>(&'a self, bytes: &[&'a [u8]]) -> Vec<texture::Input<'a>> {
        self.inputs
            .iter()
            .zip(bytes)
            .map(|(input, bytes)| texture::Input { name: &input.name, bytes })
            .collect()
    }
}

/// The format of a model with this lower-case extension.
pub(crate) fn mesh_format(extension: &str) -> Result<mesh::Format> {
    let unknown =
        || Error::new("not a kind of model that hotpot reads: expected obj, gltf, glb, fbx, ply, stl or lua");
    mesh::Format::from_extension(extension).ok_or_else(unknown)
}

/// Games use the extensions of models and images for files of their own, such as `.stl` for a level.
fn copy_hint(mut error: Error, kind: &str) -> Error {
    error.message += &format!("; if it is not {kind}, a rule with kind = \"copy\" ships it as it is");
    error
}

/// Adds how to ship the file as it is, if it shows no sign of being a model.
pub(crate) fn with_copy_hint(error: Error, format: mesh::Format, bytes: &[u8]) -> Error {
    let signs: &[&str] = match format {
        mesh::Format::Obj => &["\nv ", "\rv ", "\nf "],
        mesh::Format::Stl => &["facet", "FACET"],
        mesh::Format::Ply => &["end_header"],
        mesh::Format::Fbx => &["FBX"],
        mesh::Format::Gltf => &["\"asset\""],
        mesh::Format::Lua => return error,
    };
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(1 << 16)]);
    let is_model = error.file.is_some() || bytes.is_empty() || signs.iter().any(|sign| start.contains(sign));
    if is_model { error } else { copy_hint(error, "a model") }
}

fn texture_product(cooked: Result<texture::Cooked>, bytes: &[&[u8]]) -> Result<Product> {
    let is_foreign = matches!(bytes, [only] if !only.is_empty() && !texture::has_image_signature(only));
    cooked.map(Product::from).map_err(|error| if is_foreign { copy_hint(error, "an image") } else { error })
}

/// A job's inputs, as the files around a model.
struct ModelFiles<'a> {
    inputs: &'a [Input],
    bytes: &'a [&'a [u8]],
    recipe: &'a MeshRecipe,
}

impl mesh::Files for ModelFiles<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.check(path)?;
        let found = self.inputs.iter().zip(self.bytes).find(|(input, _)| input.name == path);
        found.map(|(_, bytes)| bytes.to_vec()).ok_or(io::ErrorKind::NotFound.into())
    }

    fn check(&self, path: &str) -> io::Result<()> {
        match self.recipe.refused.get(path) {
            Some(reason) => Err(io::Error::new(io::ErrorKind::PermissionDenied, reason.clone())),
            None if self.recipe.present.contains(path) => Ok(()),
            None => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn stem(&self) -> Option<String> {
        self.recipe.stem.clone()
    }

    fn image_traits(&self, path: &str, _: bool) -> Option<mesh::ImageTraits> {
        self.recipe.image_traits.get(path).copied()
    }
}

/// Makes a panic in a decoder the failure of one asset, and not of the build.
pub(crate) fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(Error::new("hotpot met a fault of its own on this file")))
}

impl Notes {
    fn add_texture(&mut self, desc: &Desc, [width, height]: [u32; 2]) {
        let mut uncooked = Desc { format: PixelFormat::Rgba8, ..*desc };
        if desc.images() == 1 && desc.depth == 1 {
            (uncooked.width, uncooked.height) = (width, height);
        }
        self.gpu_bytes += desc.gpu_bytes();
        self.uncooked_bytes += uncooked.total_bytes();
    }
}

impl From<texture::Cooked> for Product {
    fn from(cooked: texture::Cooked) -> Self {
        let mut notes = Notes { warnings: cooked.warnings, choices: cooked.notes, ..Notes::default() };
        notes.add_texture(&cooked.desc, cooked.source_size);
        if cooked.size_cost != texture::SizeCost::default() {
            notes.facts = Facts::Size(cooked.size_cost);
        }
        Self { outputs: vec![Blob::new("", cooked.bytes)], notes }
    }
}

impl From<atlas::Cooked> for Product {
    fn from(cooked: atlas::Cooked) -> Self {
        let mut notes = Notes { warnings: cooked.warnings, choices: cooked.notes, ..Notes::default() };
        cooked
            .pages
            .iter()
            .for_each(|page| notes.add_texture(&page.desc, [page.desc.width, page.desc.height]));
        let pages = cooked.pages.into_iter().map(|page| (page.name, page.bytes));
        // The main output goes in last, so that a game that reloads on seeing it finds its pages.
        let files = pages.chain(cooked.sheets).chain([(String::new(), cooked.hatlas)]);
        Self { outputs: files.map(|(name, bytes)| Blob::new(name, bytes)).collect(), notes }
    }
}
