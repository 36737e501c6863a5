//! Sampling a channel, and making one from samples.

use glam::DVec4;
use hotpot_runtime::mesh::{Interpolation, Property};

use crate::mesh::scene::Channel;

/// Samples are reduced in runs of this many, which keeps the time linear.
const RUN: usize = 512;

fn width(property: Property) -> usize {
    if property == Property::Rotation { 4 } else { 3 }
}

fn interpolate(property: Property, from: DVec4, to: DVec4, t: f64) -> DVec4 {
    if property != Property::Rotation {
        return from + (to - from) * t;
    }
    let cosine = from.dot(to);
    let angle = if cosine.abs() < 0.9999 { libm::acos(cosine.abs()) } else { 0.0 };
    let weight = |share: f64| if angle > 0.0 { libm::sin(share * angle) } else { share };
    (from * weight(1.0 - t) + to * cosine.signum() * weight(t)).normalize_or(from)
}

/// The value of a channel of translations, rotations or scales.
pub fn sample(channel: &Channel, time: f32) -> DVec4 {
    let Channel { property, interpolation, ref times, ref values, .. } = *channel;
    let after = times.partition_point(|&key| key <= time);
    let (from, to) = (after.saturating_sub(1), after.min(times.len() - 1));
    let interval = f64::from(times[to] - times[from]);
    let t = if interval > 0.0 { f64::from(time - times[from]) / interval } else { 0.0 };
    let value = |key: usize, which: usize| {
        let row =
            &values[(key * interpolation.values_in_key() + which) * width(property)..][..width(property)];
        DVec4::from([0, 1, 2, 3].map(|lane| row.get(lane).map_or(0.0, |&value| value.into())))
    };
    match interpolation {
        Interpolation::Step => value(from, 0),
        Interpolation::Linear => interpolate(property, value(from, 0), value(to, 0), t),
        Interpolation::Cubic => {
            let slopes = value(from, 2) * (1.0 - t) - value(to, 0) * t;
            value(from, 1)
                + (value(to, 1) - value(from, 1)) * (t * t * (3.0 - 2.0 * t))
                + slopes * (interval * t * (1.0 - t))
        }
    }
}

/// The times and values of linear keys that pass within `tolerance` of every sample, the first and last
/// among them; nothing if the samples never leave `rest`. A scale's tolerance is relative.
pub fn reduce(
    times: &[f32],
    mut values: Vec<DVec4>,
    property: Property,
    tolerance: f64,
    rest: DVec4,
) -> Option<(Vec<f32>, Vec<f32>)> {
    if property == Property::Rotation {
        let mut last = rest;
        for value in &mut values {
            *value *= value.dot(last).signum();
            last = *value;
        }
    }
    let error = |guess: DVec4, value: DVec4| match property {
        Property::Scale => ((guess - value).truncate() / value.truncate()).abs().max_element(),
        _ => (guess - value).abs().max_element(),
    };
    if values.iter().all(|&value| error(rest, value) <= tolerance) {
        return None;
    }
    // Ramer, Douglas and Peucker's method.
    let last = times.len() - 1;
    let mut spans = Vec::from_iter((0..last).step_by(RUN).map(|from| (from, last.min(from + RUN))).rev());
    let mut keys = vec![0];
    while let Some((from, to)) = spans.pop() {
        let error_at = |at: usize| {
            let t = f64::from(times[at] - times[from]) / f64::from(times[to] - times[from]);
            (at, error(interpolate(property, values[from], values[to], t), values[at]))
        };
        match (from + 1..to).map(error_at).max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((at, error)) if error > tolerance => spans.extend([(at, to), (from, at)]),
            _ => keys.push(to),
        }
    }
    let row = |&key: &usize| values[key].as_vec4().to_array().into_iter().take(width(property));
    Some((keys.iter().map(|&key| times[key]).collect(), keys.iter().flat_map(row).collect()))
}
