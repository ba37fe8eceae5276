//! The texture codec against libjpeg-turbo, libwebp, libavif and the `png` crate.

mod avif;
mod avif_size;
mod lossless;
mod max_error;
mod quality;
mod rate_curve;
mod scale;
mod size;
mod speed;
mod ssimulacra2;
mod webp;

fn main() -> anyhow::Result<()> {
    peers::run_suite(
        peers::load_textures,
        &[
            ("decode", speed::report_decoding),
            ("encode", speed::report_encoding),
            ("size", size::report),
            ("avif", avif_size::report),
            ("max-error", max_error::report),
            ("default", quality::report),
            ("lossless", lossless::report),
            ("scale", scale::report),
        ],
    )
}
