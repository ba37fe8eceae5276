//! Textures through the library, the C interface and the command, on one thread.
//!
//! The command's time is the whole process's, with its files. The three must give the same bytes.
//! The only argument is the path of the command.

mod c_abi;
mod cases;
mod command;
mod library;

use std::hint::black_box;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use image::DynamicImage;
use mipwave_types::Format;
use peers::{Figures, measure_seconds};

use cases::{CASES, Case};
use command::{Cost, Mipwave};

const TABLES: [&str; 4] = ["Encoding", "Decoding to RGBA8", "Decoding to BC7", "Decoding to PNG"];
const COLUMNS: [(&str, usize); 7] = [
    ("library Mtexel/s", 1),
    ("library ms", 3),
    ("C / library", 2),
    ("command ms", 1),
    ("command / library", 1),
    ("command MB", 0),
    ("B/texel", 1),
];

fn main() -> Result<()> {
    peers::use_single_thread()?;
    let program = env::args_os().nth(1).context("usage: interfaces MIPWAVE")?;
    let mipwave = Mipwave::new(program.into())?;
    let mut tables = TABLES.map(|title| Figures::new(title, COLUMNS));
    for case in &CASES {
        let (encoding, file) = measure_encoding(&mipwave, case)?;
        fs::write(mipwave.get_path("in.mwt"), &file)?;
        let rows = [
            encoding,
            measure_chain_decoding(&mipwave, case, &file, Format::Rgba8)?,
            measure_chain_decoding(&mipwave, case, &file, Format::Bc7)?,
            measure_image_decoding(&mipwave, case, &file)?,
        ];
        tables.iter_mut().zip(rows).for_each(|(table, row)| table.add_row(&case.name(), row));
    }
    tables.into_iter().for_each(Figures::print);
    Ok(())
}

type Row = [f64; COLUMNS.len()];

fn create_row(case: &Case, [library, c]: [f64; 2], Cost { seconds, peak_bytes }: Cost) -> Row {
    let texels = case.extent.area() as f64;
    [
        texels / 1e6 / library,
        library * 1e3,
        c / library,
        seconds * 1e3,
        seconds / library,
        peak_bytes / 1e6,
        peak_bytes / texels,
    ]
}

/// The command reads a PNG.
fn measure_encoding(mipwave: &Mipwave, case: &Case) -> Result<(Row, Vec<u8>)> {
    let image = case.generate_image()?;
    let mut rust_output = Vec::new();
    let mut c_output = Vec::new();
    let seconds = measure_seconds(
        case.round_count(),
        [&mut || rust_output = library::encode(&image, case.is_lossless), &mut || {
            c_output = c_abi::encode(&image, case.is_lossless)
        }],
    );
    DynamicImage::from(image).save(mipwave.get_path("in.png"))?;
    let arguments = if case.is_lossless { "encode in.png --lossless" } else { "encode in.png" };
    let (cost, written) = mipwave.measure_run(arguments, "out.mwt", case.round_count())?;
    ensure!(c_output == rust_output && written == rust_output, "{}: the files differ", case.name());
    Ok((create_row(case, seconds, cost), written))
}

/// Every mip. The command writes a KTX2 file, which ends with mip 0.
fn measure_chain_decoding(
    mipwave: &Mipwave,
    case: &Case,
    file: &[u8],
    format: Format,
) -> Result<Row> {
    let [mut rust_output, mut c_output] =
        [1, 2].map(|fill| vec![fill; format.image_bytes(case.extent)]);
    let seconds = measure_seconds(
        case.round_count().max(2),
        [&mut || library::decode_chain(file, format, &mut rust_output), &mut || {
            c_abi::decode_chain(file, case.extent.mip_count(), format, &mut c_output)
        }],
    );
    let arguments = format!("decode in.mwt --format {format}");
    let (cost, written) = mipwave.measure_run(&arguments, "out.ktx2", case.round_count())?;
    ensure!(
        c_output == rust_output && written.ends_with(&rust_output),
        "{}: mip 0 differs",
        case.name()
    );
    Ok(create_row(case, seconds, cost))
}

/// Mip 0 with the source's channels, which the library leaves in memory and C does not offer.
fn measure_image_decoding(mipwave: &Mipwave, case: &Case, file: &[u8]) -> Result<Row> {
    let [library] =
        measure_seconds(case.round_count(), [&mut || _ = black_box(library::decode_image(file))]);
    let (cost, _) = mipwave.measure_run("decode in.mwt", "out.png", case.round_count())?;
    Ok(create_row(case, [library, f64::NAN], cost))
}
