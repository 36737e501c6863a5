//! The panels, what is chosen in them, and reloading.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use hotpot_runtime::texture::Texture;
use hotpot_window::egui::{self, Key, RichText, Ui};
use hotpot_window::{App, Gl, Result};

use crate::library::{Kind, Library, extension};
use crate::mesh::{self, MeshView};
use crate::texture::{self, TextureView};
use crate::{Args, widgets};

const POLL_EVERY: Duration = Duration::from_millis(250);

enum View {
    Texture(Box<TextureView>),
    Mesh(Box<MeshView>),
    Message(String),
}

pub struct Viewer {
    gl: Gl,
    driver: String,
    library: Library,
    source: Option<PathBuf>,
    is_bare: bool,
    filter: String,
    path: String,
    view: View,
    texture_look: texture::Look,
    mesh_look: mesh::Look,
    /// When to look for changes next; never, for a screenshot.
    next_poll: Option<Instant>,
    is_stale: bool,
    status: String,
}

impl Viewer {
    pub fn open(gl: &Gl, args: &Args) -> Result<Self> {
        let library = Library::open(&args.file)?;
        let first_mesh = library.paths.iter().find(|path| Kind::of(path) == Some(Kind::Mesh));
        let path = args.select.as_ref().or(first_mesh).or(library.paths.first()).cloned();
        let is_screenshot = args.output.screenshot.is_some();
        let mut viewer = Self {
            gl: gl.clone(),
            driver: hotpot_window::driver(gl),
            library,
            source: args.source.clone(),
            is_bare: args.bare,
            filter: String::new(),
            path: path.unwrap_or_default(),
            view: View::Message(String::new()),
            texture_look: args.texture.clone(),
            mesh_look: args.mesh.clone(),
            next_poll: (!is_screenshot).then(Instant::now),
            is_stale: false,
            status: String::new(),
        };
        if let Some(out) = args.output.screenshot.as_deref().and_then(existing) {
            let source = texture::find_source(&viewer.library, &viewer.path, args.source.as_deref());
            let mut inputs = source.into_iter().chain([viewer.library.root.join(&viewer.path)]);
            if inputs.any(|input| input.canonicalize().is_ok_and(|input| input == out)) {
                return Err(format!(
                    "{}: the screenshot would replace what it shows, or its source",
                    out.display()
                )
                .into());
            }
        }
        viewer.load();
        // In a window on a folder, one bad asset need not keep the others from being seen.
        let is_browsable = viewer.library.is_browsable();
        match &viewer.view {
            View::Message(cause) if is_browsable && is_screenshot => {
                Err(format!("{}: {cause}", args.file.join(&viewer.path).display()).into())
            }
            View::Message(cause) if !is_browsable => Err(format!("{}: {cause}", args.file.display()).into()),
            View::Texture(view) => view.check(&viewer.texture_look).map(|()| viewer),
            View::Mesh(view) => view.check(&viewer.mesh_look).map(|()| viewer),
            View::Message(_) => Ok(viewer),
        }
    }

    fn load(&mut self) {
        if self.path.is_empty() {
            self.path = self.library.paths.first().cloned().unwrap_or_default();
        }
        self.view = self.read().unwrap_or_else(|error| View::Message(error.to_string()));
    }

    fn read(&self) -> Result<View> {
        let (gl, library, path) = (&self.gl, &self.library, self.path.as_str());
        if path.is_empty() {
            return Err("there is no texture, mesh or atlas here".into());
        }
        let bytes = library.read(path)?;
        let is_sheet = extension(path) == "json";
        Ok(match Kind::of(path) {
            Some(Kind::Mesh) => View::Mesh(MeshView::open(gl, library, path, bytes)?.into()),
            kind if is_sheet || kind == Some(Kind::Atlas) => {
                View::Texture(TextureView::of_atlas(gl, library, path, &bytes)?.into())
            }
            kind if kind.is_some() || Texture::recognizes(&bytes) => {
                let source = texture::find_source(library, path, self.source.as_deref());
                View::Texture(TextureView::open(gl, &bytes, source)?.into())
            }
            _ => return Err("it is not a cooked texture, mesh, atlas or pack".into()),
        })
    }

    fn choose(&mut self, path: String) {
        self.path = path;
        self.texture_look.start_again();
        self.mesh_look.start_again();
        self.load();
    }

    /// Reloads once files have changed and then stopped changing, which is when a build has finished.
    fn watch(&mut self, ui: &Ui) {
        let (Some(due), now) = (self.next_poll, Instant::now()) else { return };
        ui.request_repaint_after(POLL_EVERY);
        if now < due {
            return;
        }
        let has_changed = self.library.poll();
        // A large folder is looked at less often, so that this stays a small share of the time.
        self.next_poll = Some(now + POLL_EVERY.max(20 * now.elapsed()));
        if std::mem::replace(&mut self.is_stale, has_changed) && !has_changed {
            self.load();
        }
    }

