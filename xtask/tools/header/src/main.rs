//! Prints the C header of the crate in the current directory.

use cbindgen::{Builder, Config};
use mipwave_types::Format;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let directory = tempfile::tempdir()?;
    let formats_path = directory.path().join("formats.rs");
    std::fs::write(&formats_path, generate_format_enum())?;

    Builder::new()
        .with_config(Config::from_file("cbindgen.toml")?)
        .with_after_include(concat!(
            "\n#define MIPWAVE_VERSION \"",
            env!("CARGO_PKG_VERSION"),
            "\""
        ))
        .with_src(formats_path)
        .with_src("src/lib.rs")
        .generate()?
        .write(std::io::stdout());
    Ok(())
}

/// Rust source for the C enum of the format table, which cbindgen cannot expand from its macro.
fn generate_format_enum() -> String {
    let variants = Format::texture_formats().filter_map(|format| {
        Some(format!("/// {}\n{format:?} = {},\n", format.description(), format.c_value()?))
    });
    format!(
        "/// A GPU's texel layout. Block formats store 4x4 texels together, and a row is a row of blocks.\n\
         #[repr(u32)]\npub enum Format {{\n{}}}\n",
        variants.collect::<String>()
    )
}
