//! One pass over an image, which encodes it, resamples it, or does both while its rows are in cache.

use std::ops::Range;

use super::encode::{Encoder, stripe_rows};
use super::plane::{Plane, Sample};
use super::resample::Resampler;
use super::source::Interruption;
use super::stripes::Feed;

/// What one stripe of the source yields.
struct Job<'a, T> {
    rows: Range<usize>,
    encoded: Option<&'a mut [u8]>,
    resampled_rows: Range<usize>,
    resampled: &'a mut [[T; 4]],
}

/// Encodes `feed` into the buffer beside `encoder`, and returns it resampled; either may be left out.
pub(super) fn pass<T: Sample>(
    feed: Feed<'_, T>,
    encoder: Option<(&Encoder<'_>, &mut [u8])>,
    resampler: Option<&Resampler>,
) -> Result<Plane<T>, Interruption> {
    let [width, height] = feed.size();
    let (encoder, out) = encoder.unzip();
    let stripe_rows = encoder.map_or_else(|| stripe_rows(width, 1 << 16, 1), Encoder::stripe_rows);
    let mut encoded = encoder.zip(out).map(|(encoder, out)| {
        out.chunks_mut(encoder.format.image_bytes(width as u32, stripe_rows as u32) as usize)
    });
    let mut next = Plane::blank(resampler.map_or([0, 0], |resampler| resampler.to));

    let mut unclaimed = next.texels.as_mut_slice();
    let jobs = (0..height).step_by(stripe_rows).map(|top| {
        let rows = top..height.min(top + stripe_rows);
        let [first, end] =
            [rows.start, rows.end].map(|row| (row as u64 * next.height as u64 / height as u64) as usize);
        let resampled = unclaimed.split_off_mut(..(end - first) * next.width).unwrap_or_default();
        Job {
            rows,
            encoded: encoded.as_mut().and_then(Iterator::next),
            resampled_rows: first..end,
            resampled,
        }
    });
    let reads = |job: &Job<'_, T>| {
        let around = encoder.into_iter().flat_map(|encoder| encoder.neighbours(&job.rows));
        let filtered =
            resampler.into_iter().flat_map(|resampler| resampler.source_rows(job.resampled_rows.clone()));
        [job.rows.start].into_iter().chain(around).chain(filtered).collect()
    };
    feed.run(stripe_rows, jobs.collect(), reads, |job, window| {
        if let Some(resampler) = resampler {
            resampler.run(window, job.resampled_rows.start, job.resampled);
        }
        encoder.zip(job.encoded).map_or(Ok(()), |(encoder, out)| encoder.encode(window, job.rows, out))
    })?;
    Ok(next)
}
