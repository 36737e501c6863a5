//! The races against ctt.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use image::RgbImage;

use crate::process::{Cost, measure, race, run, time};
use crate::{Bench, Result, images};

pub const HEADER: &str = "| Work | hotpot | Peer | Ratio | Target | Result |\n|---|---|---|---|---|---|";
const SIDE: u32 = 4096;
const TURNS: u32 = 5;

fn print_row(work: &str, [ours, peer, ratio, target]: [String; 4], met: bool) {
    println!(
        "| {work} | {ours} | {peer} | {ratio} | {target} | {} |",
        if met { "met" } else { "**missed**" }
    );
}

fn print_speedup(work: &str, ours: Cost, ctt: Cost, target: f64) {
    let ratio = ctt.seconds / ours.seconds;
    let (ours, ctt) = (format!("{:.3} s", ours.seconds), format!("ctt {:.3} s", ctt.seconds));
    print_row(work, [ours, ctt, format!("{ratio:.2}x"), format!("{target}x")], ratio >= target);
}

fn ctt(bench: &Bench, source: &Path, out: &Path, format: &str, threads: &str) -> Command {
    let mut command = Command::new(&bench.ctt);
    command.arg(source).arg("-o").arg(out).args(["-f", format, "--mipmap", "-t", threads]);
    command
}

/// A large PNG tiled with the photographs.
pub struct Mosaic<'a> {
    bench: &'a Bench,
    image: RgbImage,
    path: PathBuf,
}

impl<'a> Mosaic<'a> {
    pub fn new(bench: &'a Bench) -> Result<Self> {
        let (image, path) = (images::mosaic(bench, SIDE)?, bench.scratch.path().join("mosaic.png"));
        images::save(&image.clone().into(), &path)?;
        Ok(Self { bench, image, path })
    }

    pub fn bc1(&self) -> Result<()> {
        let [ours, decoding] = self.race("bc1", "fast", 4.0, 100.0)?;
        let ratio = ours.seconds / decoding.seconds;
        let (ours, decoding) = (format!("{:.3} s", ours.seconds), format!("{:.3} s", decoding.seconds));
        let cells = [ours, decoding, format!("{ratio:.2}"), "at most 1.3".to_owned()];
        print_row("… beside decoding the PNG alone", cells, ratio <= 1.3);
        Ok(())
    }

    pub fn bc7(&self) -> Result<()> {
        self.race("bc7", "balanced", 3.0, 128.0).map(drop)
    }

    /// Prints speed, memory and quality beside ctt's. Gives our cost, and that of decoding the PNG.
    fn race(&self, format: &str, effort: &str, speedup: f64, mebibytes: f64) -> Result<[Cost; 2]> {
        let outs = ["hotpot.dds", "ctt.dds"].map(|name| self.bench.scratch.path().join(name));
        let mut hotpot = Command::new(&self.bench.hotpot);
        hotpot.arg("texture").arg(&self.path).arg("-o").arg(&outs[0]);
        hotpot.args(["--format", format, "--effort", effort, "--mips", "full", "-j", "2"]);
        let peer = ctt(self.bench, &self.path, &outs[1], format, "2");
        let decode = || time(|| Ok(image::load_from_memory(&fs::read(&self.path)?)?));
        let [ours, theirs, decoding] = race(TURNS, [&|| measure(&hotpot), &|| measure(&peer), &decode])?;

        print_speedup(&format!("{SIDE}² PNG to {format} {effort}, with mips"), ours, theirs, speedup);
        let (used, their_use) =
            (format!("{:.0} MiB", ours.mebibytes), format!("ctt {:.0} MiB", theirs.mebibytes));
        print_row(
            "… peak memory",
            [used, their_use, String::new(), format!("{mebibytes} MiB")],
            ours.mebibytes <= mebibytes,
        );
        let [quality, peer] =
            [fs::read(&outs[0])?, fs::read(&outs[1])?].map(|dds| images::psnr(&self.image, format, &dds));
        let cells =
            [format!("{quality:.2} dB"), format!("ctt {peer:.2} dB"), String::new(), "higher".to_owned()];
        print_row("… PSNR", cells, quality > peer);
        Ok([ours, decoding])
    }
}

/// Every photograph and game texture: one build, against two ctt processes at a time.
pub fn folder(bench: &Bench) -> Result<()> {
    const MANIFEST: &str = "source = \"assets\"\n[platform.desktop]\n\
        [[rule]]\nmatch = \"*\"\nusage = \"color\"\nformat = \"bc1\"\neffort = \"fast\"\nmips = \"full\"\n";
    let project = bench.scratch.path().join("project");
    fs::create_dir_all(project.join("assets"))?;
    fs::write(project.join("hotpot.toml"), MANIFEST)?;
    for source in
        [images::list(&bench.corpus.join("photo"))?, images::list(&bench.corpus.join("game"))?].concat()
    {
        fs::copy(&source, project.join("assets").join(source.file_name().unwrap_or_default()))?;
    }
    let sources = images::list(&project.join("assets"))?;

    let ours = || {
        let out = tempfile::tempdir_in(bench.scratch.path())?;
        let mut build = Command::new(&bench.hotpot);
        time(|| {
            run(build.arg("build").arg(&project).arg("--out").arg(out.path()).args(["--no-cache", "-j", "2"]))
        })
    };
    let theirs = || {
        let (out, queue) =
            (tempfile::tempdir_in(bench.scratch.path())?, Mutex::new(sources.iter().enumerate()));
        let next = || queue.lock().ok()?.next();
        let work = || {
            std::iter::from_fn(next).try_for_each(|(number, source)| {
                run(&mut ctt(bench, source, &out.path().join(format!("{number}.dds")), "bc1", "1")).map(drop)
            })
        };
        time(|| {
            std::thread::scope(|scope| {
                let other = scope.spawn(work);
                work().and(other.join().map_err(|_| "a worker panicked")?)
            })
        })
    };
    let [ours, theirs] = race(TURNS, [&ours, &theirs])?;
    print_speedup(&format!("{} images to bc1 fast, with mips", sources.len()), ours, theirs, 3.0);
    Ok(())
}
