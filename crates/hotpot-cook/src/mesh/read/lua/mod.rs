//! Lua meshes: `return { vertices = { ... }, indices = { ... } }`, in the many spellings that engines use.

mod lists;
mod material;
mod syntax;

use glam::{DVec3, Vec3};
use hotpot_runtime::mesh::{NONE, Semantic, Topology};
use lists::{BITANGENT, COLOR, MATERIAL, NORMAL, POSITION, TANGENT, UV, Vertex, plain_key};
use material::material;
use rayon::prelude::*;
use syntax::Value;

use super::far_off::read_precisely;
use super::text::{Cursor, Parsed, quote};
use super::{Wanted, normalize_colors};
use crate::Result;
use crate::mesh::scene::{Geometry, MAX_ELEMENTS, Material, Scene, Vertices};

#[derive(PartialEq)]
enum List {
    Vertices,
    Indices,
}

/// The list that a field of the outer table holds, if its value is a table.
fn list_of(key: &[u8], cursor: &mut Cursor) -> Option<List> {
    match plain_key(key, &mut [0; 32]) {
        b"vertices" | b"vertex" | b"vertexdata" | b"vertexarray" => Some(List::Vertices),
        b"indices" | b"index" | b"indexdata" | b"indexarray" | b"elements" => Some(List::Indices),
        _ => None,
    }
    .filter(|_| cursor.skip_blanks() == b'{')
}

/// Calls `field` with the key of each field of the outer table, to step over its value.
fn outer_fields<'a>(
    text: &'a [u8],
    mut field: impl FnMut(&'a [u8], &mut Cursor<'a>) -> Parsed<()>,
) -> Parsed<()> {
    let mut cursor = Cursor::new(text);
    cursor.skip_preamble()?;
    cursor.open_table()?;
    while cursor.has_field() {
        field(cursor.key(), &mut cursor)?;
        cursor.end_field()?;
    }
    cursor.skip_blanks();
    cursor.eat(b';');
    cursor.skip_blanks();
    if cursor.is_done() { Ok(()) } else { Err(cursor.unexpected("the end of the file")) }
}

/// Whether `text` is a plain data table with vertex and index lists, rather than a script.
///
/// A table that breaks off after its vertex list has begun counts, so that cooking it reports the fault.
pub fn is_lua_mesh(text: &[u8]) -> bool {
    let mut lists = Vec::new();
    let outcome = outer_fields(text, |key, cursor| {
        let (list, mut after) = (list_of(key, cursor), *cursor);
        let is_sound = match list {
            Some(List::Vertices) => lists::vertices(&mut after, false, DVec3::ZERO).is_ok(),
            Some(List::Indices) => lists::indices(&mut after, |_| Ok(())).is_ok(),
            None => false,
        };
        lists.extend(list);
        if !is_sound {
            return cursor.value(1, false).map(drop);
        }
        *cursor = after;
        Ok(())
    });
    match outcome {
        Ok(()) => lists.contains(&List::Vertices) && lists.contains(&List::Indices),
        Err(fault) => lists.contains(&List::Vertices) && !fault.is_code(),
    }
}

pub fn read(text: &[u8], wanted: Wanted) -> Result<Scene> {
    read_precisely(|origin| parse(text, wanted, origin).map_err(|fault| fault.in_text(text)))
}

