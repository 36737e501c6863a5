//! Cutting polygons into triangles.

use glam::Vec3;

/// Ear clipping can take quadratic time, which this keeps to seconds.
const MAX_CORNERS: usize = 100_000;

/// Why a face of that many corners cannot be cut, if it cannot.
#[inline]
pub fn check_face(corners: usize) -> Result<(), &'static str> {
    match corners {
        0..3 => Err("a face needs at least three corners"),
        3..=MAX_CORNERS => Ok(()),
        _ => Err("a face has more than 100,000 corners: triangulate it when it is exported"),
    }
}

/// Cuts one polygon after another, reusing its buffers.
#[derive(Default)]
pub struct Triangulator {
    points: Vec<Vec3>,
    earcut: Option<earcut::Earcut<f64>>,
    triangles: Vec<u32>,
}

impl Triangulator {
    /// The corners of triangles that cover the polygon and run the same way, as places in `ring`.
    ///
    /// There are always two fewer triangles than corners; those that are not needed name one corner thrice.
    #[inline]
    pub fn cut(&mut self, positions: &[[f32; 3]], ring: &[u32]) -> &[u32] {
        if ring.len() == 3 { &[0, 1, 2] } else { self.cut_polygon(positions, ring) }
    }

    fn cut_polygon(&mut self, positions: &[[f32; 3]], ring: &[u32]) -> &[u32] {
        self.triangles.clear();
        let [first, _, _, ..] = *ring else { return &self.triangles };
        let origin = Vec3::from(positions[first as usize]);
        self.points.clear();
        self.points.extend(ring.iter().map(|&index| Vec3::from(positions[index as usize]) - origin));
        let blades = || self.points[1..].windows(2).map(|edge| edge[0].cross(edge[1]));
        let normal: Vec3 = blades().sum();

        // A fan is right when each of its triangles faces the polygon's way.
        let fans = blades().all(|blade| blade.dot(normal) > 0.0);
        if !fans && ring.len() == 4 {
            self.triangles.extend([1, 2, 3, 1, 3, 0]);
        } else if !fans && normal.is_finite() {
            self.clip_ears(normal);
        }
        if self.triangles.is_empty() {
            self.triangles.extend((2..ring.len() as u32).flat_map(|corner| [0, corner - 1, corner]));
        }
        self.triangles.resize(3 * (ring.len() - 2), 0);
        &self.triangles
    }

    fn clip_ears(&mut self, normal: Vec3) {
        // Seen along the axis nearest the normal, from the front, the ring runs counter-clockwise.
        let axis = normal.abs().max_position();
        let (across, up) = ((axis + 1) % 3, (axis + 2) % 3);
        let (across, up) = if normal[axis] < 0.0 { (up, across) } else { (across, up) };
        let flat = |point: &Vec3| [f64::from(point[across]), f64::from(point[up])];
        self.earcut.get_or_insert_default().earcut(self.points.iter().map(flat), &[], &mut self.triangles);

        let area = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|corner| flat(&self.points[corner as usize]));
            (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
        };
        if self.triangles.as_chunks().0.iter().map(area).sum::<f64>() < 0.0 {
            crate::mesh::space::reverse_triangles(&mut self.triangles);
        }

        // Corners that add no area from this side were skipped. They still close cracks beside the face.
        let mut is_used = vec![false; self.points.len()];
        self.triangles.iter().for_each(|&corner| is_used[corner as usize] = true);
        let Some(&first) = self.triangles.first() else { return };
        let (count, mut last_used) = (self.points.len() as u32, first);
        for corner in (first..count).chain(0..first) {
            if is_used[corner as usize] {
                last_used = corner;
            } else {
                self.triangles.extend([last_used, corner, (corner + 1) % count]);
            }
        }
    }
}
