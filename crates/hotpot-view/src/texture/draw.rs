//! Drawing a texture on the stage, and what the pointer does there.

use glam::{Vec2, Vec4};
use hotpot_cook::texture::decode::Level;
use hotpot_runtime::texture::{Content, Desc, Texture};
use hotpot_window::egui::{self, Align2, Color32, Rect, Response, Stroke, StrokeKind, Ui, vec2};
use hotpot_window::{ACCENT, Gesture, Gl, Result, glow};
use image::{DynamicImage, GenericImageView};

use super::source::Original;
use super::{Compare, Face, Look, Page, TextureView};
use crate::gpu::{Picture, layer_count};

/// Where each face lies when a cube is unfolded.
const CROSS: [[f32; 2]; 6] = [[2.0, 1.0], [0.0, 1.0], [1.0, 0.0], [1.0, 2.0], [1.0, 1.0], [3.0, 1.0]];

/// What is on the GPU.
pub(super) struct Shown {
    choice: Choice,
    tiles: Vec<Tile>,
    original: Option<Picture>,
}

#[derive(Clone, Copy, PartialEq)]
struct Choice {
    page: usize,
    level: u32,
    layer: u32,
    face: Face,
}

struct Tile {
    index: u32,
    /// Where it lies, counted in tiles.
    place: egui::Vec2,
    picture: Picture,
    /// For the readout, once the pointer has been here.
    texels: Option<DynamicImage>,
}

impl Shown {
    pub fn first(gl: &Gl, page: &Page) -> Result<Self> {
        Self::new(gl, page, Choice { page: 0, level: 0, layer: 0, face: Face::All })
    }

    fn new(gl: &Gl, page: &Page, choice: Choice) -> Result<Self> {
        let (texture, faces) = (Texture::open(&page.file)?, page.desc.shape.faces());
        let places: Vec<(u32, [f32; 2])> = match choice.face {
            _ if faces == 1 => vec![(0, [0.0; 2])],
            Face::All => (0..).zip(CROSS).collect(),
            face => vec![(face as u32 - 1, [0.0; 2])],
        };
        let tile = |(face, place): (u32, [f32; 2])| {
            let index = choice.layer.min(layer_count(&page.desc, choice.level) - 1) * faces + face;
            let picture = Picture::upload(gl, &texture, index, choice.level..choice.level + 1)?;
            Ok(Tile { index, place: place.into(), picture, texels: None })
        };
        Ok(Self { choice, tiles: places.into_iter().map(tile).collect::<Result<_>>()?, original: None })
    }

    pub fn was_decoded(&self) -> bool {
        self.tiles[0].picture.was_decoded
    }
}

impl TextureView {
    /// Returns the text for the status bar.
    pub fn draw(&mut self, ui: &mut Ui, stage: &Response, look: &mut Look) -> Result<String> {
        self.refresh(look)?;
        let desc = self.pages[self.shown.choice.page].desc;
        let compare = if self.shown.original.is_some() { look.compare } else { Compare::Off };
        let tile_size = vec2(desc.true_size[0] as f32, desc.true_size[1] as f32);
        let size = if self.shown.tiles.len() == 6 { tile_size * vec2(4.0, 3.0) } else { tile_size };
        let (corner, zoom) = frame(stage, size, look);
        let area_of =
            |tile: &Tile| Rect::from_min_size(corner + tile.place * tile_size * zoom, tile_size * zoom);
        let [width, height, _] = desc.level_size(look.level);

        self.set_uniforms(&desc, look, compare);
        let is_smooth = zoom * ui.pixels_per_point() * desc.width as f32 / (width as f32) < 2.0;
        if let Some(original) = &self.shown.original {
            original.bind(1, [glow::CLAMP_TO_EDGE; 2], is_smooth);
        }
        for tile in &self.shown.tiles {
            let to_clip =
                |point: egui::Pos2| (point - stage.rect.center()) / stage.rect.size() * vec2(2.0, -2.0);
            let [min, max] = [area_of(tile).min, area_of(tile).max].map(to_clip);
            tile.picture.bind(0, [glow::CLAMP_TO_EDGE; 2], is_smooth);
            self.program
                .set("corners", Vec4::new(min.x, min.y, max.x, max.y))
                .set("is_signed", tile.picture.is_signed());
            self.quad.draw();
        }
        if compare == Compare::Wipe {
            wipe_handle(ui, stage, area_of(&self.shown.tiles[0]), &mut look.wipe);
        }

        let mut status = format!("{width} × {height}  ·  {:.0}%", 100.0 * zoom * ui.pixels_per_point());
        let (pointer, file) = (stage.hover_pos(), &self.pages[self.shown.choice.page].file);
        for tile in &mut self.shown.tiles {
            let area = area_of(tile);
            if let Some(pointer) = pointer.filter(|&pointer| area.contains(pointer)) {
                status +=
                    &tile.readout(&Texture::open(file)?, look.level, (pointer - area.min) / area.size())?;
            }
        }
        let to_stage = |area: Rect| (area * zoom).translate(corner.to_vec2());
        Ok(status + &self.outline_sprites(ui, stage, look, to_stage))
    }

