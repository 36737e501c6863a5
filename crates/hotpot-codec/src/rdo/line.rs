//! Completes a line of which half is borrowed: the endpoints for given indices, or the reverse.

use std::array::from_fn;

use super::layout::{Ends, Indices, Layout, Texels};

/// The endpoints that suit `indices` best, by least squares.
pub fn ends_for(layout: &Layout, texels: &Texels, indices: &Indices) -> Ends {
    let (mut total, mut far, mut sum, mut weighted) = (0.0, 0.0, [0.0; 4], [0.0; 4]);
    for (texel, &index) in texels.iter().zip(indices) {
        let fraction = layout.fractions[usize::from(index)];
        (total, far) = (total + fraction, far + fraction * fraction);
        sum = from_fn(|c| sum[c] + f32::from(texel[c]));
        weighted = from_fn(|c| weighted[c] + f32::from(texel[c]) * fraction);
    }
    let spread = 16.0 * far - total * total;
    let per_spread = if spread > 0.01 { spread.recip() } else { 0.0 };
    let (pull, tops) = ((total - far) / far.max(0.01), layout.tops());
    let fields = from_fn::<_, 3, _>(|c| {
        let nearest = |value: f32| (value + 0.5).min(tops[c]) as u8;
        let span = (16.0 * weighted[c] - total * sum[c]) * per_spread;
        let start = (sum[c] - span * total) / 16.0;
        let [start, end] = [start, start + span].map(|value| value * tops[c] / 255.0);
        // The second end makes up for the rounding of the first.
        [nearest(start), nearest(end - (f32::from(nearest(start)) - start) * pull)]
    });
    from_fn(|end| fields.map(|pair| pair[end]))
}

/// The index nearest to each texel on the line between `ends`.
pub fn indices_for(layout: &Layout, texels: &Texels, ends: &Ends) -> Indices {
    let units = layout.tops().map(|top| 255.0 / top.max(1.0));
    let start: [f32; 3] = from_fn(|c| f32::from(ends[0][c]) * units[c]);
    let span: [f32; 3] = from_fn(|c| f32::from(ends[1][c]) * units[c] - start[c]);
    let per_length = span.iter().map(|part| part * part).sum::<f32>().max(0.01).recip();
    let along = |texel: &[u8; 4]| (0..3).map(|c| (f32::from(texel[c]) - start[c]) * span[c]).sum::<f32>();
    nearest(layout, &from_fn(|i| along(&texels[i]) * per_length))
}

/// Indices that follow `pattern` from just inside its extremes, with the first texel in the first half.
pub fn indices_like(layout: &Layout, pattern: &[i16; 16]) -> Indices {
    let pattern = pattern.map(f32::from);
    let (low, high) = pattern.iter().fold((0.0, 0.0), |(low, high), &at| (at.min(low), at.max(high)));
    let middle = (low + high) / 2.0;
    let scale = 1.1_f32.copysign(middle - pattern[0]) / (high - low).max(1.0);
    nearest(layout, &pattern.map(|at| (at - middle) * scale + 0.5))
}

/// The index nearest to each of these fractions of a line.
fn nearest(layout: &Layout, fractions: &[f32; 16]) -> Indices {
    let (mut indices, mut distances) = ([0; 16], [f32::MAX; 16]);
    for (index, at) in layout.fractions.iter().enumerate() {
        for i in 0..16 {
            let distance = (fractions[i] - at).abs();
            indices[i] = if distance < distances[i] { index as u32 } else { indices[i] };
            distances[i] = if distance < distances[i] { distance } else { distances[i] };
        }
    }
    indices.map(|index| index as u8)
}
