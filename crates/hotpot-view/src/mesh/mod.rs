//! Models: what is loaded, the panel and the keys.

mod materials;
mod render;

use std::io;

use clap::ValueEnum;
use glam::Quat;
use hotpot_cook::mesh::{self as cook, Container, MeshSettings, Recipe, Target, Vertices};
use hotpot_runtime::mesh::{Clip, Model, Part, Topology};
use hotpot_runtime::vfs::Asset;
use hotpot_window::egui::{self, Event, Key, Response, Ui};
use hotpot_window::{Camera, Gl, Rate, Result, grouped};

use self::materials::Pictures;
use self::render::Renderer;
use crate::library::{Library, extension};
use crate::widgets::{self, section};

/// Radians a second.
const SPIN: f32 = 0.4;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Shading {
    Textured,
    Smooth,
    Flat,
    Normals,
    Uv,
    Parts,
    Wireframe,
}

/// How models are shown. It outlasts a reload.
#[derive(Clone, clap::Args)]
#[group(id = "model")]
#[command(next_help_heading = "Meshes")]
pub struct Look {
    /// What the surface shows
    #[arg(long, default_value = "textured")]
    shading: Shading,
    /// Draw the edges over it
    #[arg(long)]
    wireframe: bool,
    /// Draw each vertex's normal
    #[arg(long)]
    normals: bool,
    /// Draw the faces that a game would cull
    #[arg(long)]
    back_faces: bool,
    /// The level of detail
    #[arg(long, value_name = "N", default_value = "0")]
    lod: u32,
    /// The animation
    #[arg(long, value_name = "N", default_value = "0")]
    clip: Option<usize>,
    /// The time in it
    #[arg(long, value_name = "SECONDS", default_value = "0")]
    time: f32,
    /// Start with nothing moving
    #[arg(long)]
    paused: bool,
    #[arg(skip = true)]
    spins: bool,
    #[arg(skip)]
    hidden: bool,
    #[arg(skip)]
    mesh: Option<usize>,
    #[arg(skip)]
    part: Option<usize>,
    #[arg(skip)]
    camera: Camera,
}

impl Look {
    /// Forgets what was particular to the last asset.
    pub fn start_again(&mut self) {
        let camera = Camera::default();
        *self =
            Self { lod: 0, clip: Some(0), time: 0.0, hidden: false, mesh: None, part: None, camera, ..*self };
    }

    fn clip<'a>(&self, model: &Model<'a>) -> Option<&'a Clip> {
        model.clips().get(self.clip?)
    }

    fn press(&mut self, key: Key) {
        match key {
            Key::Space => self.paused ^= true,
            Key::ShiftLeft | Key::ShiftRight => self.hidden ^= true,
            Key::ControlLeft | Key::ControlRight => {
                let all = Shading::value_variants();
                self.shading = all[(self.shading as usize + 1) % all.len()];
            }
            _ => {}
        }
    }
}

pub struct MeshView {
    file: Asset,
    renderer: Renderer,
    facts: Vec<(&'static str, String)>,
    warnings: Vec<String>,
    rate: Rate,
}

/// A `.glb` keeps the paths of its images, which are read later, whether or not they can be found now.
struct Unread;

impl cook::Files for Unread {
    fn read(&self, _: &str) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn check(&self, _: &str) -> io::Result<()> {
        Ok(())
    }
}

impl MeshView {
    pub fn open(gl: &Gl, library: &Library, path: &str, mut file: Asset) -> Result<Self> {
        let (size, mut warnings) = (file.len() as u64, Vec::new());
        let is_glb = extension(path) == "glb";
        if is_glb {
            let settings = MeshSettings {
                container: Some(Container::Hmesh),
                vertices: Some(Vertices::Float),
                ..Default::default()
            };
            let source = cook::Source { format: cook::Format::Gltf, input: &file, files: &Unread };
            file = cook::cook(&source, &Recipe::new(&settings, &Target::default())?, None)?.bytes.into();
        }
        let model = Model::open(&file)?;
        let pictures = Pictures::load(gl, library, path, &model, &mut warnings);
        warnings.iter().for_each(|warning| eprintln!("warning: {path}: {warning}"));
        let mut facts = facts(&model, is_glb);
        facts.push(("File", widgets::kibibytes(size)));
        Ok(Self {
            renderer: Renderer::new(gl, &model, pictures)?,
            file,
            facts,
            warnings,
            rate: Rate::default(),
        })
    }

    fn model(&self) -> Model<'_> {
        Model::open(&self.file).expect("it was opened before")
    }

    /// Refuses a command line that asks for what is not there.
    pub fn check(&self, look: &Look) -> Result<()> {
        let model = self.model();
        let last_clip = model.clips().len().saturating_sub(1);
        let asked = [
            ("level of detail", look.lod as usize, last_lod(&model) as usize),
            ("clip", look.clip.unwrap_or(0), last_clip),
        ];
        match asked.into_iter().find(|(_, asked, last)| asked > last) {
            Some((name, asked, last)) => {
                Err(format!("there is no {name} {asked}: the last is {last}").into())
            }
            None => Ok(()),
        }
    }

