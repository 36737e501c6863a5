//! Every kind of source, setting and command, beside the cost of reading the source.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use image::{DynamicImage, Rgba, RgbaImage, imageops};

use crate::process::{Cost, measure, race, run, time};
use crate::{Bench, Result, images};

/// A source, and the settings that differ from `bc1` at `fast` in KTX 2.
const TEXTURES: &[(&str, &str)] = &[
    ("rgb.png", ""),
    ("rgb.png", "format=bc7 effort=balanced"),
    ("rgba.png", "format=bc3"),
    ("rgb16.png", ""),
    ("rgb.jpg", ""),
    ("rgb.tga", ""),
    ("rgb.bmp", ""),
    ("rgb.webp", ""),
    ("rgb.tif", ""),
    ("rgb.hdr", "format=bc6h"),
    ("rgb.exr", "format=bc6h"),
    ("rgb.png", "filter=box"),
    ("rgb.png", "filter=lanczos"),
    ("rgb.png", "max-size=500"),
    ("rgb.png", "swizzle=bgr1 flip-y=true"),
    ("rgb.png", "usage=normal format=bc5"),
    ("rgba.png", "usage=cutout format=bc3"),
    ("rgba.png", "premultiply=true format=bc3"),
    ("wide.png", "shape=cube"),
    ("tall.png", "shape=array"),
    ("tall.png", "shape=3d format=rgba8"),
    ("rgb.png", "format=rgb565"),
    ("rgb.png", "format=rgba16f"),
    ("rgb.png", "format=rgb8 container=png"),
    ("rgb.png", "format=etc2 effort=balanced"),
    ("rgb.png", "format=astc-6x6 effort=balanced"),
    ("rgb.png", "format=etc1s effort=balanced"),
    ("rgb.png", "format=uastc effort=balanced"),
    ("rgb.png", "format=pvrtc-4"),
    ("rgb.png", "format=bc7 zstd=true"),
    ("rgb.png", "format=bc7 rdo=1"),
    ("rgb.png", "format=auto min-psnr=35"),
];

struct Sweep<'a> {
    bench: &'a Bench,
    folder: PathBuf,
    image: DynamicImage,
    turns: u32,
}

/// Prints a table for images of `side`² texels, of the rows that contain any of `texts`, or all.
pub fn sweep(bench: &Bench, side: u32, texts: &[String]) -> Result<()> {
    let wanted = |row: &str| texts.is_empty() || texts.iter().any(|text| row.contains(text));
    let (folder, image) = (bench.scratch.path().join("sweep"), images::mosaic(bench, side)?.into());
    fs::create_dir_all(&folder)?;
    let sweep = Sweep { bench, folder, image, turns: if side > 4096 { 1 } else { 3 } };
    println!("| Work, {side}² | Reading | Rust API | Command | Build | MiB |\n|---|---|---|---|---|---|");
    for (source, settings) in TEXTURES.iter().filter(|row| wanted(&format!("{} {}", row.0, row.1))) {
        sweep.texture(source, settings)?;
    }
    for command in ["decode bc7.dds -o out.png", "decode bc7.dds -o out.exr", "compare rgb.png bc7.dds"] {
        if wanted(command) {
            run(sweep.hotpot("texture").arg(sweep.source("rgb.png")?).args(["-o", "bc7.dds"]))?;
            let [cost] = race(sweep.turns, [&|| measure(&sweep.hotpot(command))])?;
            println!("| `{command}` | | | {} | | {:.0} |", milliseconds(cost), cost.mebibytes);
        }
    }
    if wanted("atlas") { sweep.atlas(side * 10_000 / 16_384) } else { Ok(()) }
}

fn milliseconds(cost: Cost) -> String {
    format!("{:.*}", usize::from(cost.seconds < 0.01), cost.seconds * 1e3)
}

