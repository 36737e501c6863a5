//! Textures and atlases: what is loaded, and the panel.

mod draw;
mod sheet;
mod source;

use std::path::PathBuf;

use hotpot_cook::texture::{Mips, TextureSettings, Usage};
use hotpot_runtime::ColorSpace;
use hotpot_runtime::texture::{Content, Desc, Shape, Texture};
use hotpot_window::egui::{self, Ui};
use hotpot_window::{Gl, Program, Result};
pub use source::find_source;

use self::draw::Shown;
use self::sheet::Sheet;
use self::source::Original;
use crate::gpu::{Quad, layer_count, texture_file};
use crate::library::{Library, beside, extension};
use crate::widgets::{self, section};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Channels {
    Rgba,
    Rgb,
    R,
    G,
    B,
    A,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Compare {
    /// The texture alone
    Off,
    /// The source on the left, and the texture on the right
    Wipe,
    /// Their difference, as heat
    Error,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Face {
    All,
    #[value(name = "+x")]
    PlusX,
    #[value(name = "-x")]
    MinusX,
    #[value(name = "+y")]
    PlusY,
    #[value(name = "-y")]
    MinusY,
    #[value(name = "+z")]
    PlusZ,
    #[value(name = "-z")]
    MinusZ,
}

/// How textures are shown. It outlasts a reload.
#[derive(Clone, clap::Args)]
#[group(id = "texture")]
#[command(next_help_heading = "Textures")]
pub struct Look {
    /// The channels to show
    #[arg(long, default_value = "rgba")]
    channels: Channels,
    /// The mip level
    #[arg(long, value_name = "N", default_value = "0")]
    level: u32,
    /// The layer, slice or atlas page
    #[arg(long, value_name = "N", default_value = "0")]
    layer: u32,
    /// The face of a cube
    #[arg(long, default_value = "all", allow_hyphen_values = true)]
    face: Face,
    /// How to set the texture against its source
    #[arg(long, default_value = "off")]
    compare: Compare,
    /// Stops of brightness
    #[arg(long, value_name = "STOPS", default_value = "0", allow_negative_numbers = true)]
    exposure: f32,
    #[arg(skip = 8.0_f32)]
    gain: f32,
    #[arg(skip = 0.5_f32)]
    wipe: f32,
    /// Points a texel of level 0, unless the texture is fitted to the stage.
    #[arg(skip)]
    zoom: Option<f32>,
    #[arg(skip)]
    pan: egui::Vec2,
    #[arg(skip = true)]
    outlines: bool,
    #[arg(skip)]
    sprite: Option<usize>,
}

impl Look {
    /// Forgets what was particular to the last asset.
    pub fn start_again(&mut self) {
        *self = Self { level: 0, layer: 0, zoom: None, pan: egui::Vec2::ZERO, sprite: None, ..*self };
    }
}

struct Page {
    file: Vec<u8>,
    desc: Desc,
    /// The file's kind, or nothing for an image such as a PNG.
    container: Option<&'static str>,
    size: u64,
}

impl Page {
    fn open(bytes: &[u8]) -> Result<Self> {
        let is_light =
            matches!(image::guess_format(bytes), Ok(image::ImageFormat::Hdr | image::ImageFormat::OpenExr));
        let usage = Some(if is_light { Usage::Hdr } else { Usage::Ui });
        let file =
            texture_file(bytes, TextureSettings { usage, mips: Some(Mips::Count(1)), ..Default::default() })?;
        let desc = *Texture::open(&file)?.desc();
        let container = Texture::open(bytes).ok().map(|texture| texture.container().name());
        Ok(Self { file, desc, container, size: bytes.len() as u64 })
    }
}

pub struct TextureView {
    gl: Gl,
    program: Program,
    quad: Quad,
    /// One, unless this is an atlas.
    pages: Vec<Page>,
    sheet: Option<Sheet>,
    source: Option<PathBuf>,
    /// The source, once it has been asked for.
    original: Option<Result<Original>>,
    shown: Shown,
}

impl TextureView {
    pub fn open(gl: &Gl, bytes: &[u8], source: Option<PathBuf>) -> Result<Self> {
        let page = Page::open(bytes)?;
        Ok(Self {
            source: source.filter(|_| page.desc.shape == Shape::D2),
            ..Self::of_pages(gl, vec![page])?
        })
    }

    pub fn of_atlas(gl: &Gl, library: &Library, path: &str, bytes: &[u8]) -> Result<Self> {
        let sheet = if extension(path) == "json" { Sheet::of_json(bytes)? } else { Sheet::of_atlas(bytes)? };
        let page = |name: &String| {
            let page = library.read(&beside(path, name)).and_then(|bytes| Page::open(&bytes));
            page.map_err(|error| format!("its page `{name}`: {error}").into())
        };
        let pages = sheet.pages.iter().map(page).collect::<Result<_>>()?;
        Ok(Self { sheet: Some(sheet), ..Self::of_pages(gl, pages)? })
    }

    fn of_pages(gl: &Gl, pages: Vec<Page>) -> Result<Self> {
        let shown = Shown::first(gl, pages.first().ok_or("it has no pages")?)?;
        let program = Program::new(gl, concat!(include_str!("../srgb.glsl"), include_str!("tile.glsl")))?;
        Ok(Self {
            gl: gl.clone(),
            program,
            quad: Quad::new(gl)?,
            pages,
            sheet: None,
            source: None,
            original: None,
            shown,
        })
    }

    fn page_number(&self, look: &Look) -> usize {
        (look.layer as usize).min(self.pages.len() - 1)
    }

    /// The last level, and the last layer, slice or page.
    fn last(&self, look: &Look) -> [u32; 2] {
        let desc = &self.pages[self.page_number(look)].desc;
        let layers =
            if self.sheet.is_some() { self.pages.len() as u32 } else { layer_count(desc, look.level) };
        [desc.levels - 1, layers - 1]
    }

    /// Refuses a command line that asks for what is not there.
    pub fn check(&self, look: &Look) -> Result<()> {
        for ((name, asked), last) in
            [("level", look.level), ("layer", look.layer)].into_iter().zip(self.last(look))
        {
            if asked > last {
                return Err(format!("there is no {name} {asked}: the last is {last}").into());
            }
        }
        match &self.source {
            _ if look.compare == Compare::Off => Ok(()),
            Some(path) => {
                Ok(path.metadata().map(drop).map_err(|error| format!("{}: {error}", path.display()))?)
            }
            None => Err("there is no source to compare with: name that of a 2D texture with --source".into()),
        }
    }

    pub fn inspect(&mut self, ui: &mut Ui, look: &mut Look) {
        let page = &self.pages[self.page_number(look)];
        let desc = page.desc;
        widgets::facts(ui, &self.facts(page));

        section(ui, "Channels");
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            widgets::choice(ui, &mut look.channels);
        });
        ui.add(egui::Slider::new(&mut look.exposure, -8.0..=8.0).step_by(0.25).text("Exposure"));

        section(ui, "Image");
        let [last_level, last_layer] = self.last(look);
        widgets::index(ui, "Level", &mut look.level, last_level);
        let layer = [["Layer", "Slice"][usize::from(desc.shape == Shape::D3)], "Page"]
            [usize::from(self.sheet.is_some())];
        widgets::index(ui, layer, &mut look.layer, last_layer);
        if desc.shape.faces() == 6 {
            widgets::choice(ui, &mut look.face);
        }
        ui.horizontal(|ui| {
            let texel = 1.0 / ui.pixels_per_point();
            for (name, zoom) in [("fit", None), ("1:1", Some(texel)), ("4:1", Some(4.0 * texel))] {
                if ui.add(egui::Button::new(name).selected(look.zoom == zoom)).clicked() {
                    (look.zoom, look.pan) = (zoom, egui::Vec2::ZERO);
                }
            }
        });

        if let Some(Sheet { sprites, .. }) = &self.sheet {
            section(ui, &format!("{} sprites", sprites.len()));
            ui.checkbox(&mut look.outlines, "Rectangles");
            let before = look.sprite;
            widgets::list(ui, "sprites", sprites.len(), &mut look.sprite, |row| sprites[row].name.clone());
            if let Some(row) = look.sprite.filter(|_| look.sprite != before) {
                look.layer = sprites[row].page as u32;
            }
        } else if desc.shape == Shape::D2 {
            section(ui, "Against the source");
            self.inspect_source(ui, look);
        }
    }

    fn facts(&self, page: &Page) -> Vec<(&str, String)> {
        let desc = &page.desc;
        let content = match (desc.content, desc.color_space) {
            (Content::Color, ColorSpace::Srgb) => "sRGB colour",
            (Content::Color, _) => "colour",
            (Content::Light, _) => "linear light",
            (Content::Data, _) => "data",
        };
        let flags =
            [(true, content), (desc.premultiplied, "premultiplied"), (desc.bottom_up, "bottom row first")];
        let flags: Vec<&str> = flags.into_iter().filter_map(|(is_so, name)| is_so.then_some(name)).collect();
        let format = page
            .container
            .map_or("a plain image".into(), |container| format!("{} in {container}", desc.format));
        let mut facts = vec![
            ("Format", format),
            ("Size", format!("{} × {}, {}", desc.width, desc.height, desc.shape.name())),
            ("Levels", desc.levels.to_string()),
            ("Holds", flags.join(", ")),
            ("File", widgets::kibibytes(page.size)),
            ("GPU memory", widgets::kibibytes(desc.gpu_bytes())),
        ];
        if self.shown.was_decoded() {
            facts.push(("Decoded", "on the CPU: this driver lacks the format".into()));
        }
        facts
    }

    fn inspect_source(&self, ui: &mut Ui, look: &mut Look) {
        let Some(path) = &self.source else {
            ui.weak("None was found. Name it, or its folder, with --source.");
            return;
        };
        widgets::choice(ui, &mut look.compare);
        match look.compare {
            Compare::Off => {}
            Compare::Wipe => drop(ui.add(egui::Slider::new(&mut look.wipe, 0.0..=1.0).text("Wipe"))),
            Compare::Error => {
                drop(ui.add(egui::Slider::new(&mut look.gain, 1.0..=64.0).logarithmic(true).text("Gain")))
            }
        }
        let mut facts = vec![("Source", path.file_name().unwrap_or_default().to_string_lossy().into_owned())];
        match &self.original {
            Some(Ok(Original { quality: Some((psnr, ssim)), .. })) => {
                facts.extend([("PSNR", format!("{psnr:.2} dB")), ("SSIM", format!("{ssim:.4}"))]);
            }
            Some(Err(error)) => widgets::warnings(ui, &[error.to_string()]),
            _ => {}
        }
        widgets::facts(ui, &facts);
    }
}
