//! Finding the file of each image that a material uses.

use std::collections::BTreeMap;

use crate::mesh::Files;
use crate::mesh::scene::{Image, ImageData, Scene};
use crate::mesh::source::{Search, file_name};

/// Looks for every image that is only named so far. Textures that share a file then share an image.
pub fn locate(scene: &mut Scene, files: &dyn Files) {
    let Scene { materials, images, warnings, .. } = scene;
    let mut search = Search::new(files);
    // The image that each written path came to, and the first written path that led to each file.
    let (mut by_name, mut by_file) = (BTreeMap::new(), BTreeMap::new());
    for material in materials {
        material.retain_textures(|texture| {
            let Image { path, data } = &mut images[texture.image as usize];
            let ImageData::Named(written) = data else { return true };
            let name = (path.clone(), written.clone());
            texture.image = *by_name.entry(name).or_insert_with_key(|(named, written)| {
                match search.image(named, written) {
                    Ok(Some(found)) => {
                        warnings.extend(found.warning);
                        let (first, first_named) =
                            by_file.entry(found.path.clone()).or_insert((texture.image, named.clone()));
                        if are_in_different_folders(first_named, named) {
                            warnings.push(format!(
                                "`{first_named}` and `{named}` are both taken to be `{}`: correct the paths",
                                found.path
                            ));
                        }
                        (*path, *data) = (found.path, ImageData::File);
                        return *first;
                    }
                    Ok(None) => *data = ImageData::Missing,
                    Err(error) => *data = ImageData::Refused(error),
                }
                texture.image
            });
            true
        });
    }
}

/// A bare name may be in any folder.
fn are_in_different_folders(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|path| &path[..path.len() - file_name(path).len()]);
    !a.is_empty() && !b.is_empty() && !a.eq_ignore_ascii_case(b)
}