fn parse(text: &[u8], wanted: Wanted, origin: DVec3) -> Parsed<Scene> {
    let (mut list, mut index_list, mut numbers, mut others) = (None, None, Vec::new(), Vec::new());
    outer_fields(text, |key, cursor| {
        match list_of(key, cursor) {
            Some(List::Vertices) => {
                list = Some(lists::vertices(cursor, wanted != Wanted::Materials, origin)?)
            }
            Some(List::Indices) => {
                index_list = Some(*cursor);
                numbers.clear();
                // What is not an index becomes one that is out of range, and is explained below.
                let whole = |index: f64| if f64::from(index as u32) == index { index as u32 } else { NONE };
                lists::indices(cursor, |index| {
                    numbers.push(whole(index));
                    Ok(())
                })?;
            }
            None => others.push((key, cursor.value(1, true)?)),
        }
        Ok(())
    })?;
    let start = Cursor::new(text);
    let list = list.ok_or_else(|| start.fault("the table has no list of vertices, such as `vertices`"))?;
    let index_list =
        index_list.ok_or_else(|| start.fault("the table has no list of indices, such as `indices`"))?;
    let count: usize = list.vertices.iter().map(Vec::len).sum();

    let mut scene = Scene::default();
    let (mut first_index, mut offset, mut materials) = (0, 0, &[][..]);
    let mut unknown: Vec<_> = list.unknown_keys.iter().map(|key| quote(key)).collect();
    for (key, value) in &others {
        let counts = |actual: &[usize]| actual.iter().any(|&actual| value.number() == Some(actual as f64));
        match plain_key(key, &mut [0; 32]) {
            b"vertexcount" if counts(&[count]) => {}
            b"indexcount" if counts(&[numbers.len(), numbers.len() / 3]) => {}
            b"vertexcount" | b"indexcount" => {
                scene.warn(format!("`{}` does not match its list, which is used whole", quote(key)))
            }
            b"indexoffirstindextouse" => first_index = value.number().unwrap_or(0.0) as usize,
            b"offsettoaddtoeachindex" => offset = value.number().unwrap_or(0.0) as i64,
            b"materials" => materials = value.fields(),
            _ => unknown.push(quote(key)),
        }
    }
    if !unknown.is_empty() {
        unknown.truncate(8);
        scene.warn(format!("these keys mean nothing to hotpot, and are left out: {}", unknown.join(", ")));
    }

    if wanted == Wanted::Materials {
        scene.materials = materials.iter().map(|(name, table)| material(name, table, &mut scene)).collect();
        return Ok(scene);
    } else if count.max(numbers.len()) > MAX_ELEMENTS {
        return Err(start.fault(format_args!("it has more than {MAX_ELEMENTS} vertices or indices")));
    }

    let mut indices = numbers.split_off(first_index.min(numbers.len()));
    indices
        .iter_mut()
        .for_each(|index| *index = i64::from(*index).saturating_add(offset).try_into().unwrap_or(NONE));
    if let Some(bad) = indices.iter().position(|&index| index as usize >= count) {
        let mut before = first_index + bad;
        lists::indices(&mut { index_list }, |index| {
            before = before.checked_sub(1).ok_or_else(|| {
                format!("index {index} is out of range: there are {count} vertices, counted from 0")
            })?;
            Ok(())
        })?;
    }
    if !indices.len().is_multiple_of(3) {
        return Err(index_list.fault(format_args!("{} indices do not make whole triangles", indices.len())));
    }

    let mut geometry = Geometry::new(Topology::Triangles, vertices(&list.vertices, wanted), indices);
    let numbered = column(&list.vertices, |vertex| [vertex[MATERIAL]]);
    assign_materials(&mut geometry, materials, first_index, numbered.as_flattened(), &mut scene);
    scene.geometries.push(geometry);
    Ok(scene)
}

fn column<const N: usize>(runs: &[Vec<Vertex>], pick: impl Fn(&Vertex) -> [f32; N]) -> Vec<[f32; N]> {
    let mut column = Vec::with_capacity(runs.iter().map(Vec::len).sum());
    runs.iter().for_each(|run| column.extend(run.iter().map(&pick)));
    column
}

