//! The jobs, through their public interface.

mod atlas;
mod mesh;
mod reference;
mod texture;
