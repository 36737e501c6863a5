//! The jobs, through their public interface.

mod texture;
