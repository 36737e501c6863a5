//! The real program, run in a temporary folder.

mod atlas;
mod build;
mod support;
mod texture;
