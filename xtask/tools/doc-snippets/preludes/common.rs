let device: wgpu::Device = placeholder();
let queue: wgpu::Queue = placeholder();
let file: Vec<u8> = placeholder();
