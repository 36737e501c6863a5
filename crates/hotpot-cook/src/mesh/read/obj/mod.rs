//! Wavefront OBJ.

mod chunk;
mod material;
mod mtl;
mod pieces;
mod stitch;

use std::collections::BTreeSet;

use chunk::Change;
use glam::DVec3;
use hotpot_runtime::mesh::{NONE, Semantic, Topology};
use pieces::Piece;
use stitch::Pools;

use super::Wanted;
use super::far_off::read_precisely;
use crate::Result;
use crate::mesh::Source;
use crate::mesh::scene::{Geometry, Lookup, Material, Scene};

pub fn read(source: &Source, wanted: Wanted) -> Result<Scene> {
    read_precisely(|origin| read_from(origin, source, wanted))
}

fn read_from(origin: DVec3, source: &Source, wanted: Wanted) -> Result<Scene> {
    let mut pieces = pieces::parse(source.input, wanted, origin)?;
    let mut scene = Scene::default();
    let mut libraries = mtl::Libraries::new(source.files);
    let mut unsupported = BTreeSet::new();
    for (_, change) in pieces.iter().flat_map(|piece| &piece.chunk.changes) {
        match change {
            Change::Library(name) => libraries.load(name, &mut scene)?,
            Change::Object(name) | Change::Material(name) if name.contains(char::REPLACEMENT_CHARACTER) => {
                scene.warn("names that are not UTF-8 are garbled, and those that come out alike are merged");
            }
            Change::Unsupported(keyword) => unsupported.extend([format!("`{keyword}`")]),
            _ => {}
        }
    }
    let mut changes = pieces.iter().flat_map(|piece| &piece.chunk.changes);
    libraries.finish(changes.any(|(_, change)| matches!(change, Change::Material(_))), &mut scene)?;
    if wanted == Wanted::Materials {
        scene.materials = libraries.materials.into_values().collect();
        return Ok(scene);
    }
    if !unsupported.is_empty() {
        let keywords = unsupported.into_iter().take(8).collect::<Vec<_>>().join(", ");
        scene.warn(format!("these statements are not supported, and are skipped: {keywords}"));
    }

    let changes: Vec<_> = pieces.iter_mut().map(|piece| std::mem::take(&mut piece.chunk.changes)).collect();
    let runs = runs(&pieces, &changes);
    let mut pools = Some(Pools::take_from(&mut pieces, wanted)?);
    let totals = runs.last().map_or([0; 3], |run| run.ends);
    let present: Vec<_> = Topology::ALL.iter().zip(totals).filter(|(_, total)| *total > 0).collect();
    for (index, &(&topology, _)) in present.iter().enumerate() {
        let pools = if index + 1 == present.len() { pools.take() } else { pools.clone() };
        scene
            .geometries
            .extend(pools.map(|pools| pools.into_geometry(&mut pieces, topology, source.input)).transpose()?);
    }
    match pools {
        None => assign(&runs, &mut scene, libraries),
        Some(pools) => point_cloud(pools, &mut scene),
    }
    Ok(scene)
}

/// Elements between two changes.
#[derive(Clone, Copy, Default)]
struct Run<'a> {
    object: &'a str,
    material: Option<&'a str>,
    smoothing: Option<u32>,
    /// How many corners of points, lines and triangles there are by its end.
    ends: [usize; 3],
}

/// `changes` are each piece's own.
fn runs<'a>(pieces: &[Piece], changes: &'a [Vec<([usize; 3], Change)>]) -> Vec<Run<'a>> {
    let (mut runs, mut current, mut before) = (Vec::new(), Run::default(), [0; 3]);
    let mut end_run = |current: &mut Run<'a>, ends| {
        if std::mem::replace(&mut current.ends, ends) != ends {
            runs.push(*current);
        }
    };
    for (Piece { chunk, .. }, changes) in pieces.iter().zip(changes) {
        for (counts, change) in changes {
            end_run(&mut current, std::array::from_fn(|kind| before[kind] + counts[kind]));
            match change {
                Change::Object(name) => current.object = name,
                Change::Material(name) => {
                    current.material = (!matches!(name.as_str(), "" | "(null)")).then_some(name);
                }
                Change::Smoothing(group) => current.smoothing = Some(*group),
                Change::Library(_) | Change::Unsupported(_) => {}
            }
        }
        before = std::array::from_fn(|kind| before[kind] + chunk.elements[kind].final_count);
    }
    end_run(&mut current, before);
    runs
}

/// Gives each run its mesh, material and smoothing group.
fn assign(runs: &[Run], scene: &mut Scene, mut libraries: mtl::Libraries) {
    let (mut meshes, mut materials, mut first_triangle) = (Lookup::default(), Lookup::default(), 0);
    for run in runs {
        let mesh = *meshes.entry(run.object).or_insert_with(|| scene.add_object(run.object));
        let material = run.material.map_or(NONE, |name| {
            *materials.entry(name).or_insert_with(|| {
                let defined = libraries.materials.remove(name);
                if defined.is_none() && !scene.companions.is_empty() {
                    scene.warn(format!("no material library defines `{name}`"));
                }
                scene.materials.push(defined.unwrap_or_else(|| Material::named(name)));
                scene.materials.len() as u32 - 1
            })
        });
        for geometry in &mut scene.geometries {
            geometry.end_group(mesh, material, run.ends[geometry.topology.corners() - 1]);
            if geometry.topology == Topology::Triangles {
                geometry.smoothing.groups.extend(run.smoothing.map(|group| (first_triangle, group)));
            }
        }
        first_triangle = run.ends[2] / 3;
    }
}

/// Scanners write positions with no elements at all.
fn point_cloud(pools: Pools, scene: &mut Scene) {
    let Pools { mut vertices, normals, .. } = pools;
    let count = vertices.positions.len();
    if count > 0 {
        scene.warn("there are no faces, so the vertices are cooked as points");
    }
    if normals.len() == count {
        vertices.add(Semantic::Normal, normals.into_flattened());
    }
    let mesh = scene.add_object("");
    scene
        .geometries
        .push(Geometry::new(Topology::Points, vertices, (0..count as u32).collect()).with_group(mesh, NONE));
}
