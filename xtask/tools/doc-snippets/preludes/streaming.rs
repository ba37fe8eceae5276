let fov_y: f32 = placeholder();
let screen_height: u32 = placeholder();
let distance: f32 = placeholder();
fn rebuild_bind_group(id: mipwave::stream::TextureId, view: &wgpu::TextureView) {}
