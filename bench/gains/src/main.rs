//! What each step of cooking gains, as ratios on one OpenGL driver.
//!
//! It needs `HOTPOT` (the program) and `HOTPOT_CORPUS`. Arguments choose among the tables `mesh`,
//! `texture`, `formats`, `batching` and `particles`.

mod drawing;
mod loading;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use hotpot_window::glow::{self, HasContext};
use hotpot_window::{Api, Canvas, Gl, Headless, Result};

const SIZE: [u32; 2] = [1280, 720];
const ROUNDS: usize = 7;

/// One way to do a job, and its name.
type Way<'a> = (String, Box<dyn FnMut() -> Result<()> + 'a>);

fn way<'a>(name: impl Into<String>, run: impl FnMut() -> Result<()> + 'a) -> Way<'a> {
    (name.into(), Box::new(run))
}

struct Bench {
    gl: Gl,
    hotpot: PathBuf,
    corpus: PathBuf,
    scratch: PathBuf,
}

impl Bench {
    fn cook(&self, command: &str, source: &Path, name: &str, settings: &str) -> Result<PathBuf> {
        let (mut hotpot, out) = (Command::new(&self.hotpot), self.scratch.join(name));
        hotpot.args([command, "--quiet"]).arg(source).arg("-o").arg(&out).args(settings.split_whitespace());
        if hotpot.status()?.success() {
            Ok(out)
        } else {
            Err(format!("cannot cook {}", source.display()).into())
        }
    }

    /// Takes turns, and prints each way's best time until the driver is idle, with a column of `remark`,
    /// which is given the way's number and that time in seconds.
    fn race(
        &self,
        heads: [&str; 2],
        mut ways: Vec<Way<'_>>,
        remark: impl Fn(usize, f64) -> String,
    ) -> Result<()> {
        let mut best = vec![f64::MAX; ways.len()];
        for _ in 0..ROUNDS {
            for ((name, run), best) in ways.iter_mut().zip(&mut best) {
                // SAFETY: the context is current.
                unsafe {
                    self.gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
                    self.gl.finish();
                    let started = Instant::now();
                    run()?;
                    self.gl.finish();
                    *best = best.min(started.elapsed().as_secs_f64());
                    if self.gl.get_error() != glow::NO_ERROR {
                        return Err(format!("the driver refused a call in: {name}").into());
                    }
                }
            }
        }
        println!("\n| {} | Time | Gain | {} |\n|---|--:|--:|--:|", heads[0], heads[1]);
        for (number, ((name, _), &seconds)) in ways.iter().zip(&best).enumerate() {
            println!(
                "| {name} | {:.2} ms | {:.2}x | {} |",
                seconds * 1e3,
                best[0] / seconds,
                remark(number, seconds)
            );
        }
        Ok(())
    }
}

/// A size, and how many times smaller it is than the first.
fn smaller(sizes: &[u64], number: usize) -> String {
    format!("{} KiB ({:.1}x)", sizes[number] / 1024, sizes[0] as f64 / sizes[number] as f64)
}

fn main() -> Result<()> {
    let variable = |name| std::env::var_os(name).map(PathBuf::from).ok_or(format!("set {name}"));
    // Client arrays are not in the core profile.
    let context = Headless::new(Api::Compatibility)?;
    let _canvas = Canvas::new(&context.gl, SIZE, 0)?;
    let scratch = std::env::current_exe()?.with_extension("scratch");
    std::fs::create_dir_all(&scratch)?;
    let bench = Bench {
        gl: context.gl.clone(),
        hotpot: variable("HOTPOT")?,
        corpus: variable("HOTPOT_CORPUS")?,
        scratch,
    };
    println!("Driver: {}", hotpot_window::driver(&bench.gl));
    let chosen: Vec<String> = std::env::args().skip(1).collect();
    for (name, table) in [
        ("mesh", loading::mesh as fn(&Bench) -> Result<()>),
        ("texture", loading::texture),
        ("formats", drawing::formats),
        ("batching", drawing::batching),
        ("particles", drawing::particles),
    ] {
        if chosen.is_empty() || chosen.iter().any(|chosen| chosen == name) {
            table(&bench)?;
        }
    }
    Ok(())
}
