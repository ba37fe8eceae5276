//! From file to GPU blocks, against Basis Universal.
//!
//! PSNR is that of mip 0 against the source, after block encoding.

mod codec;
mod default_quality;
mod equal_psnr;
mod loss;

fn main() -> anyhow::Result<()> {
    peers::run_suite(
        peers::load_textures,
        &[
            ("equal-psnr", equal_psnr::report),
            ("default-quality", default_quality::report),
            ("loss", loss::report),
        ],
    )
}