    /// Uploads what `look` asks for, if that has changed.
    fn refresh(&mut self, look: &mut Look) -> Result<()> {
        look.level = look.level.min(self.last(look)[0]);
        look.layer = look.layer.min(self.last(look)[1]);
        let choice =
            Choice { page: self.page_number(look), level: look.level, layer: look.layer, face: look.face };
        let page = &self.pages[choice.page];
        if choice != self.shown.choice {
            self.shown = Shown::new(&self.gl, page, choice)?;
        }
        if let Some(path) =
            self.source.as_ref().filter(|_| look.compare != Compare::Off && self.shown.original.is_none())
            && let Ok(original) =
                self.original.get_or_insert_with(|| Original::read(path, &Texture::open(&page.file)?))
        {
            let texture = Texture::open(&original.file)?;
            let level = look.level.min(texture.desc().levels - 1);
            self.shown.original = Some(Picture::upload(&self.gl, &texture, 0, level..level + 1)?);
        }
        Ok(())
    }

    fn set_uniforms(&self, desc: &Desc, look: &Look, compare: Compare) {
        let stored =
            ['r', 'g', 'b', 'a'].map(|letter| f32::from(desc.format.info().channels.contains(letter)));
        self.program
            .bind()
            .set("cooked", 0)
            .set("source", i32::from(compare != Compare::Off))
            .set("extent", extent(desc))
            .set("stored", Vec4::from(stored))
            .set("compare", compare as i32)
            .set("channels", look.channels as i32)
            .set("bottom_up", desc.bottom_up)
            .set("premultiplied", desc.premultiplied)
            .set("is_light", desc.content == Content::Light)
            .set("is_color", desc.content != Content::Data)
            .set("wipe", look.wipe)
            .set("exposure", look.exposure.exp2())
            .set("gain", look.gain);
    }

    /// Returns what there is to say of the sprite under the pointer.
    fn outline_sprites(
        &self,
        ui: &Ui,
        stage: &Response,
        look: &mut Look,
        to_stage: impl Fn(Rect) -> Rect,
    ) -> String {
        let (painter, mut remark) = (ui.painter_at(stage.rect), String::new());
        let sprites = self.sheet.iter().flat_map(|sheet| sheet.sprites.iter().enumerate());
        for (row, sprite) in sprites.filter(|(_, sprite)| sprite.page == self.shown.choice.page) {
            let area = to_stage(sprite.area);
            let is_hovered = stage.hover_pos().is_some_and(|pointer| area.contains(pointer));
            if is_hovered {
                let turned = if sprite.rotated { ", turned" } else { "" };
                remark = format!(
                    "  ·  {}, {} × {}{turned}",
                    sprite.name,
                    sprite.area.width(),
                    sprite.area.height()
                );
                look.sprite = stage.clicked().then_some(row).or(look.sprite);
            }
            if is_hovered || look.sprite == Some(row) {
                painter.rect_stroke(area, 0, Stroke::new(2.0, Color32::WHITE), StrokeKind::Outside);
            } else if look.outlines {
                painter.rect_stroke(area, 0, Stroke::new(1.0, ACCENT), StrokeKind::Outside);
            }
        }
        remark
    }
}

