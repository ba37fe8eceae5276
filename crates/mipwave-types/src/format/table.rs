//! The format table. A new format needs a row here, and an encoder in `mipwave-blocks`.

use crate::Compression;

/// The type of one channel's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SampleType {
    /// Up to 8 bits, sampled as 0 to 1.
    Unorm8,
    /// A 32-bit float.
    Float32,
    /// A 32-bit unsigned integer.
    Uint32,
}

/// The properties of one format.
pub(super) struct Row {
    pub name: &'static str,
    pub description: &'static str,
    /// The width and height of a block in texels: 1 for an uncompressed format.
    pub block_dimension: u32,
    pub block_bytes: usize,
    pub channel_count: usize,
    pub sample_type: SampleType,
    pub compression: Option<Compression>,
    /// Whether `Format::select` may return it.
    pub is_automatic: bool,
    /// The uncompressed format with the same channels.
    pub fallback: Format,
    /// The same texels, sampled without the sRGB transfer function.
    pub linear: Format,
    /// The same texels, sampled as sRGB, if GPUs have such a format.
    pub srgb: Option<Format>,
    pub vk_format: u32,
    pub dxgi_format: Option<u32>,
    pub godot_format: Option<i32>,
    pub c_value: Option<u32>,
    pub gl_internal_format: u32,
    pub webgpu_name: &'static str,
    #[cfg(feature = "wgpu")]
    pub wgpu_format: wgpu_types::TextureFormat,
}

/// `Some` of the argument, or `None` without one.
macro_rules! optional {
    () => {
        None
    };
    ($value:expr) => {
        Some($value)
    };
}

/// Defines `Format` and its `Row`s. A row's `srgb` line defines a second variant.
macro_rules! format_table {
    ($(
        #[doc = $doc:literal]
        $variant:ident {
            name: $name:literal, block: ($dimension:literal, $bytes:literal),
            channels: ($channel_count:literal, $sample_type:ident), $(compression: $family:ident,)?
            automatic: $is_automatic:literal, fallback: $fallback:ident,
            vulkan: $vk:literal, $(dxgi: $dxgi:literal,)? $(godot: $godot:literal,)?
            $(c: $c:literal,)? wgpu: $wgpu:expr, gl: $gl:literal, webgpu: $webgpu:literal,
            $(srgb: $srgb:ident {
                vulkan: $srgb_vk:literal, $(dxgi: $srgb_dxgi:literal,)? gl: $srgb_gl:literal
            },)?
        }
    )*) => {
        /// A GPU's texel layout and transfer function.
        ///
        /// Formats of one and two channels are always linear, as in Direct3D and WebGPU.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Format {
            $(
                #[doc = $doc]
                $variant,
                $(
                    #[doc = concat!("[`Format::", stringify!($variant), "`], sampled as sRGB.")]
                    $srgb,
                )?
            )*
        }

        impl Format {
            /// Every format, in the table's order.
            pub const ALL: &[Self] = &[$(Self::$variant, $(Self::$srgb,)?)*];
        }

        /// Indexed by `Format as usize`.
        pub(super) const ROWS: &[Row] = {
            #[cfg(feature = "wgpu")]
            use wgpu_types::{AstcBlock, AstcChannel, TextureFormat as Wgpu};

            const fn linear_row(format: Format) -> Row {
                match format {
                    $(Format::$variant $(| Format::$srgb)? => Row {
                        name: $name,
                        description: $doc,
                        block_dimension: $dimension,
                        block_bytes: $bytes,
                        channel_count: $channel_count,
                        sample_type: SampleType::$sample_type,
                        compression: optional!($(Compression::$family)?),
                        is_automatic: $is_automatic,
                        fallback: Format::$fallback,
                        linear: Format::$variant,
                        srgb: optional!($(Format::$srgb)?),
                        vk_format: $vk,
                        dxgi_format: optional!($($dxgi)?),
                        godot_format: optional!($($godot)?),
                        c_value: optional!($($c)?),
                        gl_internal_format: $gl,
                        webgpu_name: $webgpu,
                        #[cfg(feature = "wgpu")]
                        wgpu_format: $wgpu,
                    },)*
                }
            }

            &[$(
                linear_row(Format::$variant),
                $(Row {
                    name: concat!($name, "-srgb"),
                    vk_format: $srgb_vk,
                    dxgi_format: optional!($($srgb_dxgi)?),
                    gl_internal_format: $srgb_gl,
                    webgpu_name: concat!($webgpu, "-srgb"),
                    ..linear_row(Format::$srgb)
                },)?
            )*]
        };
    };
}

