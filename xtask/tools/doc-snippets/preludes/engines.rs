use mipwave_wgpu::Textures;
use mipwave_wgpu::stream::{Budget, Cache, MipLevel, Options, Source};
