//! The tests of every reader and writer, in one executable.

#![cfg(all(feature = "gpu", feature = "heights"))]

mod color;
mod exr;
mod geotiff;
mod gpu;
mod heights;
mod images;
mod output;
mod raster;
mod raw;
mod support;
mod tiff;
