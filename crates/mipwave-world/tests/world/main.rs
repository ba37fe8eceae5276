//! Tests of wavelet storage and of the terrain that is loaded from it.

mod codec;
mod corruption;
mod edits;
mod lod;
mod queries;
mod rays;
mod reference;
mod support;
