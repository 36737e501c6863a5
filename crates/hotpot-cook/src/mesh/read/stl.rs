//! STL, as text or binary. Facet normals are only ever the faces' own, so they are made anew.

use hotpot_runtime::mesh::{NONE, Topology};
use rayon::prelude::*;

use super::text::{Cursor, NOT_FINITE, Parsed, is_finite};
use crate::Result;
use crate::error::bail;
use crate::mesh::scene::{GRAIN, Geometry, MAX_ELEMENTS, Scene, Vertices};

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
            vec![(String::new(), binary(&facets.as_chunks().0[..count as usize], &mut scene)?)]
        }
        Some(count) => bail!(
            "the file is cut short, or is not STL: it counts {count} triangles and has room for {}",
            facets.len() / 50
        ),
        None => bail!("the file is cut short, or is not STL"),
    };
    for (name, positions) in solids {
        if positions.len() > MAX_ELEMENTS {
            bail!("it has more than {MAX_ELEMENTS} corners");
        }
        let (mesh, indices) = (scene.add_object(&name), (0..positions.len() as u32).collect());
        let vertices = Vertices { positions, streams: Vec::new() };
        let mut geometry = Geometry::new(Topology::Triangles, vertices, indices).with_group(mesh, NONE);
        geometry.smoothing.angle = SMOOTH_ANGLE;
        scene.geometries.push(geometry);
    }
    Ok(scene)
}

fn binary(facets: &[[u8; 50]], scene: &mut Scene) -> Result<Vec<[f32; 3]>> {
    let corners = |facet: &[u8; 50]| -> [[f32; 3]; 3] {
        let numbers = facet.as_chunks::<4>().0;
        [3, 6, 9].map(|first| std::array::from_fn(|axis| f32::from_le_bytes(numbers[first + axis])))
    };
    let triangles: Vec<_> = facets.par_iter().with_min_len(GRAIN).map(corners).collect();
    if let Some(index) = triangles.iter().position(|triangle| !triangle.iter().copied().all(is_finite)) {
        bail!("triangle {}: {NOT_FINITE}", index + 1);
    }
    if facets.windows(2).any(|pair| pair[0][48..] != pair[1][48..]) {
        scene.warn("facet colours, which STL does not define, are left out");
    }
    Ok(triangles.into_flattened())
}

/// The name and the corners of each solid.
fn text(mut cursor: Cursor) -> Parsed<Vec<(String, Vec<[f32; 3]>)>> {
    let (mut solids, mut in_facet) = (Vec::<(String, Vec<_>)>::new(), 0);
    loop {
        cursor.skip_whitespace();
        let start = cursor;
        let word = cursor.word();
        let is = |keyword: &str| word.eq_ignore_ascii_case(keyword.as_bytes());
        match solids.last_mut() {
            Some((_, positions)) if is("vertex") => {
                let position =
                    [cursor.word_number()?, cursor.word_number()?, cursor.word_number()?].map(|x| x as f32);
                if !is_finite(position) {
                    return Err(start.fault(NOT_FINITE));
                }
                positions.push(position);
                in_facet += 1;
            }
            _ if is("endloop") && in_facet == 3 => in_facet = 0,
            _ if in_facet > 0 => {
                return Err(start.fault("a facet must have three vertices and then `endloop`"));
            }
            _ if is("facet") || is("outer") || is("loop") || is("endfacet") => {}
            _ if is("normal") || is("color") => (0..3).for_each(|_| _ = cursor.word()),
            _ if is("solid") => solids.push((cursor.line_text().into_owned(), Vec::new())),
            _ if is("endsolid") => _ = cursor.line(),
            _ if word.is_empty() => return Ok(solids),
            _ => return Err(start.expected("an STL keyword")),
        }
    }
}
