//! UASTC: nineteen modes of ASTC 4×4 that BC7 can follow, with hints for transcoding to other formats.
//!
//! It is defined in the Khronos Data Format Specification. The search is of the same kind as BC7's.

mod hints;
mod line;
mod modes;
mod pack;
mod patterns;
mod plan;
mod survey;
mod trial;

use self::modes::MODES;
use self::plan::{KINDS, Plan};
use self::survey::Surveyor;
use self::trial::Attempt;
use crate::lanes::Grid;
use crate::lanes::trials::{CHUNK, Queues, Standings, Survey, Tile};
use crate::{Options, Surface};

/// Encodes `surface` into `out`, 16 bytes a block.
pub fn encode(surface: Surface<'_>, options: &Options, out: &mut [u8]) {
    let grid = Grid::new(surface, 4, 4);
    let mut tiles = vec![Tile::default(); grid.count.min(CHUNK)];
    let mut search = Search {
        plan: Plan::of(options.effort),
        surveys: Default::default(),
        queues: Queues::new(MODES.len()),
    };
    let (mut kinds, mut repeats) = (KINDS.map(|_| Vec::new()), Vec::new());
    let mut last_solid = None;
    for (chunk, out) in out.as_chunks_mut().0.chunks_mut(CHUNK).enumerate() {
        grid.copy_tiles(chunk * CHUNK, &mut tiles[..out.len()]);
        for (block, (Tile(texels), out)) in tiles.iter().zip(out.iter_mut()).enumerate() {
            let (change, tint, clear) = texels.iter().fold((0, 0, 0), |(change, tint, clear), texel| {
                (change | texel ^ texels[0], tint | texel ^ texel >> 8, clear | !texel)
            });
            if change == 0 {
                last_solid.take_if(|&mut (texel, _)| texel != texels[0]);
                *out = last_solid.get_or_insert_with(|| (texels[0], pack::solid(options.level, texels[0]))).1;
            } else if block > 0 && tiles[block - 1].0[0] == texels[0] && tiles[block - 1].0 == *texels {
                repeats.push(block);
            } else {
                kinds[usize::from(tint & 0xFFFF == 0) + 2 * usize::from(clear >> 24 != 0)].push(block as u32);
            }
        }
        let surveyor = Surveyor { level: options.level, tiles: &tiles, scales: options.metric.scales() };
        search.run(&surveyor, &kinds, &mut Standings::new(out));
        kinds.iter_mut().for_each(Vec::clear);
        repeats.drain(..).for_each(|block| out[block] = out[block - 1]);
    }
}

/// The settings and the working memory of a search.
struct Search {
    plan: Plan,
    /// For each kind of block.
    surveys: [Survey; 4],
    queues: Queues,
}

impl Search {
    /// Encodes the blocks of each of the [`KINDS`].
    fn run(&mut self, surveyor: &Surveyor<'_>, kinds: &[Vec<u32>; 4], standings: &mut Standings<'_>) {
        let Self { plan, surveys, queues } = self;
        let &Surveyor { level, tiles, scales } = surveyor;
        let try_queued = |queues: &mut Queues, care, last, standings: &mut Standings<'_>| {
            queues.drain(|mode, trials| {
                Attempt { tiles, scales, mode: &MODES[mode], care, last }.run(level, trials, standings)
            });
        };
        for (cuts, &ranks) in plan.ranks.iter().enumerate().filter(|&(_, &ranks)| ranks > 0) {
            for (number, ((kind, blocks), survey)) in KINDS.iter().zip(kinds).zip(&mut *surveys).enumerate() {
                let hard = || standings.worse_than(plan.good_enough[cuts - 1], blocks);
                match (cuts, number < 2) {
                    (0, _) => surveyor.uncut(blocks, kind.uncut, ranks, survey),
                    (1, true) => surveyor.cut::<3, 1>(&hard(), kind.halves, ranks, survey),
                    (1, false) => surveyor.cut::<4, 1>(&hard(), kind.halves, ranks, survey),
                    _ => surveyor.cut::<3, 2>(&hard(), kind.thirds, ranks, survey),
                }
            }
            for rank in 0..ranks {
                surveys.iter().for_each(|survey| queues.push_rank(survey, rank, plan.hope, standings));
                try_queued(queues, plan.trial, None, standings);
            }
        }
        kinds.iter().for_each(|blocks| queues.push_winners(blocks, standings));
        try_queued(queues, plan.last, Some(plan.hinting), standings);
    }
}
