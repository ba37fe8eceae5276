use mipwave::stream::{Budget, Cache, WorldId};
let mut cache: Cache = placeholder();
let world: WorldId = placeholder();
let mut textures: mipwave_wgpu::Textures = placeholder();
let mut pass: wgpu::RenderPass = placeholder();
let [x, z]: [f64; 2] = placeholder();
