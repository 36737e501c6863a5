//! Colours and spacing.

use egui::{Color32, Stroke, TextStyle, vec2};

/// The colour of what is selected.
pub const ACCENT: Color32 = Color32::from_rgb(255, 138, 76);
/// The colour behind the scene.
pub const BACKDROP: Color32 = Color32::from_rgb(17, 18, 22);

pub(super) fn apply(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        for (kind, size) in [(TextStyle::Body, 13.5), (TextStyle::Button, 13.5), (TextStyle::Small, 11.0)] {
            style.text_styles.insert(kind, egui::FontId::proportional(size));
        }
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(6.0, 6.0);
        style.spacing.button_padding = vec2(7.0, 3.0);
        let visuals = &mut style.visuals;
        visuals.panel_fill = Color32::from_rgb(27, 29, 35);
        visuals.window_fill = visuals.panel_fill;
        visuals.extreme_bg_color = BACKDROP;
        visuals.weak_text_color = Some(Color32::from_rgb(139, 145, 160));
        visuals.selection.bg_fill = Color32::from_rgb(112, 58, 33);
        visuals.selection.stroke = Stroke::new(1.0, Color32::from_rgb(255, 214, 190));
        visuals.slider_trailing_fill = true;
        let (text, raised) = (Color32::from_rgb(218, 221, 229), Color32::from_rgb(46, 49, 59));
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.fg_stroke.color = text;
        widgets.noninteractive.bg_stroke.color = raised;
        widgets.inactive.fg_stroke.color = text;
        (widgets.inactive.bg_fill, widgets.inactive.weak_bg_fill) = (raised, raised);
    });
}
