//! Times `hotpot build` beside ninja, interleaved, and prints each target with whether it is met.
//!
//! `bench-builds [10000] [100000] [cold] [remote] [fit]` runs the named parts, or all, and
//! `bench-builds sweep ASSETS… [GROUP]…` times every feature. `HOTPOT` and `NINJA` name the programs, and
//! `HOTPOT_BENCH_DIR` the folder that keeps the generated projects.

mod fit;
mod measure;
mod project;
mod remote;
mod report;
mod sweep;

use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use measure::{Cost, run};
use project::{Project, write_image};

const ROUNDS: usize = 7;
const BENCH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

fn main() -> io::Result<()> {
    let parts: Vec<_> = std::env::args().skip(1).collect();
    let wants = |part: &str| parts.is_empty() || parts.iter().any(|named| named == part);
    let work = setting("HOTPOT_BENCH_DIR", format!("{BENCH}/target/builds"));
    if parts.first().is_some_and(|part| part == "sweep") {
        let mut sizes = parts.iter().filter_map(|part| part.parse().ok());
        return sizes.try_for_each(|assets| sweep::measure(&work.join("sweep"), assets, wants));
    }
    for (assets, target) in [(10_000, 1.5), (100_000, 2.0)] {
        if wants(&assets.to_string()) {
            incremental(&Project::new(&work, assets)?, assets, target)?;
        }
    }
    if wants("remote") {
        remote::measure(&work.join("remote"))?;
    }
    if wants("fit") {
        fit::measure(&work.join("fit"))?;
    }
    if wants("cold") { cold(&work.join("cold")) } else { Ok(()) }
}

fn setting(name: &str, default: String) -> PathBuf {
    std::env::var_os(name).map_or(default.into(), PathBuf::from)
}

fn program() -> PathBuf {
    let program = setting("HOTPOT", format!("{BENCH}/../target/release/hotpot"));
    program.canonicalize().unwrap_or(program)
}

fn corpus() -> PathBuf {
    setting("HOTPOT_CORPUS", format!("{BENCH}/../../shared/corpus"))
}

fn hotpot(folder: &Path) -> Command {
    let mut command = Command::new(program());
    command
        .arg("build")
        .arg(folder)
        .args(["--message-format", "json", "--cache-dir"])
        .arg(folder.join(".cache"));
    command
}

fn ninja(folder: &Path) -> Command {
    let mut command = Command::new(setting("NINJA", "ninja".into()));
    command.arg("-C").arg(folder);
    command
}

fn verdict(met: bool) -> &'static str {
    if met { "met" } else { "MISSED" }
}

fn incremental(project: &Project, assets: usize, target: f64) -> io::Result<()> {
    let folder = &project.folder;
    run(&mut ninja(folder), "")?;
    run(hotpot(folder).arg("--no-cache"), r#""failed":0"#)?;
    let mut ninja_ms = 0.0;
    for (name, changed, ninja_says) in
        [("nothing changed", 0, "no work to do"), ("one file changed", 1, "[1/1]")]
    {
        let we_say = format!(r#""cooked":{changed},"cached":0,"fresh":{}"#, assets - changed);
        let (mut ours, mut theirs) = (Cost::WORST, Cost::WORST);
        for _ in 0..ROUNDS {
            if changed > 0 {
                project.edit()?;
            }
            ours = ours.with(run(&mut hotpot(folder), &we_say)?);
            theirs = theirs.with(run(&mut ninja(folder), ninja_says)?);
        }
        let ratio = theirs.wall_ms / ours.wall_ms;
        println!(
            "{assets:>6} assets, {name:<16} hotpot {:6.1} ms {:5.1} MiB  ninja {:6.1} ms {:5.1} MiB  {ratio:5.2}x of {target}x, in no more memory: {}",
            ours.wall_ms,
            ours.peak_mib,
            theirs.wall_ms,
            theirs.peak_mib,
            verdict(ratio >= target && ours.peak_mib <= theirs.peak_mib),
        );
        ninja_ms = theirs.wall_ms;
    }
    if assets == 100_000 {
        let ours = {
            let mut watcher = hotpot(folder);
            watcher.arg("--watch");
            time_watcher(watcher, ROUNDS, "cooked", |_| project.edit())?
        };
        let ratio = ninja_ms / ours;
        println!(
            "{assets:>6} assets, save to output   --watch {ours:5.1} ms            ninja {ninja_ms:6.1} ms            {ratio:5.1}x of 10x: {}",
            verdict(ratio >= 10.0)
        );
    }
    Ok(())
}

/// The best time from the start of a `save` to the `event` that says that its output is in place.
fn time_watcher(
    mut watcher: Command,
    rounds: usize,
    event: &str,
    save: impl Fn(usize) -> io::Result<()>,
) -> io::Result<f64> {
    let mut child = watcher.stdout(Stdio::piped()).spawn()?;
    let mut lines = BufReader::new(child.stdout.take().expect("it is piped")).lines().map_while(Result::ok);
    let mut wait_for =
        |event: &str| lines.find(|line| line.contains(event)).ok_or(io::Error::other("the watcher stopped"));
    let time = |round| {
        wait_for(r#""event":"summary""#)?;
        std::thread::sleep(Duration::from_millis(50));
        let started = Instant::now();
        save(round)?;
        wait_for(&format!(r#""event":"{event}""#))?;
        Ok(started.elapsed().as_secs_f64() * 1e3)
    };
    let times: io::Result<Vec<_>> = (0..rounds).map(time).collect();
    child.kill()?;
    child.wait()?;
    Ok(times?.into_iter().fold(f64::INFINITY, f64::min))
}

/// How busy builds from nothing keep the cores, and what a memory limit does.
fn cold(work: &Path) -> io::Result<()> {
    let cores = std::thread::available_parallelism()?;
    for (count, side, limit) in [(2000, 64, "2GiB"), (1, 4096, "2GiB"), (6, 2048, "2GiB"), (6, 2048, "32MiB")]
    {
        let folder = work.join(format!("{count}x{side}"));
        if !folder.exists() {
            (0..count)
                .try_for_each(|index| write_image(&folder.join(format!("{index}.png")), side, index))?;
        }
        let mut best = Cost::WORST;
        for _ in 0..2 {
            ["cooked", ".cache"].iter().for_each(|made| drop(std::fs::remove_dir_all(folder.join(made))));
            best = best.with(run(
                hotpot(&folder).args(["--memory-limit", limit]),
                &format!(r#""cooked":{count},"#),
            )?);
        }
        let Cost { wall_ms, cpu_ms, peak_mib } = best;
        println!(
            "cold, {count:>4} of {side:>4}², limit {limit:>5}: {wall_ms:6.0} ms, {:.2} of {cores} cores busy, {peak_mib:5.1} MiB",
            cpu_ms / wall_ms
        );
    }
    Ok(())
}
