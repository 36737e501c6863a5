//! Our own ASTC encoder, for bytes in every block size.
//!
//! A block size has up to hundreds of modes: a grid of weights, and how finely they are stored. For each
//! way to split a block, a [`survey`] estimates its error in all of them, and the few with a chance get a
//! [`trial`], in batches of blocks that share a grid.

mod chunk;
mod ends;
mod fit;
mod footprint;
mod grid;
mod layouts;
mod lines;
mod modes;
mod partitions;
mod plan;
pub mod ranges;
mod storage;
mod survey;
mod trial;

use self::chunk::{Chunk, Kind};
use self::footprint::Footprint;
use self::modes::Split;
use self::plan::Plan;
use crate::lanes::Grid;
use crate::lanes::trials::CHUNK;
use crate::{Options, Surface};

const MAX_SIDE: usize = 12;
const MAX_TEXELS: usize = MAX_SIDE * MAX_SIDE;
/// The most weights that a block holds, in all its planes.
const MAX_WEIGHTS: usize = 64;
const MAX_PARTITIONS: usize = 3;

/// A mode in which to try a block.
#[derive(Clone, Copy, Default)]
struct Trial {
    /// The block's number within its chunk.
    block: u16,
    /// A place in [`Search::modes`].
    mode: u16,
    /// The second plane's channel, or the partitions' seed.
    variant: u16,
}

/// One step of the search: some blocks of one kind, split in one way.
struct Search<'a> {
    footprint: &'a Footprint,
    options: &'a Options,
    plan: &'a Plan,
    kind: Kind,
    split: Split,
}

impl Search<'_> {
    fn modes(&self) -> &[modes::Mode] {
        self.footprint.modes(self.kind.alpha, self.split)
    }

    fn partitions(&self) -> &partitions::Partitions {
        self.footprint.partitions(self.split.partitions())
    }
}

/// Encodes `surface` into `out`, in blocks of `size` texels across and down.
pub fn encode(size: [usize; 2], surface: Surface<'_>, options: &Options, out: &mut [u8]) {
    let (image, footprint) = (Grid::new(surface, size[0], size[1]), Footprint::of(size));
    let (mut chunk, mut trials) = (Chunk::new(size), Vec::new());
    for (number, out) in out.as_chunks_mut().0.chunks_mut(CHUNK).enumerate() {
        for (kind, listed) in chunk.fill(&image, number * CHUNK, out.len()) {
            let plan = &Plan::of(options.effort, kind.alpha);
            let search = |split| Search { footprint, options, plan, kind, split };
            let mut hard = listed.clone();
            for split in Split::ALL {
                let good_enough = plan.stage(split).good_enough * footprint.texels() as f32;
                hard.retain(|&block| chunk.error(block) > good_enough);
                // One grey channel has nothing to set apart.
                if !hard.is_empty() && (split != Split::Planes || kind.alpha || !kind.grey) {
                    search(split).survey(&chunk, &hard, &mut trials);
                    search(split).try_all(&mut chunk, &mut trials, plan.trial);
                }
            }
            if let Some(polish) = plan.winner {
                for split in Split::ALL {
                    trials.extend(listed.iter().filter_map(|&block| chunk.inexact_winner(block, split)));
                    search(split).try_all(&mut chunk, &mut trials, polish);
                }
            }
        }
        chunk.pack(footprint, out);
    }
}
