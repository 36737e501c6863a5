//! Frames, and things drawn, in a second.

/// Seconds that each figure is measured over.
const PERIOD: f64 = 0.5;

/// A meter for a scene that is drawn again as soon as it can be.
#[derive(Default)]
pub struct Rate {
    started: Option<f64>,
    last: f64,
    frames: u32,
    things: u64,
    /// Frames and things a second.
    measured: Option<[f64; 2]>,
}

impl Rate {
    /// Counts a frame that drew this many things, asks for the next, and returns the latest figures.
    pub fn frame(&mut self, ui: &egui::Ui, things: u64, noun: &str) -> String {
        ui.request_repaint();
        self.count(ui.input(|input| input.time), things);
        let rates = self.measured.map_or(String::new(), |[frames, things]| {
            format!("  ·  {frames:.0} frames/s  ·  {} {noun}/s", grouped(things as u64))
        });
        format!("{} {noun}{rates}", grouped(things))
    }

    fn count(&mut self, now: f64, things: u64) {
        // A frame that is laid out twice comes twice at one time.
        if self.started.is_some() && now > self.last {
            self.frames += 1;
            self.things += things;
        }
        self.last = now;
        let elapsed = now - *self.started.get_or_insert(now);
        if elapsed >= PERIOD {
            let measured = [self.frames.into(), self.things as f64].map(|count: f64| count / elapsed);
            *self = Self { started: Some(now), last: now, frames: 0, things: 0, measured: Some(measured) };
        }
    }
}

/// A number with commas between its thousands.
pub fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rates_are_counts_over_elapsed_time() {
        let mut rate = Rate::default();
        for frame in [0, 1, 1, 2, 3, 4] {
            assert_eq!(rate.measured, None);
            rate.count(7.0 + f64::from(frame) / 8.0, 100);
        }
        assert_eq!(rate.measured, Some([8.0, 800.0]));
        assert_eq!(grouped(1_002_030), "1,002,030");
    }
}
