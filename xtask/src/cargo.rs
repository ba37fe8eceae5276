//! Runs cargo and other programs, and reads workspace metadata.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use cargo_metadata::{MetadataCommand, Package};

/// The repository's root directory.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a subdirectory of the root")
}

/// A cargo command that runs in the repository's root. `arguments` is split at spaces.
pub fn command(arguments: &str) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(root()).args(arguments.split(' '));
    command
}

/// Echoes and runs `command`, and fails if its exit status is not 0.
pub fn run(command: &mut Command) -> Result<()> {
    let program = Path::new(command.get_program()).file_stem().unwrap_or_default();
    let words = std::iter::once(program).chain(command.get_args());
    let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    eprintln!("$ {line}");
    let status = command.status().with_context(|| format!("cannot start `{line}`"))?;
    ensure!(status.success(), "`{line}` failed with {status}");
    Ok(())
}

/// Builds the `mipwave` command in the "debug" or "release" profile, and returns its path.
pub fn build_mipwave(profile: &str) -> Result<PathBuf> {
    // With a test target, features resolve as in `cargo test`, so its build of the codecs is reused.
    run(&mut command(match profile {
        "release" => "build --release --package mipwave-cli",
        _ => "build --bin mipwave --test commands",
    }))?;
    let directory = Workspace::read("Cargo.toml")?.target_directory.join(profile);
    Ok(directory.join("mipwave").with_extension(env::consts::EXE_EXTENSION))
}

/// Canonicalizes a path from the command line, for a child process that runs in another directory.
pub fn resolve_path(path: &Path) -> Result<PathBuf> {
    path.canonicalize().with_context(|| path.display().to_string())
}

/// A workspace's members and build directory.
pub struct Workspace {
    pub packages: Vec<Package>,
    pub target_directory: PathBuf,
}

impl Workspace {
    /// `manifest` is relative to the repository's root.
    pub fn read(manifest: &str) -> Result<Self> {
        let metadata = MetadataCommand::new()
            .current_dir(root())
            .manifest_path(manifest)
            .no_deps()
            .exec()
            .with_context(|| format!("cannot read {manifest}"))?;
        Ok(Self { packages: metadata.packages, target_directory: metadata.target_directory.into() })
    }
}
