//! BC7: up to three lines through a block's colours, in one of eight modes.

mod fit;
mod modes;
mod plan;
mod solid;
mod survey;
mod trial;

use self::modes::MODES;
use self::plan::Plan;
use self::survey::Request;
use self::trial::Attempt;
use crate::lanes::Grid;
use crate::lanes::trials::{CHUNK, Queues, Standings, Survey, Tile};
use crate::{Options, Surface};

/// Encodes `surface` into `out`, 16 bytes a block.
pub fn encode(surface: Surface<'_>, options: &Options, out: &mut [u8]) {
    let grid = Grid::new(surface, 4, 4);
    let mut tiles = vec![Tile::default(); grid.count.min(CHUNK)];
    let mut search = Search::new(options);
    let (mut opaque, mut translucent, mut repeats) = (Vec::new(), Vec::new(), Vec::new());
    for (chunk, out) in out.as_chunks_mut().0.chunks_mut(CHUNK).enumerate() {
        grid.copy_tiles(chunk * CHUNK, &mut tiles[..out.len()]);
        for (block, (Tile(texels), out)) in tiles.iter().zip(out.iter_mut()).enumerate() {
            let (common, any) =
                texels.iter().fold((!0, 0), |(common, any), texel| (common & texel, any | texel));
            if common == any {
                *out = solid::encode(common.to_le_bytes());
            } else if block > 0 && tiles[block - 1].0[0] == texels[0] && tiles[block - 1].0 == *texels {
                repeats.push(block);
            } else if common >> 24 == 255 {
                opaque.push(block as u32);
            } else {
                translucent.push(block as u32);
            }
        }
        let mut standings = Standings::new(out);
        for (blocks, opaque) in [(&mut opaque, true), (&mut translucent, false)] {
            if !blocks.is_empty() {
                search.run(&tiles, blocks, opaque, &mut standings);
                blocks.clear();
            }
        }
        for block in repeats.drain(..) {
            out[block] = out[block - 1];
        }
    }
}

/// The settings and the working memory of a search.
struct Search<'a> {
    options: &'a Options,
    /// Of one, two and three subsets.
    surveys: [Survey; 3],
    queues: Queues,
}

impl<'a> Search<'a> {
    fn new(options: &'a Options) -> Self {
        let queues = Queues::new(MODES.len());
        Self { options, surveys: Default::default(), queues }
    }

    /// Encodes `blocks`, of which all or none are opaque.
    fn run(&mut self, tiles: &[Tile], blocks: &[u32], opaque: bool, standings: &mut Standings<'_>) {
        let Self { options, surveys: [whole, halves, thirds], queues } = self;
        let plan = Plan::of(options.effort, opaque);
        let level = options.level;
        let scales = options.metric.scales();
        let try_queued = |queues: &mut Queues, guesses: usize, standings: &mut Standings<'_>| {
            queues.drain(|mode, trials| {
                Attempt { tiles, scales, opaque, mode: &MODES[mode], guesses }.run(level, trials, standings);
            });
        };
        let mut try_rank = |survey: &Survey, rank: usize, standings: &mut Standings<'_>| {
            queues.push_rank(survey, rank, plan.hope, standings);
            try_queued(queues, plan.guesses, standings);
        };

        // Each stage's favourite sets the bar for all that follows.
        let request = Request { level, tiles, blocks, scales, ranks: plan.whole };
        request.whole(opaque, whole);
        try_rank(whole, 0, standings);

        let hard = standings.worse_than(plan.halves.good_enough, blocks);
        let cut = Request { blocks: &hard, ranks: plan.halves.ranks, ..request };
        match opaque {
            true => cut.cut::<3, 1>(&[1, 3], plan.halves.tour, halves),
            false => cut.cut::<4, 1>(&[7], plan.halves.tour, halves),
        }
        try_rank(halves, 0, standings);
        for rank in 1..request.ranks.max(cut.ranks) {
            try_rank(whole, rank, standings);
            try_rank(halves, rank, standings);
        }

        if let Some(stage) = plan.thirds {
            let hard = standings.worse_than(stage.good_enough, blocks);
            Request { blocks: &hard, ranks: stage.ranks, ..request }.cut::<3, 2>(&[0, 2], stage.tour, thirds);
            for rank in 0..stage.ranks {
                try_rank(thirds, rank, standings);
            }
        }

        if let Some(guesses) = plan.polish {
            queues.push_winners(&standings.worse_than(0.0, blocks), standings);
            try_queued(queues, guesses, standings);
        }
    }
}
