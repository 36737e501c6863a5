//! A generated project that both tools build: small, distinct images, a hundred to a folder.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

const MANIFEST: &str = r#"source = "assets"

[platform.desktop]
effort = "fast"
"#;

const RULES: &str = r#"
[[rule]]
match = "area00/**"
usage = "ui"

[[rule]]
match = "**/*_mask.png"
max-size = 4
"#;

pub struct Project {
    pub folder: PathBuf,
    assets: usize,
}

impl Project {
    /// The project of this size under `work`. It is kept, since ninja's first build takes minutes.
    pub fn new(work: &Path, assets: usize) -> io::Result<Self> {
        let project = Self { folder: work.join(assets.to_string()), assets };
        if project.folder.join("hotpot.toml").exists() {
            return Ok(project);
        }
        fs::create_dir_all(&project.folder)?;
        let mut ninja = BufWriter::new(File::create(project.folder.join("build.ninja"))?);
        // The cheapest command there is, so ninja's time is all its own.
        writeln!(ninja, "rule cook\n  command = : > $out")?;
        for index in 0..assets {
            write_image(&project.source(index), 8, index as u64)?;
            writeln!(ninja, "build ninja/{0}.dds: cook assets/{0}.png", stem(index))?;
        }
        ninja.flush()?;
        project.configure("", "")?;
        Ok(project)
    }

    /// Writes the manifest, with further keys for the platform and further tables.
    pub fn configure(&self, keys: &str, tables: &str) -> io::Result<()> {
        fs::write(self.folder.join("hotpot.toml"), format!("{MANIFEST}{keys}\n{RULES}{tables}"))
    }

    /// Writes a `Resources.xml` of the same images.
    pub fn list_resources(&self) -> io::Result<()> {
        let mut list = BufWriter::new(File::create(self.folder.join("Resources.xml"))?);
        writeln!(list, "<gailresources>")?;
        for index in 0..self.assets {
            let files = format!(r#"input="assets/{0}.png" output="{0}.dds""#, stem(index));
            writeln!(list, r#"<resource alias="r{index}" command="texture" effort="fast" {files}/>"#)?;
        }
        writeln!(list, "</gailresources>")?;
        list.flush()
    }

    fn source(&self, index: usize) -> PathBuf {
        self.folder.join(format!("assets/{}.png", stem(index)))
    }

    /// Gives one image content that it has not had before.
    pub fn edit(&self) -> io::Result<()> {
        let now = std::time::UNIX_EPOCH.elapsed().map_err(io::Error::other)?;
        write_image(&self.source(self.assets / 2), 8, now.as_nanos() as u64)
    }
}

fn stem(index: usize) -> String {
    let mut stem = format!("area{:02}/set{:02}/", index / 2500, index / 100 % 25);
    let _ = write!(stem, "item{index:06}_{}", ["albedo", "normal", "orm", "mask"][index % 4]);
    stem
}

/// Writes a square PNG of gradients under noise.
pub fn write_image(path: &Path, side: u32, seed: u64) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let mut encoder = png::Encoder::new(BufWriter::new(File::create(path)?), side, side);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    // A row at a time, since the peak memory of the programs that we start is never less than ours.
    let mut rows = encoder.write_header()?.into_stream_writer()?;
    let mut state = seed;
    for y in 0..side {
        let row = (0..side * 3).map(|index| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            let (x, channel) = (index / 3, index % 3);
            ((x * channel + y * (2 - channel)) * 110 / side) as u8 + (state >> 59) as u8
        });
        rows.write_all(&row.collect::<Vec<_>>())?;
    }
    Ok(rows.finish()?)
}