fn vertices(runs: &[Vec<Vertex>], wanted: Wanted) -> Vertices {
    let or_zero = |value: f32| if value.is_nan() { 0.0 } else { value };
    let vector = |vertex: &Vertex, first: usize| Vec3::from_slice(&vertex[first..]).map(or_zero);
    let tangent = |vertex: &Vertex| {
        let side = vector(vertex, NORMAL).cross(vector(vertex, TANGENT)).dot(vector(vertex, BITANGENT));
        vector(vertex, TANGENT)
            .extend(if side < 0.0 || vertex[TANGENT + 3] < 0.0 { -1.0 } else { 1.0 })
            .into()
    };
    let attributes = [
        (Semantic::Normal, NORMAL),
        (Semantic::Tangent, TANGENT),
        (Semantic::Uv0, UV),
        (Semantic::Color0, COLOR),
    ];
    let given = attributes
        .into_par_iter()
        .filter(|&(_, first)| runs.iter().flatten().any(|vertex| !vertex[first].is_nan()));
    let columns = given.map(|(semantic, first)| {
        let values = match semantic {
            Semantic::Normal => column::<3>(runs, |vertex| vector(vertex, first).into()).into_flattened(),
            Semantic::Tangent => column::<4>(runs, tangent).into_flattened(),
            Semantic::Uv0 => {
                column(runs, |vertex| [vertex[first], vertex[first + 1]].map(or_zero)).into_flattened()
            }
            _ => {
                let mut colors =
                    column::<4>(runs, |vertex| vertex[first..].as_chunks().0[0]).into_flattened();
                normalize_colors(&mut colors, wanted);
                colors
            }
        };
        (semantic, values)
    });
    let (positions, columns) = rayon::join(
        || column(runs, |vertex| vector(vertex, POSITION).into()),
        || columns.collect::<Vec<_>>(),
    );
    let mut vertices = Vertices { positions, streams: Vec::new() };
    columns.into_iter().for_each(|(semantic, values)| vertices.add(semantic, values));
    vertices
}

/// A triangle's material is the one whose `indexRange` it starts in, or else its first vertex's.
fn assign_materials(
    geometry: &mut Geometry,
    listed: &[(String, Value)],
    first_index: usize,
    numbered: &[f32],
    scene: &mut Scene,
) {
    let (mut index_ranges, mut vertex_ranges) = (Vec::new(), Vec::new());
    for (number, (name, table)) in listed.iter().enumerate() {
        let material = material(name, table, scene);
        scene.materials.push(material);
        for (key, value) in table.fields() {
            let ends: Vec<_> = value.fields().iter().filter_map(|(_, end)| end.number()).collect();
            match (key.as_str(), &ends[..]) {
                ("indexrange", &[first, last]) => {
                    index_ranges.push((first as usize, last as usize, number as u32))
                }
                ("vertexrange", &[first, last]) => {
                    vertex_ranges.push((first as usize, last as usize, number as u32))
                }
                _ => {}
            }
        }
    }
    for ranges in [&mut index_ranges, &mut vertex_ranges] {
        ranges.retain(|(first, last, _)| first < last);
        ranges.sort_unstable();
    }
    let within = |ranges: &[(usize, usize, u32)], at: usize| {
        let &(_, last, number) = ranges[..ranges.partition_point(|range| range.0 <= at)].last()?;
        (at <= last).then_some(number)
    };
    // Numbers that the list does not explain only matter where they tell triangles apart.
    let is_mixed = numbered.windows(2).any(|pair| pair[0].to_bits() != pair[1].to_bits());
    let mut unlisted = std::collections::BTreeMap::new();
    let mesh = scene.add_object("");
    for corner in (0..geometry.indices.len()).step_by(3) {
        let vertex = geometry.indices[corner] as usize;
        let mut by_number = || match numbered[vertex] {
            number if number.is_nan() => within(&vertex_ranges, vertex).or((listed.len() == 1).then_some(0)),
            number if (number as usize) < listed.len() => Some(number as u32),
            number => is_mixed.then(|| {
                *unlisted.entry(number as u32).or_insert_with(|| {
                    scene.materials.push(Material::named(&number.to_string()));
                    scene.materials.len() as u32 - 1
                })
            }),
        };
        let material = within(&index_ranges, first_index + corner).or_else(&mut by_number);
        geometry.end_group(mesh, material.unwrap_or(NONE), corner + 3);
    }
}
