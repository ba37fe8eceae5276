//! Reads a directory of files as real tools save them: `cargo xtask corpus CORPUS`.
//!
//! Its `EXPECTED.tsv` lists the height files with their expected values. Every other image must
//! decode. Each file is one test.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use libtest_mimic::{Arguments, Trial};
use mipwave_container::Limits;
use mipwave_io::{HeightOptions, has_image_extension, read_heights, read_image};

type Row = HashMap<String, String>;

fn main() -> Result<ExitCode> {
    let corpus = env::var_os("MIPWAVE_CORPUS").context("MIPWAVE_CORPUS is not set")?;
    let mut directory = PathBuf::from(corpus);
    if directory.join("files").is_dir() {
        directory.push("files");
    }
    let table_path = directory.join("EXPECTED.tsv");
    let table =
        fs::read_to_string(&table_path).with_context(|| table_path.display().to_string())?;
    let mut lines = table.lines().map(|line| line.split('\t').map(str::to_owned));
    let columns = lines.next().context("EXPECTED.tsv is empty")?;

    let mut image_paths = Vec::new();
    find_images(&directory, &mut image_paths)?;
    let mut trials = Vec::new();
    for cells in lines {
        let row: Row = columns.clone().zip(cells).collect();
        let name = row.get("path").context("EXPECTED.tsv has no path column")?.clone();
        let path = directory.join(&name);
        image_paths.retain(|image_path| *image_path != path);
        trials
            .push(Trial::test(name, move || Ok(check_heights(&path, &row)?)).with_kind("heights"));
    }
    for path in image_paths {
        let name = path.strip_prefix(&directory)?.display().to_string();
        let check_decodes = move || Ok(read_image(path, &Limits::default()).map(drop)?);
        trials.push(Trial::test(name, check_decodes).with_kind("image"));
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn check_heights(path: &Path, row: &Row) -> Result<()> {
    let heights = read_heights(path, &HeightOptions::default())?;
    let valid = || heights.samples.iter().filter(|sample| !sample.is_nan()).copied().map(f64::from);
    for (column, found) in [
        ("width", f64::from(heights.extent.width)),
        ("height", f64::from(heights.extent.height)),
        ("min", valid().fold(f64::INFINITY, f64::min)),
        ("max", valid().fold(f64::NEG_INFINITY, f64::max)),
        ("mean", valid().sum::<f64>() / valid().count() as f64),
        ("nodata_count", (heights.samples.len() - valid().count()) as f64),
    ] {
        let expected: f64 = row.get(column).context(column)?.parse()?;
        let is_close = (found - expected).abs() <= expected.abs() * f64::from(f32::EPSILON);
        ensure!(is_close, "its {column} is {found}, not {expected}");
    }
    Ok(())
}

fn find_images(directory: &Path, paths: &mut Vec<PathBuf>) -> Result<()> {
    for entry in fs::read_dir(directory)? {
        match entry?.path() {
            path if path.is_dir() => find_images(&path, paths)?,
            path if has_image_extension(&path) => paths.push(path),
            _ => {}
        }
    }
    Ok(())
}
