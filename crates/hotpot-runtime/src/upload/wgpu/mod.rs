//! Upload with `wgpu`. What would fail its validation is returned as an error instead.
//!
//! ```no_run
//! use hotpot_runtime::upload::{UploadError, wgpu::{WgpuModel, upload_texture}};
//! use hotpot_runtime::{mesh::Model, texture::Texture};
//!
//! fn load(device: &wgpu::Device, queue: &wgpu::Queue, dds: &[u8], hmesh: &[u8]) -> Result<(), UploadError> {
//!     let _half_size = upload_texture(device, queue, &Texture::open(dds)?.skip_levels(1))?;
//!     let model = WgpuModel::upload(device, &Model::open(hmesh)?)?;
//!     for part in &model.parts {
//!         let _for_the_pipeline = (part.layout(), part.primitive);
//!     }
//!     Ok(())
//! }
//! ```

mod model;
mod names;
mod texture;

pub use model::{WgpuModel, WgpuPart};
pub use names::{texture_format, vertex_format};
pub use texture::{WgpuTexture, upload_texture};
