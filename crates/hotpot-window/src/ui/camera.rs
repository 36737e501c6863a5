//! Looking at an object of radius 1 with a mouse, a trackpad, fingers or keys.

use egui::{Event, Key, MouseWheelUnit, PointerButton};
use glam::{Mat4, Quat, Vec2, Vec3};

const FIELD_OF_VIEW: f32 = 0.6;
const RADIANS_A_POINT: f32 = 0.008;

/// What the pointer and fingers did over the stage in one frame. Distances are in points, y down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gesture {
    /// Dragging with the first button or one finger.
    pub drag: Vec2,
    /// Dragging with another button or two fingers.
    pub pan: Vec2,
    /// How many times larger the wheel or a pinch makes things.
    pub zoom: f32,
}

impl Gesture {
    /// Reads this frame's input.
    pub fn over(stage: &egui::Response) -> Self {
        let vector = |delta: egui::Vec2| Vec2::new(delta.x, delta.y);
        let mut gesture = Self { drag: Vec2::ZERO, pan: Vec2::ZERO, zoom: 1.0 };
        let (dragged, is_first_button) =
            (vector(stage.drag_delta()), stage.dragged_by(PointerButton::Primary));
        let is_over = stage.contains_pointer() || stage.dragged();
        stage.ctx.input(|input| {
            match input.multi_touch() {
                _ if !is_over => return,
                Some(fingers) => gesture.pan = vector(fingers.translation_delta),
                None if is_first_button => gesture.drag = dragged,
                None => gesture.pan = dragged,
            }
            gesture.zoom = input.zoom_delta();
            for event in &input.events {
                match *event {
                    // With Ctrl it is how some trackpads pinch, and is counted above.
                    Event::MouseWheel { modifiers, .. } if modifiers.ctrl || modifiers.command => {}
                    Event::MouseWheel { unit: MouseWheelUnit::Point, delta, .. } => {
                        gesture.pan += vector(delta)
                    }
                    Event::MouseWheel { delta, .. } => gesture.zoom *= 1.15_f32.powf(delta.y),
                    _ => {}
                }
            }
        });
        gesture
    }
}

/// An eye that looks down -z at an object that turns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// How the object is turned.
    pub turn: Quat,
    /// Where the object is.
    pub object: Vec3,
    /// Where the eye is.
    pub eye: Vec3,
}

impl Default for Camera {
    /// From a little above and to one side, with all of the object in sight.
    fn default() -> Self {
        let turn = Quat::from_rotation_x(0.35) * Quat::from_rotation_y(-0.6);
        Self { turn, object: Vec3::ZERO, eye: Vec3::Z / (FIELD_OF_VIEW / 2.0).sin() }
    }
}

impl Camera {
    /// Follows this frame's gestures and keys. A double click starts again.
    pub fn steer(&mut self, stage: &egui::Response) {
        self.follow(Gesture::over(stage), stage.rect.size().min_elem().max(1.0));
        if !stage.ctx.text_edit_focused() {
            stage.ctx.input(|input| self.walk(|key| input.key_down(key), input.stable_dt.min(0.1)));
        }
        if stage.double_clicked() {
            *self = Self::default();
        }
    }

    /// `side` is the stage's shorter side in points.
    fn follow(&mut self, gesture: Gesture, side: f32) {
        // Turning after what came before keeps the axes those of the screen.
        let axis = Vec3::new(gesture.drag.y, gesture.drag.x, 0.0) * RADIANS_A_POINT;
        self.turn = (Quat::from_scaled_axis(axis) * self.turn).normalize();
        let units_a_point = 2.0 * self.distance() * (FIELD_OF_VIEW / 2.0).tan() / side;
        self.eye += Vec3::new(-gesture.pan.x, gesture.pan.y, 0.0) * units_a_point;
        self.eye.z = (self.eye.z + self.distance() * (1.0 / gesture.zoom - 1.0)).min(1000.0);
    }

    fn walk(&mut self, is_down: impl Fn(Key) -> bool, seconds: f32) {
        let step = 0.5 * self.distance().max(0.5) * seconds;
        let along = |less, more| step * (f32::from(is_down(more)) - f32::from(is_down(less)));
        self.eye += Vec3::new(along(Key::A, Key::D), along(Key::Q, Key::E), along(Key::W, Key::S));
        self.object +=
            Vec3::new(along(Key::ArrowLeft, Key::ArrowRight), along(Key::ArrowDown, Key::ArrowUp), 0.0);
    }

