//! What the targets for models share.

use hotpot_cook::mesh::{self, Files, Format, MeshSettings, Recipe, Source, Target};
use hotpot_runtime::mesh::Model;

struct Everywhere<'a>(&'a [u8]);

impl Files for Everywhere<'_> {
    fn read(&self, _: &str) -> std::io::Result<Vec<u8>> {
        Ok(self.0.to_vec())
    }
}

/// A model, each of whose companion files holds `companion`, is refused or cooks to a valid file.
pub fn cook_model(format: Format, model: &[u8], companion: &[u8]) {
    let is_odd = Some(model.len() % 2 == 1);
    let settings = MeshSettings { batch: is_odd, tangents: is_odd, meshlets: is_odd, ..Default::default() };
    let recipe = Recipe::new(&settings, &Target::default()).unwrap();
    let source = Source { format, input: &model, files: &Everywhere(companion) };
    if let Ok(cooked) = mesh::cook(&source, &recipe, None) {
        Model::open(&cooked.bytes).unwrap().check_indices().unwrap();
    }
}
