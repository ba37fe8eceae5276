//! Translates the subset of WGSL that `source.wgsl` uses to the other languages.
//!
//! That subset has one declaration to a line, a type on each, and only the built-in functions that
//! are in [`BITCASTS`] or have the same name in every language.

use std::collections::BTreeSet;

use super::language::Language;

/// Parameters and local variables get this prefix, so that none has the name of a user's uniform
/// or macro. Functions have `mw_` in the source.
const VARIABLE_PREFIX: &str = "mw_v_";

/// The spellings in WGSL, GLSL and HLSL.
const BITCASTS: [[&str; 3]; 4] = [
    ["bitcast<f32>", "uintBitsToFloat", "asfloat"],
    ["bitcast<vec4f>", "uintBitsToFloat", "asfloat"],
    ["bitcast<u32>", "floatBitsToUint", "asuint"],
    ["bitcast<vec4u>", "floatBitsToUint", "asuint"],
];

/// The spellings in WGSL, GLSL and HLSL.
const KEYWORDS: [[&str; 3]; 12] = [
    ["loop", "while (true)", "while (true)"],
    ["f32", "float", "float"],
    ["i32", "int", "int"],
    ["u32", "uint", "uint"],
    ["vec2f", "vec2", "float2"],
    ["vec3f", "vec3", "float3"],
    ["vec4f", "vec4", "float4"],
    ["vec2i", "ivec2", "int2"],
    ["vec4i", "ivec4", "int4"],
    ["vec2u", "uvec2", "uint2"],
    ["vec3u", "uvec3", "uint3"],
    ["vec4u", "uvec4", "uint4"],
];

/// Translates `source` line by line, and prefixes its variables.
pub(super) fn translate(source: &str, language: Language) -> String {
    let is_code = |line: &&str| !line.trim_start().starts_with("//");
    let variables: BTreeSet<&str> =
        source.lines().filter(is_code).flat_map(find_declared_names).collect();
    let column = match language {
        Language::Wgsl => 0,
        Language::Glsl | Language::Godot => 1,
        Language::Hlsl => 2,
    };
    let translate_line = |line: &str| {
        let line = match language {
            Language::Wgsl => None,
            _ => reorder_signature(line).or_else(|| reorder_variable(line)),
        }
        .unwrap_or_else(|| line.to_owned());
        let line = BITCASTS.iter().fold(line, |line, names| line.replace(names[0], names[column]));
        map_identifiers(&line, |name| match KEYWORDS.iter().find(|names| names[0] == name) {
            Some(names) => names[column].to_owned(),
            None if variables.contains(name) => format!("{VARIABLE_PREFIX}{name}"),
            None => name.to_owned(),
        })
    };
    let lines = source
        .lines()
        .map(|line| if is_code(&line) { translate_line(line) } else { line.to_owned() });
    lines.map(|line| line + "\n").collect()
}

fn is_identifier_char(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The names before each `: ` in `line`.
fn find_declared_names(line: &str) -> impl Iterator<Item = &str> {
    line.match_indices(": ").map(|(end, _)| {
        let start = line[..end].trim_end_matches(is_identifier_char).len();
        &line[start..end]
    })
}

/// Replaces each identifier in `line`, except for swizzles and members.
fn map_identifiers(line: &str, map: impl Fn(&str) -> String) -> String {
    let mut result = String::new();
    for token in line.split_inclusive(|character| !is_identifier_char(character)) {
        let name = token.trim_end_matches(|character| !is_identifier_char(character));
        let is_member = result.ends_with('.');
        result += &if is_member { name.to_owned() } else { map(name) };
        result += &token[name.len()..];
    }
    result
}

/// `fn name(a: A) -> R {` becomes `R name(A a) {`.
fn reorder_signature(line: &str) -> Option<String> {
    let (name, signature) = line.strip_prefix("fn ")?.split_once('(')?;
    let (parameters, result_type) = signature.strip_suffix(" {")?.split_once(") -> ")?;
    let parameters = parameters.split(", ").map(reorder_declaration).collect::<Option<Vec<_>>>()?;
    Some(format!("{result_type} {name}({}) {{", parameters.join(", ")))
}

/// `let a: A = b` becomes `A a = b`.
fn reorder_variable(line: &str) -> Option<String> {
    let (before, statement) = line.split_once("let ").or_else(|| line.split_once("var "))?;
    let (declaration, value) = statement.split_once(" = ")?;
    Some(format!("{before}{} = {value}", reorder_declaration(declaration)?))
}

/// `a: A` becomes `A a`.
fn reorder_declaration(declaration: &str) -> Option<String> {
    declaration.split_once(": ").map(|(name, type_name)| format!("{type_name} {name}"))
}
