//! What is worked out once for each block size.

use std::sync::LazyLock;

use super::modes::{Mode, Split};
use super::partitions;
use super::tables::{FOUR, SIX, Tables};
use crate::lanes::spread::{Stop, plan_tour};

/// How many of the partitions are worth a survey in an opaque block.
const OPAQUE_SEEDS: usize = 40;

/// The modes and partitions to try.
pub struct Plan {
    /// Texels on a side of a block.
    pub side: usize,
    /// For each kind of block, and each [`Split`]. A kind is 1 if grey, plus 2 if it has alpha.
    pub modes: [[Vec<Mode>; 3]; 4],
    /// The partitions to survey for blocks without and with alpha, whose edges need more.
    pub tours: [Vec<Stop<1>>; 2],
    /// The texels in the second partition, for each seed on the tour.
    pub partitions: Vec<u64>,
}

impl Plan {
    /// For blocks that are 4 or 6 texels on a side.
    pub fn of(side: usize) -> &'static Self {
        static PLANS: [LazyLock<Plan>; 2] =
            [LazyLock::new(|| Plan::new(4, &FOUR)), LazyLock::new(|| Plan::new(6, &SIX))];
        &PLANS[usize::from(side == 6)]
    }

    fn new(side: usize, tables: &Tables) -> Self {
        let modes = std::array::from_fn(|kind| {
            Split::ALL.map(|split| {
                let prepare =
                    |&row| Mode::new(side, split, kind >= 2, row).expect("the tables hold legal modes");
                tables.modes[kind][split as usize].iter().map(prepare).collect()
            })
        });
        let mut partitions = vec![0; 1024];
        for &seed in tables.seeds {
            partitions[usize::from(seed)] = partitions::second(seed, side);
        }
        let tours = [&tables.seeds[..OPAQUE_SEEDS], tables.seeds].map(|seeds| {
            let stop = |&seed: &u16| Stop { shape: seed.into(), members: [partitions[usize::from(seed)]] };
            let mut tour: Vec<_> = seeds.iter().map(stop).collect();
            plan_tour(&mut tour, side * side);
            tour
        });
        Self { side, modes, tours, partitions }
    }
}