    /// Enter goes through a model's meshes, and then on to the next file of the same kind.
    fn next(&mut self) {
        if matches!(&self.view, View::Mesh(view) if view.next_mesh(&mut self.mesh_look)) {
            return;
        }
        let alike = || self.library.paths.iter().filter(|path| Kind::of(path) == Kind::of(&self.path));
        let next = alike().skip_while(|path| **path != self.path).nth(1).or(alike().next());
        if let Some(next) = next.filter(|next| **next != self.path) {
            self.choose(next.clone());
        }
    }

    fn browser(&mut self, ui: &mut Ui) {
        ui.label(RichText::new("hotpot").size(20.0).color(hotpot_window::ACCENT));
        ui.add(
            egui::TextEdit::singleline(&mut self.filter)
                .hint_text("Filter")
                .margin(5.0)
                .desired_width(f32::MAX),
        );
        let (filter, mut rows, mut last_folder) = (self.filter.to_lowercase(), Vec::new(), "");
        for path in self
            .library
            .paths
            .iter()
            .filter(|path| filter.is_empty() || path.to_lowercase().contains(&filter))
        {
            let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
            if std::mem::replace(&mut last_folder, folder) != folder {
                rows.push((folder, None));
            }
            rows.push((name.rsplit_once('.').map_or(name, |(stem, _)| stem), Some(path)));
        }
        let (height, mut chosen) = (ui.spacing().interact_size.y + 3.0, None);
        ui.spacing_mut().item_spacing.y = 1.0;
        egui::ScrollArea::vertical().auto_shrink(false).show_rows(ui, height, rows.len(), |ui, visible| {
            for &(text, path) in &rows[visible] {
                let Some(path) = path else {
                    let layout = egui::Layout::left_to_right(egui::Align::Max);
                    let label = egui::Label::new(RichText::new(format!("{text}/")).small().weak()).truncate();
                    ui.allocate_ui_with_layout(egui::vec2(ui.available_width(), height), layout, |ui| {
                        ui.add(label)
                    });
                    continue;
                };
                if widgets::entry(ui, *path == self.path, text.into(), &extension(path)).clicked() {
                    chosen = Some(path.clone());
                }
            }
        });
        if let Some(path) = chosen {
            self.choose(path);
        }
    }

    fn panels(&mut self, ui: &mut Ui) {
        let frame = egui::Frame::side_top_panel(ui.style());
        egui::Panel::bottom("status").frame(frame.inner_margin(egui::Margin::symmetric(12, 5))).show(
            ui,
            |ui| {
                egui::Sides::new().shrink_right().truncate().show(
                    ui,
                    |ui| ui.label(&self.status),
                    |ui| ui.label(RichText::new(&self.driver).small().weak()),
                );
            },
        );
        if self.library.is_browsable() {
            let panel = egui::Panel::left("browser").default_size(230.0).frame(frame.inner_margin(12));
            panel.show(ui, |ui| self.browser(ui));
        }
        let panel = egui::Panel::right("inspector").exact_size(270.0).resizable(false);
        panel.frame(frame.inner_margin(12)).show(ui, |ui| {
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                ui.label(RichText::new(self.path.rsplit('/').next().unwrap_or_default()).size(17.0).strong());
                match &mut self.view {
                    View::Texture(view) => view.inspect(ui, &mut self.texture_look),
                    View::Mesh(view) => view.inspect(ui, &mut self.mesh_look),
                    View::Message(_) => {}
                }
            });
        });
    }
}

/// The file that writing to `path` would replace. A folder on the way may have to be made first.
fn existing(path: &Path) -> Option<PathBuf> {
    std::fs::create_dir_all(path.parent()?).and_then(|()| path.canonicalize()).ok()
}

impl App for Viewer {
    fn frame(&mut self, ui: &mut Ui) {
        self.watch(ui);
        if !ui.egui_wants_keyboard_input() {
            (0..ui.input(|input| input.num_presses(Key::Enter))).for_each(|_| self.next());
        }
        if !self.is_bare {
            self.panels(ui);
        }
        let stage = hotpot_window::stage(&self.gl, ui);
        let drawn = match &mut self.view {
            View::Texture(view) => view.draw(ui, &stage, &mut self.texture_look),
            View::Mesh(view) => Ok(view.draw(ui, &stage, &mut self.mesh_look)),
            View::Message(text) => {
                ui.put(stage.rect.shrink(40.0), egui::Label::new(RichText::new(&*text).size(16.0).weak()));
                Ok(String::new())
            }
        };
        let status = drawn.unwrap_or_else(|error| {
            self.view = View::Message(error.to_string());
            String::new()
        });
        if status != self.status {
            self.status = status;
            ui.request_repaint();
        }
    }
}