impl Tile {
    /// The texel at a place from 0 to 1.
    fn readout(&mut self, texture: &Texture<'_>, level: u32, place: egui::Vec2) -> Result<String> {
        let texels = match &mut self.texels {
            Some(texels) => texels,
            empty => empty.insert(Level::new(texture, level)?.decode(self.index)?),
        };
        let place = Vec2::new(place.x, if texture.desc().bottom_up { 1.0 - place.y } else { place.y });
        let size = Vec2::new(texels.width() as f32, texels.height() as f32);
        let [x, y] = (place * extent(texture.desc()) * size).min(size - 1.0).to_array().map(|at| at as u32);
        Ok(match texels {
            DynamicImage::ImageRgba32F(floats) => format!("  ·  {x}, {y}: {:.3?}", floats.get_pixel(x, y).0),
            _ => format!("  ·  {x}, {y}: {:?}", texels.get_pixel(x, y).0),
        })
    }
}

/// The share of a texture that is not padding.
fn extent(desc: &Desc) -> Vec2 {
    Vec2::from(desc.true_size.map(|side| side as f32)) / Vec2::new(desc.width as f32, desc.height as f32)
}

/// Follows the gestures, and returns where the top left corner lies and how many points a texel takes.
fn frame(stage: &Response, size: egui::Vec2, look: &mut Look) -> (egui::Pos2, f32) {
    let fitted = ((stage.rect.size() - egui::Vec2::splat(48.0)) / size).min_elem().max(1e-3);
    let gesture = Gesture::over(stage);
    look.pan += egui::Vec2::from((gesture.drag + gesture.pan).to_array());
    if gesture.zoom != 1.0 {
        let before = look.zoom.unwrap_or(fitted);
        let after = (before * gesture.zoom).clamp(fitted.min(1.0) / 8.0, fitted.max(128.0));
        // The texel under the pointer stays there.
        let anchor = stage.hover_pos().map_or(egui::Vec2::ZERO, |pointer| pointer - stage.rect.center());
        (look.zoom, look.pan) = (Some(after), anchor + (look.pan - anchor) * after / before);
    }
    if stage.double_clicked() {
        (look.zoom, look.pan) = (None, egui::Vec2::ZERO);
    }
    let zoom = look.zoom.unwrap_or(fitted);
    ((stage.rect.center() + look.pan - size * zoom / 2.0).round(), zoom)
}

fn wipe_handle(ui: &mut Ui, stage: &Response, image: Rect, wipe: &mut f32) {
    let (x, visible) = (image.left() + *wipe * image.width(), image.intersect(stage.rect));
    let grip = Rect::from_x_y_ranges(x - 8.0..=x + 8.0, visible.y_range()).intersect(stage.rect);
    let grip = ui
        .interact(grip, ui.id().with("wipe"), egui::Sense::DRAG)
        .on_hover_cursor(egui::CursorIcon::ResizeHorizontal);
    *wipe = (*wipe + grip.drag_delta().x / image.width()).clamp(0.0, 1.0);
    let painter = ui.painter_at(stage.rect);
    painter.vline(x, visible.y_range(), Stroke::new(1.5, Color32::WHITE));
    painter.circle(egui::pos2(x, visible.center().y), 7.0, ACCENT, Stroke::new(1.5, Color32::WHITE));
    for (name, offset, align) in [("source", -8.0, Align2::RIGHT_TOP), ("cooked", 8.0, Align2::LEFT_TOP)] {
        let place = egui::pos2(x + offset, (visible.top() - 19.0).max(stage.rect.top() + 4.0));
        painter.text(place, align, name, egui::FontId::proportional(13.0), Color32::WHITE);
    }
}
