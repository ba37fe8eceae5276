//! The shading languages that the source is translated to.

/// A shading language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    /// WGSL, for wgpu and Bevy.
    Wgsl,
    /// GLSL 3.30 or later, or GLSL ES 3.00 or later.
    Glsl,
    /// HLSL, shader model 4 or later.
    Hlsl,
    /// A Godot 4 `.gdshaderinc`.
    Godot,
}