    fn distance(&self) -> f32 {
        (self.eye.z - self.object.z).abs().max(0.02)
    }

    /// From the object's space to the eye's.
    pub fn view(&self) -> Mat4 {
        Mat4::from_rotation_translation(self.turn, self.object - self.eye)
    }

    /// From the eye's space to OpenGL's clip space. The field of view spans the stage's shorter side.
    pub fn projection(&self, stage: &egui::Response) -> Mat4 {
        let aspect = stage.rect.aspect_ratio().clamp(0.01, 100.0);
        let vertical = 2.0 * ((FIELD_OF_VIEW / 2.0).tan() / aspect.min(1.0)).atan();
        let (near, far) = (self.distance() / 100.0, self.distance() + 30.0);
        glam::camera::rh::proj::opengl::perspective(vertical, aspect, near, far)
    }
}

#[cfg(test)]
mod tests {
    use egui::{TouchDeviceId, TouchId, TouchPhase, pos2};

    use super::*;

    /// The camera after a frame for each list of events, on a stage of 400×400.
    fn after(mut camera: Camera, frames: impl IntoIterator<Item = Vec<Event>>) -> Camera {
        let context = egui::Context::default();
        let screen_rect = Some(egui::Rect::from_min_max(pos2(0.0, 0.0), pos2(400.0, 400.0)));
        for events in [vec![], vec![Event::PointerMoved(pos2(200.0, 200.0))]].into_iter().chain(frames) {
            let _ = context.run_ui(egui::RawInput { events, screen_rect, ..Default::default() }, |ui| {
                camera.steer(&ui.allocate_rect(ui.max_rect(), egui::Sense::click_and_drag()));
            });
        }
        camera
    }

    #[test]
    fn dragging_turns_about_the_screens_axes_however_the_object_lies() {
        let press = Event::PointerButton {
            pos: pos2(200.0, 200.0),
            button: PointerButton::Primary,
            pressed: true,
            modifiers: Default::default(),
        };
        for turn in
            [Quat::IDENTITY, Quat::from_rotation_x(3.1), Quat::from_scaled_axis(Vec3::new(1.0, 2.0, 0.5))]
        {
            for (to, axis) in [(pos2(250.0, 200.0), Vec3::Y), (pos2(200.0, 250.0), Vec3::X)] {
                let frames = [vec![press.clone()], vec![Event::PointerMoved(to)]];
                let change = after(Camera { turn, ..Camera::default() }, frames).turn * turn.inverse();
                assert!(
                    change.abs_diff_eq(Quat::from_axis_angle(axis, 50.0 * RADIANS_A_POINT), 1e-4),
                    "{change}"
                );
            }
        }
    }

    #[test]
    fn two_fingers_pinch_and_pan_without_turning() {
        let fingers = |phase, xs: [f32; 2]| {
            let touch = |(id, x)| Event::Touch {
                device_id: TouchDeviceId(0),
                id: TouchId(id),
                phase,
                pos: pos2(x, 200.0),
                force: None,
            };
            (0..).zip(xs).map(touch).collect()
        };
        let start = Camera::default();
        let moved_to = |xs| {
            after(start, [fingers(TouchPhase::Start, [150.0, 250.0]), vec![], fingers(TouchPhase::Move, xs)])
        };
        let (pinched, panned) = (moved_to([100.0, 300.0]), moved_to([190.0, 290.0]));
        assert!(pinched.eye.abs_diff_eq(start.eye / 2.0, 1e-4), "{pinched:?}");
        assert!(panned.eye.x < -0.1 && panned.eye.z == start.eye.z, "{panned:?}");
        assert!(panned.turn.abs_diff_eq(start.turn, 1e-6));
    }

    #[test]
    fn letters_move_the_eye_and_arrows_the_object() {
        let start = Camera::default();
        let press = |key| {
            let modifiers = Default::default();
            after(
                start,
                [vec![Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers }]],
            )
        };
        for (less, more, axis) in
            [(Key::A, Key::D, Vec3::X), (Key::Q, Key::E, Vec3::Y), (Key::W, Key::S, Vec3::Z)]
        {
            assert!((press(more).eye - press(less).eye).normalize().abs_diff_eq(axis, 1e-5));
        }
        for (less, more, axis) in
            [(Key::ArrowLeft, Key::ArrowRight, Vec3::X), (Key::ArrowDown, Key::ArrowUp, Vec3::Y)]
        {
            assert!((press(more).object - press(less).object).normalize().abs_diff_eq(axis, 1e-5));
            assert_eq!(press(more).eye, start.eye);
        }
    }
}
