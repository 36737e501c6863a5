//! Which jobs are worth sending to the farm, and in what company.

use std::time::Duration;

use hotpot_cook::texture::{self, Effort, Part};

use crate::job::{Job, Recipe};
use crate::remote::bunches;

/// The work that an action is filled to: enough that its fixed cost is a small share.
const ACTION: Duration = Duration::from_secs(1);
/// The work that each local thread would get through before the farm's first answer came.
const HEAD_START: Duration = Duration::from_millis(500);
/// The least work in a part of a texture, each of which decodes and filters all of it.
const PART: Duration = Duration::from_secs(4);
const MOST_PARTS: u64 = 32;
/// Beyond this many jobs, an action's lists would be large for one message.
const MOST_JOBS: u32 = 1000;

/// What the division of work needs to know of some jobs with the same inputs.
#[derive(Clone, Copy)]
pub struct Estimate {
    /// The time on one core.
    pub time: Duration,
    pub may_travel: bool,
    pub may_split: bool,
}

/// The work of one action.
#[derive(Debug, PartialEq)]
pub struct Order {
    /// Indices of the estimates.
    pub batches: Vec<usize>,
    /// Present if it is one part of one texture.
    pub part: Option<Part>,
    pub time: Duration,
}

impl Estimate {
    /// A guess from sizes and settings alone, since reading every source would be much of the work.
    pub fn of(job: &Job, name: &str) -> Self {
        let bytes: u64 = job.inputs.iter().map(|input| input.digest.size).sum();
        let extension = crate::paths::split_extension(name).1.to_ascii_lowercase();
        let texels = bytes * if ["jpg", "jpeg", "webp"].contains(&&*extension) { 6 } else { 1 };
        let nanoseconds = nanoseconds(&job.method.recipe, bytes, texels);
        let may_split = matches!(&job.method.recipe, Recipe::Texture(recipe) if recipe.may_split());
        let may_travel = !matches!(job.method.recipe, Recipe::Copy);
        Self { time: Duration::from_nanos(nanoseconds) + ACTION / MOST_JOBS, may_travel, may_split }
    }

    /// Whether the job fills an action alone.
    pub fn is_heavy(&self) -> bool {
        self.time >= ACTION
    }
}

fn nanoseconds(recipe: &Recipe, bytes: u64, texels: u64) -> u64 {
    match recipe {
        Recipe::Texture(pages) | Recipe::Atlas { pages, .. } => texels * nanoseconds_a_texel(pages),
        Recipe::Survey { of, .. } => nanoseconds(of, bytes, texels),
        _ => bytes * 20,
    }
}

/// To within a factor of a few, which is all that the choices here need.
fn nanoseconds_a_texel(recipe: &texture::Recipe) -> u64 {
    let name = recipe.likely_format().map(|format| format.to_string()).unwrap_or_default();
    let is_slow = ["astc", "pvrtc"].iter().any(|family| name.starts_with(family));
    let effort = match recipe.settings.effort.unwrap_or(Effort::Balanced) {
        Effort::Fast => 20,
        Effort::Balanced => 50,
        Effort::Best => 400,
    };
    effort * if is_slow { 10 } else { 1 }
}

/// Divides the work that `local_threads` are not left with into actions, the longest first.
pub fn orders(estimates: &[Estimate], local_threads: u32) -> Vec<Order> {
    let mut batches: Vec<_> = (0..estimates.len()).filter(|&index| estimates[index].may_travel).collect();
    // Those of a like size keep their order, in which a model's images are together.
    batches.sort_by_key(|&index| std::cmp::Reverse(estimates[index].time.as_nanos().checked_ilog2()));
    let mut room = HEAD_START * local_threads;
    while let Some(left) = batches.last().and_then(|&index| room.checked_sub(estimates[index].time)) {
        room = left;
        batches.pop();
    }
    let nanoseconds = |time: Duration| time.as_nanos() as u64;
    let mut orders = Vec::new();
    for batches in bunches(batches, nanoseconds(ACTION), |&index| nanoseconds(estimates[index].time)) {
        let time: Duration = batches.iter().map(|&index| estimates[index].time).sum();
        let count = (nanoseconds(time) / nanoseconds(PART)).min(MOST_PARTS) as u32;
        if count > 1 && estimates[batches[0]].may_split {
            let part = |index| Order {
                batches: batches.clone(),
                part: Some(Part { index, count }),
                time: time / count,
            };
            orders.extend((0..count).map(part));
        } else {
            orders.push(Order { batches, part: None, time });
        }
    }
    orders
}

#[cfg(test)]
mod tests {
    use super::*;

    fn taking(milliseconds: u64) -> Estimate {
        Estimate { time: Duration::from_millis(milliseconds), may_travel: true, may_split: true }
    }

    #[test]
    fn a_little_work_stays_here_unless_there_are_no_local_threads() {
        let estimates = [taking(30), taking(200), Estimate { may_travel: false, ..taking(9000) }];
        assert_eq!(orders(&estimates, 2), []);
        assert_eq!(
            orders(&estimates, 0),
            [Order { batches: vec![1, 0], part: None, time: taking(230).time }]
        );
    }

    #[test]
    fn cheap_jobs_travel_together_and_each_only_once() {
        let orders = orders(&[taking(10); 1000], 2);
        assert_eq!(orders.len(), 9);
        assert!(orders.iter().flat_map(|order| order.batches.clone()).eq(0..900));
    }

    #[test]
    fn a_huge_texture_is_split_if_its_settings_allow() {
        let orders = orders(&[taking(13_000), Estimate { may_split: false, ..taking(13_000) }], 2);
        let parts: Vec<_> =
            orders.iter().map(|order| order.part.map(|part| [part.index, part.count])).collect();
        assert_eq!(parts, [Some([0, 3]), Some([1, 3]), Some([2, 3]), None]);
    }
}
