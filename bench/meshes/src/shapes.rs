//! The generated models.

use std::f32::consts::TAU;

/// Faces that all have the same number of corners. An attribute is empty, or goes with positions.
#[derive(Default)]
pub struct Shape {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub uvs: Vec<[f32; 2]>,
    pub colors: Vec<[u8; 3]>,
    pub corners: Vec<u32>,
    pub face_size: usize,
    /// How many faces each object has, if there are several.
    pub object_size: Option<usize>,
    /// How many materials the faces take in turn, if there are several.
    pub materials: Option<usize>,
}

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    /// A point in the unit cube.
    fn point(&mut self) -> [f32; 3] {
        [(); 3].map(|()| self.below(1 << 20) as f32 / (1 << 20) as f32)
    }
}

/// The first vertex of each square in a grid of `side` by `side` vertices.
fn squares(side: u32) -> impl Iterator<Item = u32> {
    (0..side * (side - 1)).filter(move |at| at % side != side - 1)
}

/// Where the `number`th of many small things stands.
fn plot(number: usize, [x, y, z]: [f32; 3]) -> [f32; 3] {
    [x + 3.0 * (number % 100) as f32, y, z + 3.0 * (number / 100) as f32]
}

impl Shape {
    /// A bumpy torus of `side` by `side` vertices, with normals and UVs.
    pub fn torus(side: u32) -> Self {
        let mut shape = Self { face_size: 3, ..Self::default() };
        for index in 0..side * side {
            let uv = [index % side, index / side].map(|step| step as f32 / (side - 1) as f32);
            let ((sin_u, cos_u), (sin_v, cos_v)) = ((uv[0] * TAU).sin_cos(), (uv[1] * TAU).sin_cos());
            let radius = 1.0 + 0.05 * (uv[0] * TAU * 23.0).sin() * (uv[1] * TAU * 11.0).sin();
            let [x, y, z] = [cos_u * cos_v, sin_v, -sin_u * cos_v];
            shape.positions.push([3.0 * cos_u + radius * x, radius * y, -3.0 * sin_u + radius * z]);
            shape.normals.push([x, y, z]);
            shape.uvs.push(uv);
        }
        let halves = |at| [at, at + 1, at + side + 1, at, at + side + 1, at + side];
        Self { corners: squares(side).flat_map(halves).collect(), ..shape }
    }

    /// The same triangles in no order at all.
    pub fn shuffled(mut self) -> Self {
        let (mut random, triangles) = (Random(1), self.corners.as_chunks_mut::<3>().0);
        (1..triangles.len()).rev().for_each(|last| triangles.swap(last, random.below(last + 1)));
        self
    }

    /// As a scanner leaves a surface: rough, with holes and uneven valences, colours and no normals.
    pub fn scan(side: u32) -> Self {
        let (mut random, mut shape) = (Random(2), Self { face_size: 3, ..Self::default() });
        for index in 0..side * side {
            let ([x, y, z], [across, down]) =
                (random.point(), [index % side, index / side].map(|at| at as f32));
            let hill = 20.0 * (across / 31.0).sin() * (down / 47.0).cos();
            shape.positions.push([across + 0.6 * x, hill + 0.3 * y, down + 0.6 * z]);
            shape.colors.push([x, y, z].map(|value| (100.0 + 50.0 * value + hill) as u8));
        }
        for at in squares(side) {
            let [a, b, c, d] = [at, at + side, at + side + 1, at + 1];
            match random.below(101) {
                0 => {}
                1..=50 => shape.corners.extend([a, b, c, a, c, d]),
                _ => shape.corners.extend([a, b, d, b, c, d]),
            }
        }
        shape
    }

    /// Boxes of six quads, each an object.
    pub fn boxes(count: usize) -> Self {
        const SIDES: [u32; 24] = [0, 2, 3, 1, 4, 5, 7, 6, 0, 1, 5, 4, 2, 6, 7, 3, 0, 4, 6, 2, 1, 3, 7, 5];
        let (mut random, mut shape) = (Random(3), Self::default());
        for number in 0..count {
            let size = random.point();
            let corner =
                |bits: u32| std::array::from_fn(|axis| (bits >> axis & 1) as f32 * (1.0 + size[axis]));
            shape.positions.extend((0..8).map(|bits| plot(number, corner(bits))));
            shape.corners.extend(SIDES.map(|corner| 8 * number as u32 + corner));
        }
        Self { face_size: 4, object_size: Some(6), ..shape }
    }

    /// Concave faces: cogs of `teeth` teeth.
    pub fn cogs(count: usize, teeth: usize) -> Self {
        let corner = |index: usize| {
            let (sin, cos) = ((index % (2 * teeth)) as f32 * TAU / (2 * teeth) as f32).sin_cos();
            let radius = 1.0 + (index % 2) as f32 * 3.0 / teeth as f32;
            plot(index / (2 * teeth), [radius * cos, 0.0, -radius * sin])
        };
        let positions: Vec<_> = (0..count * 2 * teeth).map(corner).collect();
        Self {
            corners: (0..positions.len() as u32).collect(),
            positions,
            face_size: 2 * teeth,
            ..Self::default()
        }
    }

    /// Cones whose tips each have `valence` triangles.
    pub fn cones(count: usize, valence: u32) -> Self {
        let mut shape = Self { face_size: 3, ..Self::default() };
        for number in 0..count {
            let tip = shape.positions.len() as u32;
            shape.positions.push(plot(number, [0.0, 0.5, 0.0]));
            for step in 0..valence {
                let (sin, cos) = (step as f32 * TAU / valence as f32).sin_cos();
                shape.positions.push(plot(number, [cos, 0.0, -sin]));
                shape.corners.extend([tip, tip + 1 + step, tip + 1 + (step + 1) % valence]);
            }
        }
        shape
    }

    /// Triangles that share no vertex, anywhere in a box.
    pub fn soup(count: u32) -> Self {
        let (mut random, mut positions) = (Random(4), Vec::new());
        for _ in 0..count {
            let center = random.point();
            for offset in [(); 3].map(|()| random.point()) {
                positions.push(std::array::from_fn(|axis| 50.0 * center[axis] + offset[axis]));
            }
        }
        Self { positions, corners: (0..3 * count).collect(), face_size: 3, ..Self::default() }
    }

    /// The corners of each face.
    pub fn faces(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        self.corners.chunks(self.face_size)
    }
}
