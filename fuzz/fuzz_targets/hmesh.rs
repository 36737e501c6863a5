//! Any bytes are refused as an `.hmesh` file, or are safe to pose and decode.

#![no_main]

use hotpot_cook::mesh::{NoFiles, hmesh_to_glb, hmesh_to_obj};
use hotpot_runtime::mesh::{Matrix, Model, Transform};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(model) = Model::open(bytes) else { return };
    let count = model.nodes().len();
    let moment = model.clips().first().map(|clip| (clip, 0.5));
    model.pose(moment, &mut vec![Transform::IDENTITY; count], &mut vec![Matrix::IDENTITY; count]);
    let _ = hmesh_to_obj(bytes, 0);
    let _ = hmesh_to_glb(bytes, 0, &NoFiles);
});
