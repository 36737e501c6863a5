//! STL, as text or binary. Facet normals are only ever the faces' own, so they are made anew.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use hotpot_runtime::mesh::{NONE, Topology};
use rayon::prelude::*;

use super::stretches::in_stretches;
use super::text::{Cursor, NOT_FINITE, Parsed, is_finite};
use crate::Result;
use crate::error::bail;
use crate::mesh::scene::{GRAIN, Geometry, MAX_ELEMENTS, Scene, Vertices, concatenate};

/// CAD programs cut curved surfaces finer than this, and chamfer edges at more.
const SMOOTH_ANGLE: f32 = 30.0;

pub fn read(bytes: &[u8]) -> Result<Scene> {
    let mut scene = Scene::default();
    let (header, facets) = bytes.split_at(bytes.len().min(84));
    let count =
        header.get(80..).and_then(<[u8]>::first_chunk).map(|count| u64::from(u32::from_le_bytes(*count)));
    // Binary files may start with `solid` too, but text has no zero bytes and never has just the right size.
    let is_text = Cursor::new(bytes).word().eq_ignore_ascii_case(b"solid")
        && !bytes.iter().take(200).any(|&byte| byte == 0)
        && count.is_none_or(|count| 50 * count != facets.len() as u64);
    let solids = match count {
        _ if is_text => text(Cursor::new(bytes)).map_err(|fault| fault.in_text(bytes))?,
        Some(count) if 50 * count <= facets.len() as u64 => {
            check_size(3 * count)?;
            vec![(String::new(), binary(&facets.as_chunks().0[..count as usize], &mut scene)?)]
        }
        Some(count) => bail!(
            "the file is cut short, or is not STL: it counts {count} triangles and has room for {}",
            facets.len() / 50
        ),
        None => bail!("the file is cut short, or is not STL"),
    };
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

fn binary(facets: &[[u8; 50]], scene: &mut Scene) -> Result<Vec<[f32; 3]>> {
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
        if facet[48..] != facets[0][48..] {
            any_colored.store(true, Relaxed);
        }
        triangle
    };
    let triangles: Vec<_> = facets.par_iter().with_min_len(GRAIN).map(checked).collect();
    if any_infinite.into_inner() {
        let sound = triangles.iter().take_while(|triangle| triangle.iter().copied().all(is_finite)).count();
        bail!("triangle {}: {NOT_FINITE}", sound + 1);
    }
    if any_colored.into_inner() {
        scene.warn("facet colours, which STL does not define, are left out");
    }
    Ok(triangles.into_flattened())
}

/// The name and the corners of each solid.
fn text(mut cursor: Cursor) -> Parsed<Vec<(String, Vec<[f32; 3]>)>> {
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
        stretch(cursor, starts.get(number + 1).copied().unwrap_or(usize::MAX))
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
fn stretch(outer: &mut Cursor, until: usize) -> Parsed<Vec<Run>> {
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
                    [cursor.word_number()?, cursor.word_number()?, cursor.word_number()?].map(|x| x as f32);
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
