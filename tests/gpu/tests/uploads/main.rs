//! What `mipwave-wgpu` uploads, and what mipwave exports, as a shader sees it.

mod exports;
mod heightmaps;
mod mobile;
mod picture;
mod probe;
mod streaming;
