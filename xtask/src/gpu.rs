//! The checks that run on a GPU, which `tests/gpu` keeps out of plain `cargo test`.

use std::env;
use std::process::Command;

use anyhow::{Context, Result};

use crate::cargo::{self, Workspace};

/// Each command names the same packages and a test, so that they share one build of the codecs.
const PACKAGES: &str = "--package mipwave-gpu-tests --package mipwave-wgpu --package flyover";

/// The Vulkan driver in Debian's Chromium, which has ASTC and ETC2.
const SWIFTSHADER: &str = "/usr/lib/chromium/vk_swiftshader_icd.json";

pub fn run() -> Result<()> {
    // Mesa's software device spends longer optimizing these shaders than running them.
    let mut tests = cargo::command(&format!("test {PACKAGES}"));
    cargo::run(tests.env("GALLIVM_PERF", "nopt"))?;

    let driver = env::var_os("MOBILE_VULKAN_DRIVER").unwrap_or(SWIFTSHADER.into());
    tests.args(["--test", "uploads", "--", "--ignored"]).env("VK_DRIVER_FILES", driver);
    cargo::run(&mut tests).context("MOBILE_VULKAN_DRIVER must name a driver with ASTC and ETC2")?;

    // The memory budget is tight enough that tiles are evicted during the flight.
    let flyover = Workspace::read("Cargo.toml")?.target_directory.join("debug/flyover");
    cargo::run(&mut cargo::command(&format!("build {PACKAGES} --bin flyover --test uploads")))?;
    let arguments = "--headless target/flyover --at 45 --tile-side 256 --memory-mb 14";
    cargo::run(Command::new(flyover).current_dir(cargo::root()).args(arguments.split(' ')))
}
