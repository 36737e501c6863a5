//! Packs a folder of PNG sprites with hotpot and with its peers, and compares page area and time.
//!
//! `bench-atlases [FOLDER]` takes `$HOTPOT_CORPUS/sprites` by default. Each contestant goes from PNG
//! files to a PNG page, trimming sprites and leaving two texels between them. `$HOTPOT` and the Rust peers are
//! timed as whole processes, and the JavaScript ones from within a warm Node. Peers do not search for a
//! page's size, so each is given the size at which it does best; the time to find that is shown apart.

mod peers;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use peers::{PEERS, decode};

const ROUNDS: usize = 15;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A page's size in texels, and its PNG file's in bytes.
type Page = ([u32; 2], usize);

struct Score {
    name: String,
    page: Page,
    seconds: f64,
    /// The time that the benchmark took to find the packer's best page size.
    search_seconds: f64,
}

impl Score {
    fn area(&self) -> f64 {
        f64::from(self.page.0[0] * self.page.0[1])
    }
}

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    // The benchmark runs itself to time a peer.
    if let [folder, page, name, rotate, width, height] = &arguments[..] {
        let peer = PEERS.iter().find(|peer| peer.name == name).ok_or("no such peer")?;
        let images = decode(&sprites_in(folder.as_ref())?);
        return Ok((peer.page)(images, rotate.parse()?, [width.parse()?, height.parse()?]).save(page)?);
    }
    let corpus = std::env::var_os("HOTPOT_CORPUS").map(|corpus| Path::new(&corpus).join("sprites"));
    let folder = arguments.first().map(PathBuf::from).or(corpus).ok_or("set HOTPOT_CORPUS")?;
    for rotate in [false, true] {
        println!(
            "\n{} sprites, rotation {}\n",
            sprites_in(&folder)?.len(),
            if rotate { "on" } else { "off" }
        );
        let mut scores = race(&folder, rotate)?;
        scores.extend(javascript(&folder, rotate)?);
        report(&scores);
    }
    Ok(())
}

fn sprites_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    let mut paths = entries.map(|entry| Ok(entry?.into_path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "png"));
    Ok(paths)
}

fn race(folder: &Path, rotate: bool) -> Result<Vec<Score>> {
    let (hotpot, out) =
        (std::env::var_os("HOTPOT").ok_or("set HOTPOT to the hotpot program")?, tempfile::tempdir()?);
    let page = out.path().join("sheet-0.png");
    let mut commands = Vec::new();
    for (name, threads) in [("hotpot", None), ("hotpot, one thread", Some("-j1"))] {
        let mut command = Command::new(&hotpot);
        command.args(["atlas", "--quiet", &format!("--rotate={rotate}")]).args(threads).arg(folder);
        command.arg("-o").arg(out.path().join("sheet.json"));
        commands.push((name, command, 0.0));
    }
    for peer in PEERS {
        let (images, started) = (decode(&sprites_in(folder)?), Instant::now());
        let size = (peer.best_size)(images, rotate);
        let mut command = Command::new(std::env::current_exe()?);
        command
            .args([folder, &page])
            .args([peer.name, &rotate.to_string()])
            .args(size.map(|side| side.to_string()));
        commands.push((peer.name, command, started.elapsed().as_secs_f64()));
    }
    let blank = |&(name, _, search_seconds): &(&str, _, _)| Score {
        search_seconds,
        name: name.into(),
        page: Page::default(),
        seconds: f64::MAX,
    };
    let mut scores = Vec::from_iter(commands.iter().map(blank));
    for _ in 0..ROUNDS {
        for ((name, command, _), score) in commands.iter_mut().zip(&mut scores) {
            let started = Instant::now();
            assert!(command.status()?.success(), "{name} failed");
            score.seconds = score.seconds.min(started.elapsed().as_secs_f64());
            score.page = (image::image_dimensions(&page)?.into(), page.metadata()?.len() as usize);
            out.path().read_dir()?.try_for_each(|entry| std::fs::remove_file(entry?.path()))?;
        }
    }
    Ok(scores)
}

fn javascript(folder: &Path, rotate: bool) -> Result<Vec<Score>> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("peers.cjs");
    let output = Command::new("node").arg(script).arg(folder).arg(rotate.to_string()).output()?;
    if !output.status.success() {
        let cause = String::from_utf8_lossy(&output.stderr);
        return Err(format!("run `npm install` in bench/atlases, or set NODE_PATH\n{cause}").into());
    }
    let score = |line: &str| -> Result<Score> {
        let [name, width, height, bytes, seconds, search] = line.split('\t').collect::<Vec<_>>()[..] else {
            return Err(line.into());
        };
        Ok(Score {
            name: name.into(),
            page: ([width.parse()?, height.parse()?], bytes.parse()?),
            seconds: seconds.parse()?,
            search_seconds: search.parse()?,
        })
    };
    String::from_utf8(output.stdout)?.lines().map(score).collect()
}

fn report(scores: &[Score]) {
    let (ours, peers) = (&scores[0], &scores[2..]);
    println!(
        "| Packer | Page | Area | PNG | Time | Against hotpot | Finding its size |\n|---|---|---|---|---|---|---|"
    );
    for score @ Score { name, page: ([width, height], bytes), seconds, search_seconds } in scores {
        let search = if *search_seconds > 0.0 {
            format!("{:.0} ms more", search_seconds * 1e3)
        } else {
            "included".into()
        };
        let (area, slower) = (100.0 * score.area() / ours.area(), seconds / ours.seconds);
        println!(
            "| {name} | {width}×{height} | {area:.1}% | {} KiB | {:.1} ms | {slower:.1}x | {search} |",
            bytes / 1024,
            seconds * 1e3
        );
    }
    let verdict = |met| if met { "met" } else { "MISSED" };
    let least = |figure: fn(&Score) -> f64| peers.iter().map(figure).fold(f64::MAX, f64::min);
    let (area, speed) = (ours.area() / least(Score::area), least(|score| score.seconds) / ours.seconds);
    println!("\nAt most the area of the tightest peer: {:.1}%, {}", 100.0 * area, verdict(area <= 1.0));
    println!("2x the fastest peer, which is given its size: {speed:.1}x, {}", verdict(speed >= 2.0));
    let speed = least(|score| score.seconds + score.search_seconds) / ours.seconds;
    println!("2x the fastest peer, with the search for its size: {speed:.1}x, {}", verdict(speed >= 2.0));
}
