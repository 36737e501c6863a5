//! The jobs, through their public interface.

mod atlas;
mod reference;
mod texture;
