//! Shader source for each language, format and texture type.
//!
//! `source.wgsl` is the only copy of the logic. Its uppercase placeholders are filled in here, and
//! `translate` turns the result into each language.

mod language;
mod translate;

use std::fmt;

pub use self::language::Language;
use crate::dense::basis_value;
use crate::format::Format;
use crate::gpu::Carrier;

/// Functions that read a heightmap's texture. Its [`Display`](fmt::Display) is their source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shader {
    /// The language.
    pub language: Language,
    /// The only format to read, which gives faster code. `None` reads any.
    pub format: Option<Format>,
    /// The type of the texture's channels.
    pub carrier: Carrier,
    /// Whether the texture is an array. Functions then take a `layer` after it.
    pub array: bool,
}

impl Shader {
    /// Reads any format from a 2D texture: of floats in Godot, which has no other type, and
    /// otherwise of integers.
    pub fn new(language: Language) -> Self {
        let carrier = if language == Language::Godot { Carrier::Float } else { Carrier::Integer };
        Self { language, format: None, carrier, array: false }
    }

    /// The type with which to declare the texture, such as `texture_2d<u32>` or `usampler2D`.
    pub fn texture_type(&self) -> String {
        let for_array = |suffix| if self.array { suffix } else { "" };
        let for_carrier =
            |float, integer| if self.carrier == Carrier::Float { float } else { integer };
        match self.language {
            Language::Wgsl => {
                format!("texture_2d{}<{}>", for_array("_array"), for_carrier("f32", "u32"))
            }
            Language::Glsl | Language::Godot => {
                format!("{}sampler2D{}", for_carrier("", "u"), for_array("Array"))
            }
            Language::Hlsl => {
                format!("Texture2D{}<{}4>", for_array("Array"), for_carrier("float", "uint"))
            }
        }
    }

    /// The expression for the bits of the texel of `blocks` at `coordinates`.
    fn load_expression(&self) -> String {
        let load = match (self.language, self.array) {
            (Language::Wgsl, false) => "textureLoad(blocks, coordinates, 0)",
            (Language::Wgsl, true) => "textureLoad(blocks, coordinates, layer, 0)",
            (Language::Glsl | Language::Godot, false) => "texelFetch(blocks, coordinates, 0)",
            (Language::Glsl | Language::Godot, true) => {
                "texelFetch(blocks, ivec3(coordinates, layer), 0)"
            }
            (Language::Hlsl, false) => "blocks.Load(int3(coordinates, 0))",
            (Language::Hlsl, true) => "blocks.Load(int4(coordinates, layer, 0))",
        };
        match self.carrier {
            Carrier::Integer => load.to_owned(),
            Carrier::Float => format!("bitcast<vec4u>({load})"),
        }
    }

    /// GLSL ES defaults to precisions that are too low, or to none.
    fn prelude(&self) -> String {
        if self.language != Language::Glsl {
            return String::new();
        }
        let statements =
            ["float", "int", &self.texture_type()].map(|name| format!("precision highp {name};\n"));
        format!("#ifdef GL_ES\n{}#endif\n\n", statements.concat())
    }
}

/// The first four values of the four basis polynomials from `first_order`, as a `vec4u` of bytes.
fn format_basis_words(size: usize, first_order: usize) -> String {
    let words = [0, 1, 2, 3].map(|offset| {
        let value = |position| basis_value(size, first_order + offset, position) as i8 as u8;
        format!("{:#010x}u", u32::from_le_bytes(std::array::from_fn(value)))
    });
    format!("vec4u({})", words.join(", "))
}

impl fmt::Display for Shader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (layer_parameter, layer) =
            if self.array { (", layer: i32", ", layer") } else { ("", "") };
        let format = match self.format {
            Some(format) => format!("{}u", format as u8),
            None => "u32(map.w) >> 24u".to_owned(),
        };
        // WGSL shifts only by unsigned vectors, and Godot only by operands of the same signedness.
        let shift_count =
            if self.language == Language::Wgsl { "mw_splat(count)" } else { "i32(count)" };
        let source = include_str!("source.wgsl")
            .replace("PRELUDE\n\n", &self.prelude())
            .replace(
                "TEXTURE_PARAMETERS",
                &format!("blocks: {}{layer_parameter}", self.texture_type()),
            )
            .replace("TEXTURE", &format!("blocks{layer}"))
            .replace("LOAD", &self.load_expression())
            .replace("FORMAT", &format)
            .replace("SIGNED_SHIFT_COUNT", shift_count)
            .replace("BASIS_4_WORDS", &format_basis_words(4, 0))
            .replace("BASIS_8_LOW_WORDS", &format_basis_words(8, 0))
            .replace("BASIS_8_HIGH_WORDS", &format_basis_words(8, 4));
        f.write_str(&translate::translate(&source, self.language))
    }
}
