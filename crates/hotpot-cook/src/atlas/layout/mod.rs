//! Lays rectangles out on as few and as small pages as a short search finds.

mod grid;
mod search;
mod skyline;

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use rayon::prelude::*;

pub use self::grid::Grid;
use self::search::Search;
use self::skyline::{Filling, Kind};
pub use self::skyline::{NO_FIT, Pair};

/// A rectangle's size in grid units, upright and turned. At least one of them fits the largest page.
pub type Sizes = [Pair; 2];

/// Where one rectangle goes.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    /// Its index among the rectangles.
    pub index: usize,
    /// In texels.
    pub position: [u32; 2],
    pub turned: bool,
}

/// A page and what is on it.
#[derive(Clone, Debug)]
pub struct PageLayout {
    /// In texels.
    pub size: [u32; 2],
    pub placements: Vec<Placement>,
}

/// Places every rectangle. The members of each of `groups` share a page, unless that takes more pages.
pub fn lay_out(rectangles: &[Sizes], groups: &[Vec<usize>], grid: &Grid) -> Vec<PageLayout> {
    let mut pages = fill_pages(rectangles, grid);
    if pages.len() > 1
        && !groups.is_empty()
        && let Some(grouped) = fill_pages_by_group(rectangles, groups, grid, pages.len())
    {
        pages = grouped;
    }
    pages.into_par_iter().map(|page| page.tighten(grid)).collect()
}

/// Some of the rectangles, with those of equal size counted together.
struct Batch {
    kinds: Vec<Kind>,
    /// For each kind, the index of each member and whether its sizes are the kind's swapped.
    members: Vec<Vec<(usize, bool)>>,
}

/// A batch of which all is placed.
struct Page {
    batch: Batch,
    filling: Filling,
}

impl Batch {
    fn new(rectangles: &[Sizes], indices: impl Iterator<Item = usize>) -> Self {
        let mut by_size = BTreeMap::<Sizes, Vec<_>>::new();
        for index in indices {
            let [upright, turned] = rectangles[index];
            let sizes = [upright.min(turned), if upright == turned { NO_FIT } else { upright.max(turned) }];
            by_size.entry(sizes).or_default().push((index, turned < upright));
        }
        let kinds = by_size.iter().map(|(&sizes, members)| Kind { sizes, count: members.len() }).collect();
        Self { kinds, members: by_size.into_values().collect() }
    }

    /// Takes out as much as will go on one page.
    fn take_page(&mut self, grid: &Grid) -> Page {
        let mut filling = Search::new(&self.kinds, grid).fullest_with_search();
        let mut batch = Self { kinds: Vec::new(), members: Vec::new() };
        let mut renumbered = BTreeMap::new();
        for (shape, _) in &mut filling.placed {
            let old = shape.kind as usize;
            let new = *renumbered.entry(old).or_insert_with(|| {
                batch.kinds.push(Kind { count: 0, ..self.kinds[old] });
                batch.members.push(Vec::new());
                batch.kinds.len() - 1
            });
            self.kinds[old].count -= 1;
            batch.kinds[new].count += 1;
            batch.members[new].extend(self.members[old].pop());
            shape.kind = new as u32;
        }
        self.kinds.retain(|kind| kind.count > 0);
        self.members.retain(|members| !members.is_empty());
        Page { batch, filling }
    }

    /// The page, if one holds it all.
    fn into_page(self, grid: &Grid) -> Option<Page> {
        let filling = Search::new(&self.kinds, grid).fullest();
        filling.complete.then_some(Page { batch: self, filling })
    }
}

impl Page {
    fn tighten(self, grid: &Grid) -> PageLayout {
        let Batch { kinds, mut members } = self.batch;
        let filling = Search::new(&kinds, grid).smallest(self.filling);
        let placements = filling.placed.iter().filter_map(|&(shape, position)| {
            let (index, swapped) = members[shape.kind as usize].pop()?;
            let position = [0, 1].map(|axis| position[axis] as u32 * grid.unit[axis]);
            Some(Placement { index, position, turned: shape.turned != swapped })
        });
        PageLayout { size: grid.page_size(filling.extent), placements: placements.collect() }
    }
}

fn fill_pages(rectangles: &[Sizes], grid: &Grid) -> Vec<Page> {
    let mut rest = Batch::new(rectangles, 0..rectangles.len());
    std::iter::from_fn(|| (!rest.kinds.is_empty()).then(|| rest.take_page(grid))).collect()
}

/// Fills at most `limit` pages with whole groups, the largest first, and then with what is in no group.
fn fill_pages_by_group(
    rectangles: &[Sizes],
    groups: &[Vec<usize>],
    grid: &Grid,
    limit: usize,
) -> Option<Vec<Page>> {
    /// How many lots a page turns away before it counts as full.
    const PATIENCE: usize = 8;
    let page_of = |indices: &[usize]| Batch::new(rectangles, indices.iter().copied()).into_page(grid);
    let area_of = |lot: &[usize]| -> u64 {
        lot.iter().map(|&index| Kind { sizes: rectangles[index], count: 1 }.area()).sum()
    };

    let mut loose = vec![true; rectangles.len()];
    let mut lots: Vec<Vec<usize>> = Vec::new();
    for group in groups {
        let lot: Vec<_> = group.iter().copied().filter(|&index| std::mem::take(&mut loose[index])).collect();
        if !lot.is_empty() && page_of(&lot).is_some() {
            lots.push(lot);
        } else {
            lot.iter().for_each(|&index| loose[index] = true);
        }
    }
    lots.extend((0..rectangles.len()).filter(|&index| loose[index]).map(|index| vec![index]));
    lots.sort_by_cached_key(|lot| Reverse(area_of(lot)));

    let mut waiting = VecDeque::from(lots);
    let mut pages = Vec::new();
    while !waiting.is_empty() && pages.len() < limit {
        let (mut chosen, mut page, mut refused, mut stride) = (Vec::new(), None, Vec::new(), 1);
        while !waiting.is_empty() && refused.len() < PATIENCE {
            let offered = stride.min(waiting.len());
            let with_offer: Vec<_> =
                chosen.iter().chain(waiting.range(..offered).flatten()).copied().collect();
            if let Some(fuller) = page_of(&with_offer) {
                (chosen, page, stride) = (with_offer, Some(fuller), offered * 2);
                waiting.drain(..offered);
            } else if offered > 1 {
                stride = offered / 2;
            } else {
                // Lots of nearly the same size would fail too, so move on to smaller ones.
                let too_large = area_of(&waiting[0]) * 3 / 4;
                let similar = waiting.partition_point(|lot| area_of(lot) > too_large);
                refused.push(waiting.drain(..similar).collect::<Vec<_>>());
            }
        }
        waiting = refused.into_iter().flatten().chain(waiting).collect();
        pages.push(page?);
    }
    waiting.is_empty().then_some(pages)
}
