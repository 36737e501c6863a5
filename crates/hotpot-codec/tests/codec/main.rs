//! Tests of the encoders and decoders, through the crate's interface.

mod bc;
mod bc7;
mod every_format;
mod plain;
mod support;