    /// Shows the next mesh alone, or says that there is none and shows them all.
    pub fn next_mesh(&self, look: &mut Look) -> bool {
        let (next, count) = (look.mesh.map_or(0, |mesh| mesh + 1), self.model().meshes().len());
        (look.mesh, look.part) = ((count > 1 && next < count).then_some(next), None);
        look.mesh.is_some()
    }

    pub fn inspect(&self, ui: &mut Ui, look: &mut Look) {
        let model = self.model();
        widgets::facts(ui, &self.facts);
        widgets::warnings(ui, &self.warnings);

        section(ui, "Shading");
        widgets::choice(ui, &mut look.shading);
        egui::Grid::new("switches").min_col_width(76.0).show(ui, |ui| {
            ui.checkbox(&mut look.wireframe, "Edges");
            ui.checkbox(&mut look.normals, "Normals");
            ui.checkbox(&mut look.back_faces, "Backs");
            ui.end_row();
            ui.checkbox(&mut look.spins, "Spin");
            ui.checkbox(&mut look.paused, "Pause");
            ui.checkbox(&mut look.hidden, "Hide");
        });
        widgets::index(ui, "LOD", &mut look.lod, last_lod(&model));

        let named = |name, kind: &str, row: usize| match model.text(name) {
            "" => format!("{kind} {row}"),
            name => name.into(),
        };
        let (clips, meshes, parts) = (model.clips(), model.meshes(), model.parts());
        if !clips.is_empty() {
            section(ui, "Animation");
            widgets::list(ui, "clips", clips.len(), &mut look.clip, |row| {
                named(clips[row].name, "clip", row)
            });
            if let Some(clip) = look.clip(&model) {
                ui.add(
                    egui::Slider::new(&mut look.time, 0.0..=clip.duration).max_decimals(2).text("Seconds"),
                );
            }
        }
        let (mesh, part) = (look.mesh, look.part);
        if meshes.len() > 1 {
            section(ui, "Meshes");
            widgets::list(ui, "meshes", meshes.len(), &mut look.mesh, |row| {
                named(meshes[row].name, "mesh", row)
            });
        }
        section(ui, "Parts");
        widgets::list(ui, "parts", parts.len(), &mut look.part, |row| {
            let Part { material, index_count, topology, .. } = parts[row];
            let name = model
                .materials()
                .get(material as usize)
                .map(|found| named(found.name, "material", material as usize));
            let count = grouped(u64::from(index_count) / topology.corners() as u64);
            format!("{}  ·  {count} {}", name.unwrap_or(format!("part {row}")), topology.name())
        });
        // Choosing in one list ends the choice in the other, which might leave nothing to see.
        look.mesh = look.mesh.filter(|_| look.part == part);
        look.part = look.part.filter(|_| look.mesh == mesh || look.part != part);

        section(ui, "Keys");
        let keys = [
            ("W A S D Q E", "move the camera"),
            ("Arrows", "move the object"),
            ("Space, Shift", "pause, hide"),
            ("Ctrl, Enter", "next shading, next mesh"),
        ];
        widgets::facts(ui, &keys);
    }

    /// Returns the text for the status bar.
    pub fn draw(&mut self, ui: &Ui, stage: &Response, look: &mut Look) -> String {
        let (model, is_busy) = (self.model(), ui.egui_wants_keyboard_input());
        let seconds = ui.input(|input| {
            for event in input.events.iter().filter(|_| !is_busy) {
                if let Event::Key { key, pressed: true, repeat: false, .. } = event {
                    look.press(*key);
                }
            }
            input.stable_dt.min(0.1)
        });
        look.camera.steer(stage);
        look.spins &= !stage.dragged();
        if !look.paused {
            look.camera.turn *= Quat::from_rotation_y(if look.spins { SPIN * seconds } else { 0.0 });
            let duration = look.clip(&model).map_or(0.0, |clip| clip.duration);
            look.time = if duration > 0.0 { (look.time + seconds) % duration } else { 0.0 };
        }
        let triangles = self.renderer.draw(&model, look, look.camera.projection(stage));
        self.rate.frame(ui, triangles, "triangles")
    }
}

fn last_lod(model: &Model<'_>) -> u32 {
    model.parts().iter().map(|part| part.lods.count).max().unwrap_or(0)
}

/// The layout of a `.glb` is not that of the copy which is drawn, so it is left out.
fn facts(model: &Model<'_>, is_glb: bool) -> Vec<(&'static str, String)> {
    let (header, parts) = (model.header(), model.parts());
    let triangles = parts.iter().filter(|part| part.topology == Topology::Triangles);
    let [x, y, z] = header.bounds.size();
    let mut facts = vec![
        ("Triangles", grouped(triangles.map(|part| u64::from(part.index_count) / 3).sum())),
        ("Vertices", grouped(parts.iter().map(|part| u64::from(part.vertex_count)).sum())),
        ("Size", format!("{x:.2} × {y:.2} × {z:.2}")),
    ];
    if let Some(part) = parts.first().filter(|_| !is_glb) {
        let hand = if header.conventions.left_handed { "left" } else { "right" };
        let winding = if header.conventions.clockwise { "cw" } else { "ccw" };
        let up = if header.conventions.z_up { "z" } else { "y" };
        facts.push(("Layout", format!("{} bytes, {} indices", { part.stride }, part.index_format.name())));
        facts.push(("Axes", format!("{hand}-handed, {up} up, {winding}")));
    }
    facts
}
