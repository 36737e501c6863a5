//! Any bytes, as each kind of model and as its own companion files, are refused or cook to a valid file.

#![no_main]

use hotpot_cook::mesh::{self, Files, Format, MeshSettings, Recipe, Source, Target};
use hotpot_runtime::mesh::Model;

struct Everywhere<'a>(&'a [u8]);

impl Files for Everywhere<'_> {
    fn read(&self, _: &str) -> std::io::Result<Vec<u8>> {
        Ok(self.0.to_vec())
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let is_odd = Some(bytes.len() % 2 == 1);
    let settings = MeshSettings { batch: is_odd, tangents: is_odd, meshlets: is_odd, ..Default::default() };
    let recipe = Recipe::new(&settings, &Target::default()).unwrap();
    for format in [Format::Obj, Format::Gltf, Format::Fbx, Format::Ply, Format::Stl, Format::Lua] {
        let source = Source { format, input: &bytes, files: &Everywhere(bytes) };
        if let Ok(cooked) = mesh::cook(&source, &recipe, None) {
            Model::open(&cooked.bytes).unwrap().check_indices().unwrap();
        }
    }
});
