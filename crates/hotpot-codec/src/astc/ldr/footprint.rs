//! What is worked out once for each block size.

use std::sync::OnceLock;

use super::MAX_SIDE;
use super::grid::{Axis, WeightGrid};
use super::modes::{Mode, Split};
use super::partitions::Partitions;

/// The grids, modes and partitions of one block size.
pub struct Footprint {
    /// Texels across and down.
    pub size: [usize; 2],
    /// Across and down.
    pub axes: [Axis; 2],
    pub grids: Vec<WeightGrid>,
    /// Without and with alpha, for each [`Split`]. They are in the order of their grids.
    modes: [[OnceLock<Vec<Mode>>; 4]; 2],
    /// In two and in three.
    partitions: [OnceLock<Partitions>; 2],
}

impl Footprint {
    pub fn of(size: [usize; 2]) -> &'static Self {
        static ALL: [[OnceLock<Box<Footprint>>; MAX_SIDE]; MAX_SIDE] =
            [const { [const { OnceLock::new() }; MAX_SIDE] }; MAX_SIDE];
        ALL[size[0] - 1][size[1] - 1].get_or_init(|| Box::new(Self::new(size)))
    }

    fn new(size: [usize; 2]) -> Self {
        let grids: Vec<_> = (2..=size[0])
            .flat_map(|across| (2..=size[1]).map(move |down| [across, down]))
            .filter(|&points| Mode::all(0, points, Split::Whole, false).next().is_some())
            .map(|points| WeightGrid::new(size, points))
            .collect();
        Self {
            size,
            axes: size.map(Axis::new),
            grids,
            modes: Default::default(),
            partitions: Default::default(),
        }
    }

    pub fn texels(&self) -> usize {
        self.size[0] * self.size[1]
    }

    pub fn modes(&self, alpha: bool, split: Split) -> &[Mode] {
        self.modes[usize::from(alpha)][split as usize].get_or_init(|| {
            let of_grid = |(number, grid): (usize, &WeightGrid)| Mode::all(number, grid.size, split, alpha);
            let all: Vec<_> = self.grids.iter().enumerate().flat_map(of_grid).collect();
            all.iter().filter(|mode| !all.iter().any(|other| other.outdoes(mode))).cloned().collect()
        })
    }

    pub fn partitions(&self, count: usize) -> &Partitions {
        self.partitions[count - 2].get_or_init(|| Partitions::new(self.size, count))
    }
}
