//! STL, as text or binary. Facet normals are only ever the faces' own, so they are made anew.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use glam::DVec3;
use hotpot_runtime::mesh::{NONE, Semantic, Topology};
use rayon::prelude::*;

use super::far_off::{read_precisely, relative};
use super::stretches::in_stretches;
use super::text::{Cursor, NOT_FINITE, Parsed, is_finite};
use crate::Result;
use crate::error::bail;
use crate::mesh::scene::{GRAIN, Geometry, Key, MAX_ELEMENTS, Scene, Stream, Vertices, concatenate};

/// CAD programs cut curved surfaces finer than this, and chamfer edges at more.
const SMOOTH_ANGLE: f32 = 30.0;

pub fn read(bytes: &[u8]) -> Result<Scene> {
    let (header, facets) = bytes.split_at(bytes.len().min(84));
    let count =
        header.get(80..).and_then(<[u8]>::first_chunk).map(|count| u64::from(u32::from_le_bytes(*count)));
    // Binary files may start with `solid` too, but text has no zero bytes and never has just the right size.
    let is_text = Cursor::new(bytes).word().eq_ignore_ascii_case(b"solid")
        && !bytes.iter().take(200).any(|&byte| byte == 0)
        && count.is_none_or(|count| 50 * count != facets.len() as u64);
    match count {
        _ if is_text => read_precisely(|origin| {
            scene(text(Cursor::new(bytes), origin).map_err(|fault| fault.in_text(bytes))?)
        }),
        Some(count) if 50 * count <= facets.len() as u64 => {
            check_size(3 * count)?;
            binary(header, &facets.as_chunks().0[..count as usize])
        }
        Some(count) => bail!(
            "the file is cut short, or is not STL: it counts {count} triangles and has room for {}",
            facets.len() / 50
        ),
        None => bail!("the file is cut short, or is not STL"),
    }
}

/// A mesh for each solid, from its name and corners.
fn scene(solids: Vec<(String, Vec<[f32; 3]>)>) -> Result<Scene> {
    let mut scene = Scene::default();
    for (name, positions) in solids {
        check_size(positions.len() as u64)?;
        let (mesh, indices) = (scene.add_object(&name), (0..positions.len() as u32).collect());
        let vertices = Vertices { positions, streams: Vec::new() };
        let mut geometry = Geometry::new(Topology::Triangles, vertices, indices).with_group(mesh, NONE);
        geometry.smoothing.angle = SMOOTH_ANGLE;
        scene.geometries.push(geometry);
    }
    Ok(scene)
}

fn check_size(corners: u64) -> Result<()> {
    if corners > MAX_ELEMENTS as u64 {
        bail!("it has more than {MAX_ELEMENTS} corners");
    }
    Ok(())
}

fn binary(header: &[u8], facets: &[[u8; 50]]) -> Result<Scene> {
    let corners = |facet: &[u8; 50]| -> [[f32; 3]; 3] {
        let numbers = facet.as_chunks::<4>().0;
        [3, 6, 9].map(|first| std::array::from_fn(|axis| f32::from_le_bytes(numbers[first + axis])))
    };
    let (any_infinite, any_colored) = (AtomicBool::new(false), AtomicBool::new(false));
    let checked = |facet: &[u8; 50]| {
        let triangle = corners(facet);
        if !triangle.into_iter().all(is_finite) {
            any_infinite.store(true, Relaxed);
        }
        if facet[48..] != [0; 2] {
            any_colored.store(true, Relaxed);
        }
        triangle
    };
    let triangles: Vec<_> = facets.par_iter().with_min_len(GRAIN).map(checked).collect();
    if any_infinite.into_inner() {
        let sound = triangles.iter().take_while(|triangle| triangle.iter().copied().all(is_finite)).count();
        bail!("triangle {}: {NOT_FINITE}", sound + 1);
    }
    let mut scene = scene(vec![(String::new(), triangles.into_flattened())])?;
    let colors = facet_colors(header, facets, any_colored.into_inner());
    scene.geometries[0].vertices.streams.extend(colors.map(|colors| Stream {
        key: Key::Plain(Semantic::Color0),
        values: colors.into_flattened(),
        corners: Some((0..facets.len() as u32).flat_map(|facet| [facet; 3]).collect()),
    }));
    Ok(scene)
}

