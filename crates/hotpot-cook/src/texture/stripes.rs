//! Runs work on an image stripe by stripe, while later stripes are still being decoded.

use std::sync::Arc;

use rayon::prelude::*;

use super::plane::{Plane, Sample};
use super::source::{Interruption, Rows};

/// An image that is in memory, or one that can be read once from top to bottom.
pub(super) enum Feed<'a, T> {
    Held(Plane<T>),
    Borrowed(&'a Plane<T>),
    Streamed(Box<Rows<'a>>),
}

/// The rows of an image that one job may read.
pub(super) struct Window<'a, T> {
    pub width: usize,
    /// Runs of whole rows, each with the number of its first.
    parts: Vec<(usize, &'a [[T; 4]])>,
}

impl<'a, T> Window<'a, T> {
    pub fn whole(plane: &'a Plane<T>) -> Self {
        Self { width: plane.width, parts: vec![(0, &plane.texels)] }
    }

    pub fn row(&self, y: usize) -> &'a [[T; 4]] {
        self.rows(y, 1)
    }

    /// Rows that lie in one stripe.
    pub fn rows(&self, first: usize, count: usize) -> &'a [[T; 4]] {
        let mut parts = self.parts.iter();
        let rows = parts.find_map(|&(top, texels)| {
            texels.get(first.checked_sub(top)? * self.width..)?.get(..count * self.width)
        });
        rows.expect("a job reads only the rows that it declared")
    }
}

impl<T: Sample> Feed<'_, T> {
    pub fn size(&self) -> [usize; 2] {
        match self {
            Self::Held(plane) => plane.size(),
            Self::Borrowed(plane) => plane.size(),
            Self::Streamed(rows) => rows.size(),
        }
    }

    /// The whole image.
    pub fn hold(self) -> Result<Plane<T>, Interruption> {
        match self {
            Self::Held(plane) => Ok(plane),
            Self::Borrowed(plane) => Ok(plane.clone()),
            Self::Streamed(mut rows) => {
                let mut plane = Plane::blank(rows.size());
                for stripe in plane.texels.chunks_mut(plane.width * 16) {
                    rows.read(stripe)?;
                }
                Ok(plane)
            }
        }
    }

    /// Runs `work` on each job in parallel, with the rows that `reads` names for it.
    ///
    /// A streamed image is read `stripe_rows` at a time by whichever thread is free. A job starts once
    /// its rows have arrived, and a stripe is freed when its last job ends.
    pub fn run<J: Send>(
        self,
        stripe_rows: usize,
        jobs: Vec<J>,
        reads: impl Fn(&J) -> Vec<usize>,
        work: impl Fn(J, &Window<'_, T>) -> crate::Result<()> + Sync,
    ) -> Result<(), Interruption> {
        let on_whole = |jobs: Vec<J>, plane: &Plane<T>| {
            let window = Window::whole(plane);
            Ok(jobs.into_par_iter().with_max_len(1).try_for_each(|job| work(job, &window))?)
        };
        let rows = match self {
            Self::Streamed(rows) if jobs.len() > 1 => rows,
            Self::Borrowed(plane) => return on_whole(jobs, plane),
            feed => return on_whole(jobs, &feed.hold()?),
        };
        let [width, height] = rows.size();
        let mut readers = vec![0; height.div_ceil(stripe_rows)];
        let mut waiting = Vec::with_capacity(jobs.len());
        for job in jobs {
            let mut stripes: Vec<usize> = reads(&job).into_iter().map(|row| row / stripe_rows).collect();
            stripes.sort_unstable();
            stripes.dedup();
            stripes.iter().for_each(|&stripe| readers[stripe] += 1);
            waiting.push((job, stripes));
        }
        waiting.sort_by_key(|(_, stripes)| stripes.last().copied());

        let mut stream = Stream { rows, stripe_rows, readers, arrived: Vec::new(), failed: false };
        let ready = waiting.into_iter().map_while(move |(job, stripes)| {
            (!stream.failed).then(|| {
                let taken =
                    stripes.into_iter().map(|stripe| Ok((stripe * stripe_rows, stream.take(stripe)?)));
                (job, taken.collect::<Result<Vec<_>, Interruption>>())
            })
        });
        ready.par_bridge().try_for_each(|(job, stripes)| {
            let stripes = stripes?;
            let parts = stripes.iter().map(|(top, texels)| (*top, texels.as_slice())).collect();
            Ok(work(job, &Window { width, parts })?)
        })
    }
}

/// The stripes that have been read and that some job has yet to take.
struct Stream<'a, T> {
    rows: Box<Rows<'a>>,
    stripe_rows: usize,
    /// How many jobs have yet to take each stripe.
    readers: Vec<usize>,
    arrived: Vec<Arc<Vec<[T; 4]>>>,
    failed: bool,
}

impl<T: Sample> Stream<'_, T> {
    fn take(&mut self, stripe: usize) -> Result<Arc<Vec<[T; 4]>>, Interruption> {
        let [width, height] = self.rows.size();
        while self.arrived.len() <= stripe {
            let rows = self.stripe_rows.min(height - self.arrived.len() * self.stripe_rows);
            let mut texels = bytemuck::zeroed_vec(width * rows);
            self.rows.read(&mut texels).inspect_err(|_| self.failed = true)?;
            self.arrived.push(Arc::new(texels));
        }
        self.readers[stripe] -= 1;
        let slot = &mut self.arrived[stripe];
        Ok(if self.readers[stripe] == 0 { std::mem::take(slot) } else { slot.clone() })
    }
}
