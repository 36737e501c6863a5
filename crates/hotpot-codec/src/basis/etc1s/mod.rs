//! ETC1S: each block names an endpoint and a selector, in two codebooks that a whole texture shares.
//!
//! The encoder minimises error plus a price for each bit. It makes first codebooks from what the blocks would
//! like, and then takes turns at choosing entries for blocks and at refitting entries to their blocks.

mod choose;
mod endpoint;
mod endpoints;
mod plan;
mod selectors;
mod tiles;
mod train;

use self::choose::{Choice, Chooser};
pub use self::endpoint::Endpoint;
use self::endpoints::{Endpoints, Wishes};
use self::plan::{Pass, Plan, Terms};
use self::selectors::Selectors;
use self::tiles::{Plane, Tile};
use self::train::Sample;
use super::Pool;
use super::lz::{Blocks, Slice};
use crate::{Metric, Options, Surface};

/// A value in a codebook.
#[derive(Clone, Copy)]
struct Entry<T> {
    value: T,
    /// About how often the texture names it.
    uses: f32,
}

/// About what it takes to name each entry, with a share of the `entry_bits` that it takes to store it.
fn rate<T>(entries: &[Entry<T>], entry_bits: f32) -> Vec<f32> {
    let uses = entries.iter().map(|entry| entry.uses.max(1.0));
    let total: f32 = uses.clone().sum();
    uses.map(|uses| libm::log2f(total / uses) + entry_bits / uses).collect()
}

/// Encodes the images of a texture, of which there is at least one.
pub fn encode(images: &[Surface<'_>], options: &Options, pool: Pool<'_>) -> Blocks {
    let is_opaque = |texels: &[[u8; 4]]| {
        texels.iter().fold(!0, |all, &texel| all & u32::from_le_bytes(texel)) >> 24 == 255
    };
    let has_alpha = !images.iter().all(|image| image.texels.chunks(4096).all(is_opaque));
    let kinds = &[false, true][..1 + usize::from(has_alpha)];
    let planes: Vec<_> = images
        .iter()
        .flat_map(|&surface| kinds.iter().map(move |&is_alpha| Plane { surface, is_alpha }))
        .collect();
    let places: Vec<_> = planes
        .iter()
        .enumerate()
        .flat_map(|(number, plane)| tiles::corners(plane).map(move |corner| (number, corner)))
        .collect();
    let weights = if options.metric == Metric::Perceptual { [2.0, 4.0, 1.0] } else { [1.0; 3] };
    let plan = Plan::of(options.effort);
    let tiles =
        pool.map(&places, |&(plane, corner)| Tile::new(planes[plane], corner, &plan, weights, options.level));

    let terms = &Terms::new(&tiles, kinds.len(), &plan, weights, options.level);
    let (wishes, sample) = (Wishes::new(&tiles, terms), Sample::new(&tiles, plan.sample, terms));
    let (mut endpoints, mut selectors) = (wishes.grant(terms), sample.first_selectors(plan.selectors));
    let choose = |tiles: &[&Tile<'_>], endpoints: &[_], selectors: &[_], pass: Pass| {
        let endpoints = Endpoints::new(endpoints, &wishes, pass.rivals, terms, pool);
        let chooser = Chooser { endpoints, selectors: Selectors::new(selectors), terms, pass };
        pool.map(tiles, |tile| chooser.choose(tile))
    };
    for _ in 0..plan.rounds {
        let choices = choose(&sample.tiles, &endpoints, &selectors, plan.training);
        sample.train(&choices, &mut endpoints, &mut selectors, plan.selectors);
    }
    let choices = choose(&tiles.iter().collect::<Vec<_>>(), &endpoints, &selectors, plan.last);

    let mut slices: Vec<_> = planes.iter().map(|plane| empty_slice(plane.size())).collect();
    for ((tile, choices), (plane, _)) in tiles.iter().zip(choices).zip(places) {
        fill(&mut slices[plane], tile, &choices);
    }
    let endpoints = endpoints.iter().map(|entry| entry.value).collect();
    Blocks { endpoints, selectors: selectors.iter().map(|entry| entry.value).collect(), slices, has_alpha }
}

fn empty_slice([across, down]: [usize; 2]) -> Slice {
    Slice { across, endpoints: vec![0; across * down], selectors: vec![0; across * down] }
}

fn fill(slice: &mut Slice, tile: &Tile<'_>, choices: &[Choice]) {
    let [left, top] = tile.corner;
    for (run, choice) in tile.runs.iter().zip(choices) {
        let first = (top + usize::from(run.y)) * slice.across + left + usize::from(run.x);
        slice.endpoints[first..][..run.length.into()].fill(choice.endpoint);
        slice.selectors[first..][..run.length.into()].fill(choice.selector);
    }
}
