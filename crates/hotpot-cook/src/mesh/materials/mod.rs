//! Bringing materials to glTF's metallic-roughness model, and merging those that are alike.

mod convert;
mod maps;
mod merge;
mod specular_glossiness;

pub use convert::convert;
pub use merge::merge;
pub use specular_glossiness::SpecularGlossiness;
