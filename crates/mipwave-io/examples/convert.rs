//! Converts an image to PNG, or a height file to R32, EXR, TIFF or R16: `convert IN OUT`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use mipwave_container::Limits;
use mipwave_io::{FileError, HeightFormat, HeightOptions, Output, Overwrite};

fn main() -> ExitCode {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(Into::into).collect();
    match &paths[..] {
        [input, output] => match convert(input, output) {
            Ok(()) => return ExitCode::SUCCESS,
            Err(error) => eprintln!("{error}"),
        },
        _ => eprintln!("usage: convert IN OUT"),
    }
    ExitCode::FAILURE
}

fn convert(input: &Path, output_path: &Path) -> Result<(), FileError> {
    let output = Output::new(output_path, Overwrite::MipwaveFiles, &[input])?;
    if output_path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        let image = mipwave_io::read_image(input, &Limits::default())?;
        output.write(|file| {
            mipwave_io::write_png(file, image.extent(), image.channels() as u8, image.texels())
        })
    } else {
        let format = HeightFormat::from_path(output_path)?;
        let heights = mipwave_io::read_heights(input, &HeightOptions::default())?;
        output
            .write(|file| mipwave_io::write_heights(file, format, heights.extent, &heights.samples))
    }
}
