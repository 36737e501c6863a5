//! Measures what level 0 loses while it is encoded, so that a quality floor needs no second pass.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::loss::{Judge, Loss, sample_blocks};
use crate::Result;
use crate::texture::plan::Plan;
use crate::texture::plane::Sample;

/// A large image is judged by one block in this many.
const SAMPLE_SHARE: usize = 32;
/// Fewer blocks than this say too little.
const LEAST_SAMPLE: usize = 64;
/// A stripe whose sample is within this many dB of the floor is measured in full.
const SAMPLE_MARGIN: f64 = 3.0;
/// What a sample's error is multiplied by, so that a lucky one lifts no image over the floor.
const SAMPLE_CAUTION: f64 = 1.5;

/// A rectangle of level 0 as it is stored, and the PSNR that it must reach.
#[derive(Clone, Debug)]
pub struct Region {
    /// Its columns.
    pub columns: Range<usize>,
    /// Its rows.
    pub rows: Range<usize>,
    /// In dB.
    pub floor: f64,
}

impl Region {
    /// All of an image.
    pub(in crate::texture) fn whole([width, height]: [u32; 2], floor: f64) -> Self {
        Self { columns: 0..width as usize, rows: 0..height as usize, floor }
    }
}

/// The loss in some regions of each face, layer or slice.
pub(in crate::texture) struct Gauge<'a> {
    plan: &'a Plan,
    judge: Judge,
    regions: &'a [Region],
    /// Whether stripes that are far above the floor are judged by a sample of their blocks.
    samples: bool,
    /// Each with its region, image and first row, by which they are summed in a fixed order.
    losses: Mutex<Vec<([usize; 3], Loss)>>,
}

impl<'a> Gauge<'a> {
    pub fn new(plan: &'a Plan, regions: &'a [Region], samples: bool) -> Self {
        Self {
            plan,
            judge: Judge { by_angle: false, ..Judge::new(plan) },
            regions,
            samples,
            losses: Mutex::default(),
        }
    }

    /// Judges a stripe of `wanted` texels by a sample, and says whether that was enough. `blocks` is the
    /// stripe as it was encoded, unless another machine encodes it.
    pub fn add_sample<T: Sample>(
        &self,
        place: [usize; 2],
        wanted: &[[T; 4]],
        blocks: Option<&[u8]>,
    ) -> Result<bool> {
        let (plan, format, width) = (self.plan, self.plan.desc.format, self.plan.desc.width as usize);
        let (across, down) = format.blocks(width as u32, (wanted.len() / width) as u32);
        let count = ((across * down) as usize / SAMPLE_SHARE).max(LEAST_SAMPLE);
        if !self.samples || (across * down) as usize <= 2 * count {
            return Ok(false);
        }
        let (sample, picked) = sample_blocks(wanted, width, format, count);
        // Blocks are independent but for `rdo`, so encoding the sample gives the same bytes as picking them.
        let encoded = match blocks.filter(|_| plan.options.rdo == 0.0) {
            Some(blocks) => {
                let size = format.info().block_bytes as usize;
                picked.iter().flat_map(|block| &blocks[block * size..][..size]).copied().collect()
            }
            None => sample.encoded(format, &hotpot_codec::Options { rdo: 0.0, ..plan.options })?,
        };
        let found = T::decode_encoded(format, sample.width as u32, sample.height as u32, &encoded)?;
        let loss = self.judge.loss(&sample.texels, &found);
        let is_safe =
            self.judge.least_psnr(loss) > self.regions[0].floor + SAMPLE_MARGIN + f64::from(plan.options.rdo);
        if is_safe {
            self.record([([0, place[0], place[1]], loss.scaled_to(wanted.len() as f64, SAMPLE_CAUTION))]);
        }
        Ok(is_safe)
    }

    /// Measures every texel of a stripe, given the index of its image and its first row.
    pub fn add<T: Sample>(&self, [image, top]: [usize; 2], wanted: &[[T; 4]], found: &[[T; 4]]) {
        let width = self.plan.desc.width as usize;
        let losses = self.regions.iter().enumerate().filter_map(|(index, region)| {
            let rows = region.rows.start.max(top)..region.rows.end.min(top + wanted.len() / width);
            let start = |row: usize| (row - top) * width;
            let measure = |run: Range<usize>| self.judge.loss(&wanted[run.clone()], &found[run]);
            let loss = match region.columns.len() == width {
                _ if rows.is_empty() => return None,
                true => measure(start(rows.start)..start(rows.end)),
                false => rows
                    .map(|row| measure(start(row) + region.columns.start..start(row) + region.columns.end))
                    .sum(),
            };
            Some(([index, image, top], loss))
        });
        self.record(losses.collect::<Vec<_>>());
    }

    fn record(&self, losses: impl IntoIterator<Item = ([usize; 3], Loss)>) {
        self.losses.lock().unwrap_or_else(PoisonError::into_inner).extend(losses);
    }

    /// The PSNR of each region, in its worst face, layer or slice.
    pub fn psnrs(&self) -> Vec<f64> {
        let mut losses = self.losses.lock().unwrap_or_else(PoisonError::into_inner);
        losses.sort_unstable_by_key(|(place, _)| *place);
        let mut psnrs = vec![f64::INFINITY; self.regions.len()];
        for stripes in losses.chunk_by(|(a, _), (b, _)| a[..2] == b[..2]) {
            let psnr = &mut psnrs[stripes[0].0[0]];
            *psnr = psnr.min(self.judge.least_psnr(stripes.iter().map(|(_, loss)| *loss).sum()));
        }
        psnrs
    }

    /// Whether any region is under its floor.
    pub fn is_under(&self) -> bool {
        self.psnrs().into_iter().zip(self.regions).any(|(psnr, region)| psnr < region.floor)
    }
}
