//! Outputs that cannot both exist, on this system or on one that ignores case.

use std::collections::{BTreeMap, HashMap};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::Plan;
use super::task::{Inputs, Refusal, Task};
use crate::ids::Class;
use crate::job::Recipe;
use crate::paths::{self, fold};

/// The extensions that keep the short name when sources share a stem, the first before all.
const FIRST_CLAIMS: [&str; 5] = ["png", "glb", "gltf", "fbx", "obj"];

/// Where images or models clash only because they differ in extension alone, the paths of those that give
/// way, each with a warning.
pub fn same_stems(tasks: &[Task], clashes: &[(usize, usize)]) -> Vec<(Box<str>, String)> {
    let is_named_after_source = |task: &Task| match task.class() {
        Class::Texture => matches!(task.inputs, Inputs::One(_)),
        class => class == Class::Mesh,
    };
    let extension = |task: &Task| fold(paths::split_extension(task.name()).1).into_owned();
    let mut rivals = BTreeMap::<_, Vec<&Task>>::new();
    for &(first, other) in clashes {
        let (one, other) = (&tasks[first], &tasks[other]);
        if [one, other].into_iter().all(is_named_after_source) && fold(&one.output) == fold(&other.output) {
            rivals.entry(first).or_insert_with(|| vec![one]).push(other);
        }
    }
    let mut renamed = Vec::new();
    for mut rivals in rivals.into_values() {
        rivals.sort_by_cached_key(|task| {
            let own = extension(task);
            let claim = FIRST_CLAIMS.iter().position(|&first| first == own).unwrap_or(FIRST_CLAIMS.len());
            (claim, own != paths::split_extension(&task.output).1, own)
        });
        for task in rivals[1..].iter().filter(|task| extension(task) != extension(rivals[0])) {
            let (name, (stem, ending)) = (task.name(), paths::split_extension(&task.output));
            let warning = format!(
                "{name}: it is cooked to {stem}.{}.{ending}, since {} takes the name {}",
                paths::split_extension(name).1,
                rivals[0].name(),
                rivals[0].output
            );
            renamed.push((name.into(), warning));
        }
    }
    renamed
}

/// Turns each task that clashes with another into a refusal.
pub fn refuse(plan: &mut Plan, clashes: Vec<(usize, usize)>) {
    let mut rivals = BTreeMap::new();
    for (one, other) in clashes {
        rivals.entry(one).or_insert(other);
        rivals.entry(other).or_insert(one);
    }
    if rivals.is_empty() {
        return;
    }
    for (&index, &rival) in &rivals {
        let (task, first, second) =
            (&plan.tasks[index], &plan.tasks[index.min(rival)], &plan.tasks[index.max(rival)]);
        let what = if first.output == second.output {
            format!("both would be written to {}", first.output)
        } else if fold(&first.output) == fold(&second.output) {
            format!(
                "{} and {} are one file where case and the encoding of accents are ignored",
                first.output, second.output
            )
        } else {
            format!("the outputs of {} and {} need the same name", first.output, second.output)
        };
        let message = format!(
            "{} clashes with {}: {what}; rename one, or skip it with a rule",
            first.name(),
            second.name()
        );
        plan.refusals.push(Refusal { name: task.name().into(), message });
    }
    let mut indices = 0..;
    plan.tasks.retain(|_| indices.next().is_some_and(|index| !rivals.contains_key(&index)));
}

/// The indices of pairs of tasks that clash.
pub fn find(tasks: &[Task]) -> Vec<(usize, usize)> {
    let hashes: Vec<_> =
        tasks.par_iter().with_min_len(4096).map(|task| xxh3_64(fold(&task.output).as_bytes())).collect();
    let is_at =
        |path: &str, hash, index: usize| hashes[index] == hash && fold(&tasks[index].output) == fold(path);
    let mut table = HashTable::with_capacity(tasks.len());
    let mut clashes = Vec::new();
    for (index, (task, &hash)) in tasks.iter().zip(&hashes).enumerate() {
        match table.entry(hash, |&other| is_at(&task.output, hash, other), |&other| hashes[other]) {
            Entry::Occupied(other) => clashes.push((*other.get(), index)),
            Entry::Vacant(place) => drop(place.insert(index)),
        }
    }

    // A file cannot have the name of another output's folder.
    let file_at = |path: &str| {
        let hash = xxh3_64(fold(path).as_bytes());
        table.find(hash, |&other| is_at(path, hash, other)).copied()
    };
    let (mut last_folder, mut file_in_the_way) = ("", None);
    let mut atlases = HashMap::new();
    for (index, task) in tasks.iter().enumerate() {
        let folder = paths::split(&task.output).0;
        if folder != last_folder {
            let mut ancestors = task.output.match_indices('/').map(|(end, _)| &task.output[..end]);
            (last_folder, file_in_the_way) = (folder, ancestors.find_map(file_at));
        }
        clashes.extend(file_in_the_way.map(|other| (other, index)));
        if let Recipe::Atlas { name, .. } = &task.step.method.recipe {
            atlases.insert(fold(name), (index, name.as_str()));
        }
    }

    // How many pages an atlas has is known only once it is cooked, so it reserves every number.
    for (index, task) in tasks.iter().enumerate().take_while(|_| !atlases.is_empty()) {
        let output = fold(&task.output);
        let stem = paths::split_extension(&output).0;
        // Another atlas has a sheet beside its main output.
        let ending = if task.class() == Class::Atlas { ".json" } else { &output[stem.len()..] };
        for name in [Some(stem), stem.rsplit_once('-').map(|(name, _)| name)].into_iter().flatten() {
            if let Some(&(atlas, spelt)) = atlases.get(name)
                && atlas != index
                && tasks[atlas].may_write(&[spelt, &stem[name.len()..], ending].concat())
            {
                clashes.push((atlas, index));
            }
        }
    }
    clashes
}
