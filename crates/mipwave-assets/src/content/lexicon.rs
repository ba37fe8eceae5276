//! The words that texture names use for the contents of a map.

use std::collections::HashMap;
use std::sync::LazyLock;

/// What a word in a file name can say about the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Base color or emission.
    Color,
    /// A color word that also occurs in a subject (`multi_color_tiles`), or a color suffix letter.
    GenericColor,
    /// A normal map, or the ordinary adjective.
    Normal,
    /// A word that only sometimes marks a normal map.
    WeakNormal,
    /// A surface property of one channel, under a term that means nothing else.
    Scalar,
    /// A surface property whose word also names things.
    AmbiguousScalar,
    /// A surface property whose word also describes a subject (`rough_plaster`).
    Adjective,
    /// Opacity, which alpha holds if a color word precedes it.
    Coverage,
    /// A surface property only as the last word.
    Suffix,
    /// Channels of data, under a term that means nothing else.
    Packed,
    /// A list of channels that is also a word (`robot_arm`).
    Acronym,
    /// Channels of data, under a word that also names things.
    AmbiguousPacked,
    /// A table that a shader indexes.
    Lookup,
    /// Integer identifiers.
    Id,
    /// Something that is often stored as identifiers.
    Region,
    /// Swatches or ramps, which UV coordinates select single texels from.
    Palette,
    /// Sprites and tiles.
    PixelArt,
    /// A size, version or format that follows the significant word (`rock_rough_4k_v2`).
    Qualifier,
}

/// Words of at least this length also match at the end of a run such as `rockroughness`.
const MIN_ENDING_LEN: usize = 6;

#[rustfmt::skip]
const LEXICON: &[(Role, &[&str])] = &[
    (Role::Color, &[
        "albedo", "alb", "basecolor", "basecolour", "basecol", "bc", "diffuse", "diff", "dif",
        "emissive", "emission", "emit", "basemap",
    ]),
    (Role::GenericColor, &["color", "colour", "col", "clr", "d", "c", "e"]),
    (Role::Normal, &[
        "normal", "normals", "normalgl", "normaldx", "nrm", "nrml", "nml", "norm", "nor", "nmap",
        "ddn", "ddna", "nao", "noh",
    ]),
    (Role::WeakNormal, &[
        "n", "nm", "nr", "nh", "nw", "tn", "nx", "ngl", "ndx", "local", "bent", "tangent",
        "objectspace", "worldspace",
    ]),
    (Role::Scalar, &[
        "roughness", "rgh", "rghn", "metalness", "metallic", "metalic", "metallness", "mtl",
        "glossiness", "smoothness", "occlusion", "ao", "ssao", "cavity", "curvature", "curv",
        "thickness", "displacement", "displace", "disp", "dsp", "heightmap", "hgt", "ht", "bump",
        "bumpmap", "anisotropy", "specularlevel", "specularity", "metalrough", "metalroughness",
        "occ", "occl", "rghness", "metalmap", "convexity", "concavity", "wetness", "porosity",
        "ior",
    ]),
    (Role::AmbiguousScalar, &[
        "height", "depth", "elevation", "transmission", "specular", "spec", "reflection", "refl",
        "reflectivity", "shininess", "clearcoat", "sheen", "translucency", "fuzz", "sss",
        "subsurface", "dp", "parallax", "dem", "dsm", "dtm", "scattering", "anisotropic",
        "translucent", "transmittance",
    ]),
    (Role::Adjective, &["rough", "gloss", "smooth"]),
    (Role::Coverage, &[
        "opacity", "alpha", "transparency", "mask", "masks", "matte", "op", "opac", "opc",
        "stencil",
    ]),
    (Role::Suffix, &["metal", "met", "r", "m", "h", "s", "g", "o", "p", "sm", "gls", "rg"]),
    (Role::Packed, &[
        "orm", "rma", "mra", "mrao", "rmao", "ormh", "ormd", "aorm", "aomr", "ordp", "dpr", "mads",
        "maods", "msk", "mrh", "rmh", "rmo", "mro", "mraoh", "maskmap", "splatmap", "blendmap",
        "controlmap", "weightmap", "flowmap", "shadowmask", "noncolor", "sdf", "msdf", "mtsdf",
        "distancefield",
    ]),
    (Role::Acronym, &[
        "arm", "armh", "ram", "mr", "rm", "ms", "mar", "mao", "rao", "ord", "mre", "mas", "mroe",
        "mrs", "rmd", "orh", "hro",
    ]),
    (Role::AmbiguousPacked, &[
        "packed", "pack", "control", "weight", "weights", "blend", "splat", "flow", "noise",
        "perlin", "worley", "voronoi", "distortion", "velocity", "position", "params", "data",
        "pbr", "composite", "combined", "channels", "grunge", "dissolve", "density", "falloff",
    ]),
    (Role::Lookup, &[
        "lut", "luts", "clut", "hald", "haldclut", "lookup", "bluenoise", "bayer", "dither", "brdf",
    ]),
    (Role::Id, &[
        "id", "ids", "idmap", "matid", "materialid", "colorid", "objectid", "index", "indices",
        "idx", "segmentation", "labelmap",
    ]),
    (Role::Region, &[
        "biome", "biomes", "region", "regions", "province", "provinces", "zones", "materials",
        "classes", "labels", "clown",
    ]),
    (Role::Palette, &["palette", "palettes", "swatch", "swatches", "ramp", "gradient"]),
    (Role::PixelArt, &[
        "pixel", "pixels", "pixelart", "sprite", "sprites", "spritesheet", "tileset", "tilesheet",
        "tilemap",
    ]),
    (Role::Qualifier, &[
        "map", "tex", "texture", "img", "image", "png", "jpg", "jpeg", "tga", "tif", "tiff", "exr",
        "k", "x", "v", "px", "bit", "bits", "lod", "udim", "lin", "linear", "raw", "gl", "dx",
        "opengl", "directx", "ogl", "a", "b", "final", "copy", "new", "old", "edit", "edited",
        "fix", "fixed", "baked", "bake", "export", "test", "tmp", "temp", "var", "variant", "alt",
        "inv", "inverted", "hi", "lo", "high", "low", "hd", "small", "large", "tiled", "tileable",
        "seamless",
    ]),
];

static ROLES: LazyLock<HashMap<&str, Role>> = LazyLock::new(|| {
    let entries =
        LEXICON.iter().flat_map(|&(role, words)| words.iter().map(move |&word| (word, role)));
    entries.collect()
});

/// The role of exactly `word`, which is lowercase.
pub fn find_exact_role(word: &str) -> Option<Role> {
    ROLES.get(word).copied()
}

/// The role of lowercase `word`, which may have a subject before it and `map` after it.
pub fn find_role(word: &str) -> Option<Role> {
    let without_map = word.strip_suffix("map").unwrap_or(word);
    let whole_words = [word, without_map].into_iter();
    let endings = whole_words.clone().flat_map(|word| {
        let suffixes = word.char_indices().skip(1).map(|(start, _)| &word[start..]);
        suffixes.filter(|suffix| suffix.len() >= MIN_ENDING_LEN)
    });
    whole_words.chain(endings).find_map(find_exact_role)
}