// `block` is (texels a side, bytes). `vulkan` is the `VkFormat`, `dxgi` the `DXGI_FORMAT`, `godot`
// the `Image.Format`, `gl` the internal format, `webgpu` the `GPUTextureFormat`, and `c` the
// `MipwaveFormat`, which only the texture decoder's outputs have.
// `Format::select` takes the first `automatic` block format that has enough channels. BC comes first,
// as some desktop drivers emulate the others.
format_table! {
    /// Four bytes a texel. Gray is repeated in R, G and B, and a missing alpha is 255.
    Rgba8 {
        name: "rgba8", block: (1, 4), channels: (4, Unorm8), automatic: true, fallback: Rgba8,
        vulkan: 37, dxgi: 28, godot: 5, c: 0, wgpu: Wgpu::Rgba8Unorm,
        gl: 0x8058, webgpu: "rgba8unorm",
        srgb: Rgba8Srgb { vulkan: 43, dxgi: 29, gl: 0x8c43 },
    }
    /// The R and G of RGBA8. A normal map's stay within the unit disc, so Z can be reconstructed.
    Rg8 {
        name: "rg8", block: (1, 2), channels: (2, Unorm8), automatic: true, fallback: Rg8,
        vulkan: 16, dxgi: 49, godot: 3, c: 1, wgpu: Wgpu::Rg8Unorm,
        gl: 0x822b, webgpu: "rg8unorm",
    }
    /// The R of RGBA8.
    R8 {
        name: "r8", block: (1, 1), channels: (1, Unorm8), automatic: true, fallback: R8,
        vulkan: 9, dxgi: 61, godot: 2, c: 2, wgpu: Wgpu::R8Unorm,
        gl: 0x8229, webgpu: "r8unorm",
    }
    /// RGB and one bit of alpha, in 8 bytes a block. Alpha that is not coverage is dropped.
    Bc1 {
        name: "bc1", block: (4, 8), channels: (4, Unorm8), compression: Bc,
        automatic: false, fallback: Rgba8,
        vulkan: 133, dxgi: 71, godot: 17, c: 3, wgpu: Wgpu::Bc1RgbaUnorm,
        gl: 0x83f1, webgpu: "bc1-rgba-unorm",
        srgb: Bc1Srgb { vulkan: 134, dxgi: 72, gl: 0x8c4d },
    }
    /// BC1 that ignores alpha, so that every texel is opaque.
    Bc1Opaque {
        name: "bc1-opaque", block: (4, 8), channels: (3, Unorm8), compression: Bc,
        automatic: false, fallback: Rgba8,
        vulkan: 131, dxgi: 71, godot: 17, wgpu: Wgpu::Bc1RgbaUnorm,
        gl: 0x83f0, webgpu: "bc1-rgba-unorm",
        srgb: Bc1OpaqueSrgb { vulkan: 132, dxgi: 72, gl: 0x8c4c },
    }
    /// BC1's color and BC4's alpha, in 16 bytes a block.
    Bc3 {
        name: "bc3", block: (4, 16), channels: (4, Unorm8), compression: Bc,
        automatic: false, fallback: Rgba8,
        vulkan: 137, dxgi: 77, godot: 19, c: 7, wgpu: Wgpu::Bc3RgbaUnorm,
        gl: 0x83f3, webgpu: "bc3-rgba-unorm",
        srgb: Bc3Srgb { vulkan: 138, dxgi: 78, gl: 0x8c4f },
    }
    /// R in 8 bytes a block.
    Bc4 {
        name: "bc4", block: (4, 8), channels: (1, Unorm8), compression: Bc,
        automatic: true, fallback: R8,
        vulkan: 139, dxgi: 80, godot: 20, c: 4, wgpu: Wgpu::Bc4RUnorm,
        gl: 0x8dbb, webgpu: "bc4-r-unorm",
    }
    /// R and G in 16 bytes a block.
    Bc5 {
        name: "bc5", block: (4, 16), channels: (2, Unorm8), compression: Bc,
        automatic: true, fallback: Rg8,
        vulkan: 141, dxgi: 83, godot: 21, c: 5, wgpu: Wgpu::Bc5RgUnorm,
        gl: 0x8dbd, webgpu: "bc5-rg-unorm",
    }
    /// RGBA in 16 bytes a block.
    Bc7 {
        name: "bc7", block: (4, 16), channels: (4, Unorm8), compression: Bc,
        automatic: true, fallback: Rgba8,
        vulkan: 145, dxgi: 98, godot: 22, c: 6, wgpu: Wgpu::Bc7RgbaUnorm,
        gl: 0x8e8c, webgpu: "bc7-rgba-unorm",
        srgb: Bc7Srgb { vulkan: 146, dxgi: 99, gl: 0x8e8d },
    }
    /// R in 8 bytes a block, on devices with ETC2.
    EacR11 {
        name: "eac-r11", block: (4, 8), channels: (1, Unorm8), compression: Etc2,
        automatic: true, fallback: R8,
        vulkan: 153, godot: 26, c: 8, wgpu: Wgpu::EacR11Unorm,
        gl: 0x9270, webgpu: "eac-r11unorm",
    }
    /// R and G in 16 bytes a block, on devices with ETC2.
    EacRg11 {
        name: "eac-rg11", block: (4, 16), channels: (2, Unorm8), compression: Etc2,
        automatic: true, fallback: Rg8,
        vulkan: 155, godot: 28, c: 9, wgpu: Wgpu::EacRg11Unorm,
        gl: 0x9272, webgpu: "eac-rg11unorm",
    }
    /// RGBA in 16 bytes a block of 4x4 texels.
    Astc {
        name: "astc", block: (4, 16), channels: (4, Unorm8), compression: Astc,
        automatic: true, fallback: Rgba8,
        vulkan: 157, godot: 35, c: 10,
        wgpu: Wgpu::Astc { block: AstcBlock::B4x4, channel: AstcChannel::Unorm },
        gl: 0x93b0, webgpu: "astc-4x4-unorm",
        srgb: AstcSrgb { vulkan: 158, gl: 0x93d0 },
    }
    /// RGB in 8 bytes a block. Alpha is dropped.
    Etc2 {
        name: "etc2", block: (4, 8), channels: (3, Unorm8), compression: Etc2,
        automatic: true, fallback: Rgba8,
        vulkan: 147, godot: 30, c: 11, wgpu: Wgpu::Etc2Rgb8Unorm,
        gl: 0x9274, webgpu: "etc2-rgb8unorm",
        srgb: Etc2Srgb { vulkan: 148, gl: 0x9275 },
    }
    /// ETC2's color and EAC's alpha, in 16 bytes a block.
    Etc2Rgba {
        name: "etc2-rgba", block: (4, 16), channels: (4, Unorm8), compression: Etc2,
        automatic: true, fallback: Rgba8,
        vulkan: 151, godot: 31, c: 12, wgpu: Wgpu::Etc2Rgba8Unorm,
        gl: 0x9278, webgpu: "etc2-rgba8unorm",
        srgb: Etc2RgbaSrgb { vulkan: 152, gl: 0x9279 },
    }
    /// One 32-bit float a texel.
    R32Float {
        name: "r32f", block: (1, 4), channels: (1, Float32), automatic: false, fallback: R32Float,
        vulkan: 100, dxgi: 41, godot: 8, wgpu: Wgpu::R32Float,
        gl: 0x822e, webgpu: "r32float",
    }
    /// One 32-bit unsigned integer a texel.
    R32Uint {
        name: "r32ui", block: (1, 4), channels: (1, Uint32), automatic: false, fallback: R32Uint,
        vulkan: 98, dxgi: 42, wgpu: Wgpu::R32Uint,
        gl: 0x8236, webgpu: "r32uint",
    }
    /// Four 32-bit floats a texel.
    Rgba32Float {
        name: "rgba32f", block: (1, 16), channels: (4, Float32),
        automatic: false, fallback: Rgba32Float,
        vulkan: 109, dxgi: 2, godot: 11, wgpu: Wgpu::Rgba32Float,
        gl: 0x8814, webgpu: "rgba32float",
    }
    /// Four 32-bit unsigned integers a texel.
    Rgba32Uint {
        name: "rgba32ui", block: (1, 16), channels: (4, Uint32),
        automatic: false, fallback: Rgba32Uint,
        vulkan: 107, dxgi: 3, wgpu: Wgpu::Rgba32Uint,
        gl: 0x8d70, webgpu: "rgba32uint",
    }
}
