//! Writers, and the encoding of vertices and indices that they share.

mod buffer;
mod encode;
mod glb;
mod hmesh;
mod layout;
mod obj;

pub use glb::{glb, plan as plan_glb};
pub use hmesh::hmesh;
pub use layout::Encoded;
pub use obj::obj;
