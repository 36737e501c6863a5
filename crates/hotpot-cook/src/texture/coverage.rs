//! Keeps a cutout from thinning out or thickening in its mips.

use super::plane::{Plane, Sample};

/// How many texels have at least each 8-bit alpha.
fn passing<T: Sample>(plane: &Plane<T>) -> [u64; 256] {
    // Neighbours usually have the same alpha; counting them apart keeps the additions independent.
    let mut counts = [[0_u32; 256]; 4];
    for run in plane.texels.chunks(4) {
        for (counts, texel) in counts.iter_mut().zip(run) {
            counts[usize::from(texel[3].to_byte())] += 1;
        }
    }
    let (mut passing, mut total) = ([0; 256], 0);
    for alpha in (0..256).rev() {
        total += counts.iter().map(|counts| u64::from(counts[alpha])).sum::<u64>();
        passing[alpha] = total;
    }
    passing
}

/// The share of an image's texels that pass an alpha test.
#[derive(Clone, Copy)]
pub(super) struct Coverage {
    cutoff: u8,
    share: f64,
}

impl Coverage {
    /// `cutoff` is the least alpha that passes.
    pub fn of<T: Sample>(plane: &Plane<T>, cutoff: u8) -> Self {
        Self { cutoff, share: passing(plane)[usize::from(cutoff)] as f64 / plane.texels.len() as f64 }
    }

    /// The change of alpha that brings a filtered image nearest to this coverage.
    pub fn restore_in<T: Sample>(self, plane: &Plane<T>) -> Option<AlphaCurve> {
        let passing = passing(plane);
        let wanted = (self.share * plane.texels.len() as f64).round() as u64;
        let miss = |&threshold: &u8| {
            (passing[usize::from(threshold)].abs_diff(wanted), threshold.abs_diff(self.cutoff))
        };
        let threshold = (1..=255).min_by_key(miss).filter(|&threshold| threshold != self.cutoff)?;
        let [threshold, cutoff] = [threshold, self.cutoff].map(f32::from);
        // Two straight lines, so that transparent stays transparent and opaque stays opaque.
        Some(AlphaCurve(std::array::from_fn(|alpha| match alpha as f32 {
            alpha if alpha < threshold => (alpha * cutoff / threshold) as u8,
            alpha => 255 - ((255.0 - alpha) * (255.0 - cutoff) / (255.0 - threshold).max(1.0)) as u8,
        })))
    }
}

/// The new alpha for each 8-bit alpha.
pub(super) struct AlphaCurve([u8; 256]);

impl AlphaCurve {
    pub fn apply<T: Sample>(&self, texels: &mut [[T; 4]]) {
        let curve = self.0.map(|alpha| T::from_unit(alpha.to_unit()));
        texels.iter_mut().for_each(|texel| texel[3] = curve[usize::from(texel[3].to_byte())]);
    }
}
