//! A project in a temporary folder, and what building it says and leaves.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use hotpot_build::{Cache, Event, Options, Outcome, Session, Summary};

pub struct Project {
    folder: tempfile::TempDir,
}

#[derive(Debug, Default)]
pub struct Built {
    pub summary: Summary,
    /// The sources of the jobs that ran, sorted.
    pub cooked: Vec<String>,
    pub errors: String,
    pub warnings: String,
    /// A line for each reason, setting and choice.
    pub explained: String,
}

impl Built {
    /// Cooked, cached, fresh and failed.
    pub fn counts(&self) -> [usize; 4] {
        [self.summary.cooked, self.summary.cached, self.summary.fresh, self.summary.failed]
    }

    fn note(&mut self, event: Event) {
        match event {
            Event::Error(message) => self.errors += &format!("{message}\n"),
            Event::Warning(message) => self.warnings += &format!("{message}\n"),
            Event::Job(report) => {
                let source = report.source;
                self.cooked.extend((report.outcome == Outcome::Cooked).then(|| source.into()));
                self.explained.extend(report.reason.map(|reason| format!("{source}: {reason}\n")));
                let settings = report.settings.iter();
                self.explained.extend(settings.map(|origin| {
                    format!("{source}: {} = {} from {}\n", origin.key, origin.value, origin.from)
                }));
                self.explained
                    .extend(report.notes.choices.iter().map(|choice| format!("{source}: {choice}\n")));
            }
            _ => {}
        }
    }
}

impl Project {
    pub fn new() -> Self {
        let project = Self { folder: tempfile::tempdir().unwrap() };
        std::fs::create_dir(project.path("")).unwrap();
        project
    }

    /// A path in the project. `..` leads to scratch space that holds the cache.
    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join("game").join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    pub fn manifest(&self, text: &str) -> &Self {
        self.write("hotpot.toml", text)
    }

    pub fn remove(&self, path: &str) -> &Self {
        std::fs::remove_file(self.path(path)).unwrap();
        self
    }

    pub fn rename(&self, from: &str, to: &str) -> &Self {
        std::fs::create_dir_all(self.path(to).parent().unwrap()).unwrap();
        std::fs::rename(self.path(from), self.path(to)).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> Vec<u8> {
        std::fs::read(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn text(&self, path: &str) -> String {
        String::from_utf8_lossy(&self.read(path)).into()
    }

    pub fn options(&self) -> Options {
        Options { cache: Some(Cache::new(&self.path("../cache"), 1 << 30)), ..Options::default() }
    }

    pub fn try_build(&self, options: Options) -> Result<Built, String> {
        let built = Mutex::new(Built::default());
        let summary = Session::new(self.path(""), options).build(&|event| built.lock().unwrap().note(event));
        let mut built = built.into_inner().unwrap();
        built.cooked.sort();
        Ok(Built { summary: summary.map_err(|error| error.to_string())?, ..built })
    }

    pub fn build(&self) -> Built {
        self.try_build(self.options()).unwrap()
    }

    pub fn build_for(&self, platform: &str) -> Built {
        self.try_build(Options { platforms: vec![platform.into()], ..self.options() }).unwrap()
    }

    /// Builds, and expects no failure and the same files as a build from nothing.
    #[track_caller]
    pub fn build_as_if_clean(&self) -> Built {
        let built = self.build();
        assert_eq!(built.errors, "");
        assert_eq!(digests(&self.path("cooked")), self.clean_build());
        built
    }

    /// What a build with no state and no cache writes.
    pub fn clean_build(&self) -> BTreeMap<String, String> {
        let out = tempfile::tempdir().unwrap();
        self.try_build(Options { out: Some(out.path().into()), ..Options::default() }).unwrap();
        digests(out.path())
    }

    /// The files under `cooked`, without the state.
    pub fn outputs(&self) -> Vec<String> {
        digests(&self.path("cooked")).into_keys().filter(|path| !path.ends_with('/')).collect()
    }
}

/// The digest of each file under `root`, and each folder with a slash, without the state.
pub fn digests(root: &Path) -> BTreeMap<String, String> {
    let mut found = BTreeMap::new();
    for entry in root.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name().into_string().unwrap();
        if let Ok(bytes) = std::fs::read(entry.path()) {
            found.insert(name, hotpot_build::Digest::of(&bytes).to_string());
        } else if name != ".hotpot" {
            found.extend(
                digests(&entry.path()).into_iter().map(|(path, digest)| (format!("{name}/{path}"), digest)),
            );
            found.insert(name + "/", String::new());
        }
    }
    found
}

pub fn image(width: u32, height: u32, seed: u8, format: image::ImageFormat) -> Vec<u8> {
    let texel = |x: u32, y: u32| image::Rgb([seed.wrapping_mul(37), (x * 20) as u8, (y * 20) as u8 ^ seed]);
    let mut bytes = Cursor::new(Vec::new());
    image::RgbImage::from_fn(width, height, texel).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// An 8×8 PNG that differs with `seed`.
pub fn png(seed: u8) -> Vec<u8> {
    image(8, 8, seed, image::ImageFormat::Png)
}

pub fn desc(bytes: &[u8]) -> hotpot_runtime::texture::Desc {
    hotpot_runtime::texture::Texture::open(bytes).unwrap().desc().to_owned()
}

#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "expected {parts:?} in:\n{text}");
}
