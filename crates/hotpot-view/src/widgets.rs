//! The pieces that panels are made of.

use clap::ValueEnum;
use hotpot_window::egui::{self, RichText, Ui};

pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(10.0);
    ui.label(
        RichText::new(title.to_uppercase()).small().extra_letter_spacing(1.0).color(hotpot_window::ACCENT),
    );
}

/// Names and values, in two columns.
pub fn facts(ui: &mut Ui, rows: &[(&str, impl AsRef<str>)]) {
    let grid = egui::Grid::new(rows.first().map(|row| row.0)).num_columns(2).min_col_width(84.0);
    grid.min_row_height(14.0).spacing([6.0, 3.0]).show(ui, |ui| {
        for (name, value) in rows {
            ui.weak(*name);
            ui.add(egui::Label::new(value.as_ref()).wrap());
            ui.end_row();
        }
    });
}

/// A button for each value, under the name that it has on the command line.
pub fn choice<T: ValueEnum + PartialEq>(ui: &mut Ui, current: &mut T) {
    ui.horizontal_wrapped(|ui| {
        for value in T::value_variants() {
            let name = value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default();
            if ui.add(egui::Button::new(name).selected(current == value)).clicked() {
                *current = value.clone();
            }
        }
    });
}

/// A slider from 0 to `last`, unless that leaves no choice.
pub fn index(ui: &mut Ui, name: &str, value: &mut u32, last: u32) {
    if last > 0 {
        ui.add(egui::Slider::new(value, 0..=last).text(name));
    }
}

/// A list of any length, of which one row or none is chosen.
pub fn list(
    ui: &mut Ui,
    name: &str,
    count: usize,
    chosen: &mut Option<usize>,
    text: impl Fn(usize) -> String,
) {
    let height = ui.spacing().interact_size.y + 3.0;
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let area =
            egui::ScrollArea::vertical().id_salt(name).max_height(8.5 * height).auto_shrink([false, true]);
        area.show_rows(ui, height, count, |ui, rows| {
            for row in rows {
                if entry(ui, *chosen == Some(row), text(row), "").clicked() {
                    *chosen = (*chosen != Some(row)).then_some(row);
                }
            }
        });
    });
}

/// One row of a list, with a faint remark at its end.
pub fn entry(ui: &mut Ui, is_chosen: bool, text: String, remark: &str) -> egui::Response {
    let size = egui::vec2(ui.available_width(), ui.spacing().interact_size.y + 3.0);
    // Names that are too long tend to differ at their ends.
    let room = (size.x / 7.8) as usize;
    let shown = match text.char_indices().nth_back(room.saturating_sub(remark.len() + 4)) {
        Some((start, _)) if start > 2 => format!("…{}", &text[start..]),
        _ => text.clone(),
    };
    let is_cut = shown != text;
    let button = egui::Button::selectable(is_chosen, shown).right_text(RichText::new(remark).small().weak());
    let response = ui.add(button.truncate().min_size(size));
    if is_cut { response.on_hover_text(text) } else { response }
}

pub fn warnings(ui: &mut Ui, warnings: &[String]) {
    for warning in warnings {
        ui.colored_label(ui.visuals().warn_fg_color, warning);
    }
}

pub fn kibibytes(bytes: u64) -> String {
    format!("{} KiB", hotpot_window::grouped(bytes.div_ceil(1024)))
}