impl Sweep<'_> {
    fn hotpot(&self, words: &str) -> Command {
        let mut command = Command::new(&self.bench.hotpot);
        command.current_dir(&self.folder).args(words.split_whitespace());
        command
    }

    /// The image in the form that its name says, saved when it is first needed.
    fn source(&self, name: &str) -> Result<PathBuf> {
        let (path, side) = (self.folder.join(name), self.image.width());
        let reshaped = |width: u32| {
            let texels = self.image.as_bytes().to_vec();
            image::RgbImage::from_raw(width, side / width * side, texels)
                .ok_or("the side is not a power of two")
        };
        match name {
            _ if path.exists() => {}
            "rgba.png" => images::save(&with_holes(self.image.to_rgba8()).into(), &path)?,
            "rgb16.png" => images::save(&self.image.to_rgb16().into(), &path)?,
            "rgb.hdr" | "rgb.exr" => images::save(&self.image.to_rgb32f().into(), &path)?,
            "wide.png" => images::save(&self.image.crop_imm(0, 0, side, side / 2), &path)?,
            "tall.png" => images::save(&reshaped(side / 4)?.into(), &path)?,
            _ => images::save(&self.image, &path)?,
        }
        Ok(path)
    }

    fn texture(&self, source: &str, settings: &str) -> Result<()> {
        let path = self.source(source)?;
        let words = ["format=bc1 effort=fast container=ktx2", settings].map(str::split_whitespace);
        let pairs: std::collections::BTreeMap<_, _> =
            words.into_iter().flatten().filter_map(|pair| pair.split_once('=')).collect();
        let flags: String = pairs.iter().map(|(key, value)| format!(" --{key}={value}")).collect();
        let command = format!("texture {source} -o out.{}{flags}", pairs["container"]);

        let project = tempfile::tempdir_in(&self.folder)?;
        fs::hard_link(&path, project.path().join(source))?;
        let is_bare = |value: &str| value == "true" || value.parse::<f32>().is_ok();
        let keys = pairs.iter().map(|(key, value)| match is_bare(value) {
            true => format!("{key} = {value}\n"),
            false => format!("{key} = {value:?}\n"),
        });
        let preset = match pairs["format"] {
            "etc2" | "astc-6x6" | "pvrtc-4" => "ios",
            "etc1s" | "uastc" => "web",
            _ => "desktop",
        };
        fs::write(
            project.path().join("hotpot.toml"),
            format!("[platform.{preset}]\n{}", String::from_iter(keys)),
        )?;
        let build = || {
            let out = tempfile::tempdir_in(&self.folder)?;
            measure(self.hotpot("build --no-cache --out").arg(out.path()).arg(project.path()))
        };
        let read = || time(|| read_image(&path));
        let costs = race(
            self.turns,
            [&read, &|| self.cook_call(&command), &|| measure(&self.hotpot(&command)), &build],
        )?;
        let (times, memory) = (costs.map(milliseconds).join(" | "), costs[2].mebibytes);
        println!("| `{}` | {times} | {memory:.0} |", format!("{source} {settings}").trim_end());
        Ok(())
    }

    /// The time that a command spends in its one call of the library, by its own clock.
    fn cook_call(&self, command: &str) -> Result<Cost> {
        let printed = String::from_utf8(self.hotpot(command).arg("--timings").output()?.stderr)?;
        let line = printed.lines().find_map(|line| line.strip_suffix(" ms  cook")).ok_or(printed.clone())?;
        Ok(Cost { seconds: line.trim().parse::<f64>()? / 1e3, mebibytes: 0.0 })
    }

    fn atlas(&self, count: u32) -> Result<()> {
        let (sprites, side) = (self.folder.join("sprites"), self.image.width());
        fs::create_dir_all(&sprites)?;
        for number in 0..count {
            let [x, y, width, height] = [7919, 104_729, 31, 57].map(|step| number.wrapping_mul(step));
            let sprite = imageops::crop_imm(&self.image, x % side, y % side, 8 + width % 89, 8 + height % 83);
            images::save(&with_holes(sprite.to_image()).into(), &sprites.join(format!("{number}a.png")))?;
        }
        fs::write(
            self.folder.join("atlas.toml"),
            "source = 'sprites'\n[[atlas]]\nname = 'a'\nmatch = '*'\n",
        )?;
        let read = || time(|| images::list(&sprites)?.iter().try_for_each(|path| read_image(path).map(drop)));
        let build = || {
            let out = tempfile::tempdir_in(&self.folder)?;
            measure(self.hotpot("build atlas.toml --no-cache --out").arg(out.path()))
        };
        let command = "atlas sprites -o atlas.hatlas";
        let costs = race(
            self.turns,
            [&read, &|| self.cook_call(command), &|| measure(&self.hotpot(command)), &build],
        )?;
        let (times, memory) = (costs.map(milliseconds).join(" | "), costs[2].mebibytes);
        println!("| An atlas of {count} sprites, in `bc7` | {times} | {memory:.0} |");
        Ok(())
    }
}

fn read_image(path: &Path) -> Result<DynamicImage> {
    let mut reader = image::ImageReader::open(path)?;
    reader.no_limits();
    Ok(reader.decode()?)
}

/// Hides what is dark, which gives ragged outlines.
fn with_holes(mut image: RgbaImage) -> RgbaImage {
    image.pixels_mut().for_each(|Rgba(texel)| texel[3] = if texel[1] < 80 { 0 } else { 255 });
    image
}
