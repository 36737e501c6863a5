//! The sizes that a page may have.

use super::skyline::Pair;

/// The grid that rectangles are placed on, and the limits of a page. Pairs are x and y.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// Texels in a grid unit.
    pub unit: [u32; 2],
    /// Units at the far side of each rectangle that are empty, and so may hang over the page's edge.
    pub padding: [u32; 2],
    /// The most texels along a side.
    pub max_side: u32,
    /// The fewest rows of texels.
    pub min_height: u32,
    pub power_of_two: bool,
    pub square: bool,
}

impl Grid {
    /// The units along `axis` of the largest page whose side is at most `texels`.
    pub fn units_within(&self, axis: usize, texels: u64) -> i16 {
        let side = texels.min(self.max_side.into()) as u32;
        let side = if self.power_of_two { side.checked_ilog2().map_or(0, |log| 1 << log) } else { side };
        (side / self.unit[axis] + self.padding[axis]) as i16
    }

    /// The units of the largest page.
    pub fn largest(&self) -> Pair {
        [0, 1].map(|axis| self.units_within(axis, u64::MAX))
    }

    /// The texels of the smallest page that has this many units.
    pub fn page_size(&self, units: Pair) -> [u32; 2] {
        let [width, height] = [0, 1].map(|axis| {
            let least = [1, self.min_height.div_ceil(self.unit[1])][axis];
            let side = (units[axis] as u32).saturating_sub(self.padding[axis]).max(least) * self.unit[axis];
            if self.power_of_two { side.next_power_of_two() } else { side }
        });
        if self.square { [width.max(height); 2] } else { [width, height] }
    }
}
