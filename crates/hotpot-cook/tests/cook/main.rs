//! The jobs, through their public interface.

mod atlas;
mod data_file;
mod mesh;
mod reference;
mod texture;