/// The colours in the facets' attribute words, which have five bits a channel, unless all are white.
///
/// Materialise puts `COLOR=` and a default in the header, red in the low bits, and clears the top bit of a
/// facet with its own colour. VisCAM and SolidView put blue in the low bits, and set the top one.
fn facet_colors(header: &[u8], facets: &[[u8; 50]], has_attributes: bool) -> Option<Vec<[f32; 4]>> {
    let default = memchr::memmem::find(header, b"COLOR=").and_then(|at| header[at + 6..].first_chunk::<3>());
    let default = default.map(|color| color.map(|byte| f32::from(byte) / 255.0));
    if default.is_none() && !has_attributes {
        return None;
    }
    let color = |facet: &[u8; 50]| {
        let word = u16::from_le_bytes([facet[48], facet[49]]);
        let [low, middle, high] = [0, 5, 10].map(|shift| f32::from(word >> shift & 31) / 31.0);
        let [red, green, blue] = match (default, word >> 15) {
            (Some(_), 0) if has_attributes => [low, middle, high],
            (Some(default), _) => default,
            (None, 1) => [high, middle, low],
            (None, _) => [1.0; 3],
        };
        [red, green, blue, 1.0]
    };
    facets.iter().any(|facet| color(facet) != [1.0; 4]).then(|| facets.iter().map(color).collect())
}

/// The name and the corners of each solid.
fn text(mut cursor: Cursor, origin: DVec3) -> Parsed<Vec<(String, Vec<[f32; 3]>)>> {
    const STRETCH: usize = 256 << 10;
    let next_facet = |from: usize| {
        let mut ahead = Cursor { text: &cursor.text[..cursor.text.len().min(from + 4096)], at: from };
        ahead.line();
        let mut words =
            std::iter::from_fn(|| Some((ahead.word(), ahead.at)).filter(|(word, _)| !word.is_empty()));
        words.find(|(word, _)| word.eq_ignore_ascii_case(b"facet")).map(|(word, end)| end - word.len())
    };
    let mut starts = vec![cursor.at];
    starts.extend((STRETCH..cursor.text.len()).step_by(STRETCH).filter_map(next_facet));
    let stretches = in_stretches(&mut cursor, &starts, |number, cursor| {
        stretch(cursor, starts.get(number + 1).copied().unwrap_or(usize::MAX), origin)
    })?;

    let mut solids = Vec::<(String, Vec<_>)>::new();
    for (name, positions) in stretches.into_iter().flatten() {
        solids.extend(name.map(|name| (name, Vec::new())));
        if let Some((_, runs)) = solids.last_mut() {
            runs.push(positions);
        }
    }
    Ok(solids.into_iter().map(|(name, runs)| (name, concatenate(runs))).collect())
}

/// The corners of some facets, and the name of the solid if they begin one.
type Run = (Option<String>, Vec<[f32; 3]>);

/// Parses facets until the file ends, or one starts at `until` or beyond.
fn stretch(outer: &mut Cursor, until: usize, origin: DVec3) -> Parsed<Vec<Run>> {
    let (mut cursor, mut runs, mut run) = (*outer, Vec::new(), Run::default());
    // How many vertices the facet that is open has.
    let mut open = None;
    loop {
        cursor.skip_whitespace();
        let start = cursor;
        let word = cursor.take_while(|byte| byte > b' ');
        // No keyword is longer than eight letters, and this bit makes a letter lower case.
        let lower = (start.eight_bytes() | u64::from_le_bytes([0x20; 8])).to_le_bytes();
        let is = |keyword: &str| word.len() == keyword.len() && lower.starts_with(keyword.as_bytes());
        match open {
            None if word.is_empty() || start.at >= until => {
                *outer = start;
                runs.push(run);
                return Ok(runs);
            }
            _ if is("vertex") => {
                let position =
                    relative([cursor.word_number()?, cursor.word_number()?, cursor.word_number()?], origin);
                if !is_finite(position) {
                    return Err(start.fault(NOT_FINITE));
                }
                run.1.push(position);
                open = Some(open.unwrap_or(0) + 1);
            }
            Some(3) if is("endloop") => open = None,
            Some(_) if word.is_empty() => return Err(start.fault("the file is cut short within a facet")),
            Some(1..) => return Err(start.fault("a facet must have three vertices and then `endloop`")),
            _ if is("facet") => open = Some(0),
            _ if is("outer") || is("loop") || is("endfacet") => {}
            _ if is("normal") || is("color") => (0..3).for_each(|_| _ = cursor.word()),
            _ if is("solid") => {
                runs.push(std::mem::replace(&mut run, (Some(cursor.line_text().into_owned()), Vec::new())));
            }
            _ if is("endsolid") => _ = cursor.line(),
            _ => return Err(start.expected("an STL keyword")),
        }
    }
}
