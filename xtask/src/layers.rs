//! Checks that each crate depends only on lower layers, and that published ones have the licenses.

use anyhow::{Context, Result, ensure};
use cargo_metadata::{DependencyKind, Package};

use crate::cargo::Workspace;

/// From the lowest up. Every published crate must be listed.
const LAYERS: &[&[&str]] = &[
    &["mipwave-types"],
    &["mipwave-blocks", "mipwave-container", "mipwave-entropy", "mipwave-haar"],
    &["mipwave-coefficients"],
    &["mipwave-wavelet"],
    &["mipwave-heightmap", "mipwave-texture"],
    &["mipwave-world"],
    &["mipwave-io", "mipwave-stream"],
    &["mipwave"],
    &["mipwave-assets", "mipwave-capi", "mipwave-walk", "mipwave-wgpu"],
    &["bevy_mipwave", "mipwave-cli", "mipwave-godot", "mipwave-wasm"],
];

pub fn run() -> Result<()> {
    for package in Workspace::read("Cargo.toml")?.packages {
        let is_published = package.publish.as_ref().is_none_or(|registries| !registries.is_empty());
        if is_published || find_layer(&package.name).is_ok() {
            check_dependencies(&package)?;
        }
        if is_published {
            check_licenses(&package)?;
        }
    }
    println!("Every crate depends only on lower layers, and the published ones have the licenses.");
    Ok(())
}

fn check_dependencies(package: &Package) -> Result<()> {
    let layer = find_layer(&package.name)?;
    for dependency in &package.dependencies {
        if dependency.path.is_some() && dependency.kind != DependencyKind::Development {
            ensure!(
                find_layer(&dependency.name)? < layer,
                "{} depends on {}, which is not in a lower layer",
                package.name,
                dependency.name
            );
        }
    }
    Ok(())
}

fn check_licenses(package: &Package) -> Result<()> {
    for name in ["LICENSE-APACHE", "LICENSE-MIT"] {
        let path = package.manifest_path.with_file_name(name);
        ensure!(path.exists(), "{path} is missing; link it to ../../{name}");
    }
    Ok(())
}

fn find_layer(name: &str) -> Result<usize> {
    LAYERS
        .iter()
        .position(|layer| layer.contains(&name))
        .with_context(|| format!("{name} has no layer; add it to {}", file!()))
}
