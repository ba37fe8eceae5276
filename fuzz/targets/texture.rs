//! A file with valid checksums gives the same texels or error by mips and by strips, on any
//! instruction set, and within the `required_memory` of the decoder.

#![no_main]

use libfuzzer_sys::fuzz_target;
use mipwave_texture::{
    Decoder, Error, ExecutionOptions, Extent, Format, Limits, MipLevel, Scratch, SimdLevel, Target,
    Texture,
};

/// Larger files run the same code, only for longer.
const MAX_TEXELS: u64 = 1 << 16;

fuzz_target!(|mutated: &[u8]| {
    let Some(file) = mipwave_fuzz::repaired(mutated) else { return };
    let Ok(texture) = Texture::parse(&file, &Limits::default()) else { return };
    if texture.extent().area() <= MAX_TEXELS {
        // Repair ignores the version byte, so it can select the format.
        let format = Format::texture_formats().cycle().nth(usize::from(mutated[4] ^ 1)).unwrap();
        assert!(decode_by_mips(&file, format) == decode_by_strips(&file, format));
    }
});

/// Every mip, concatenated from 1x1 up.
fn decode_by_mips(file: &[u8], format: Format) -> Result<Vec<u8>, Error> {
    let mips = Decoder::new(file)?.decode_mip_chain(file, MipLevel::FULL, format)?;
    Ok(mips.into_iter().rev().flatten().collect())
}

fn decode_by_strips(file: &[u8], format: Format) -> Result<Vec<u8>, Error> {
    let execution = ExecutionOptions { simd: SimdLevel::baseline(), threads: false };
    let mut decoder = Decoder::new(file)?.with_execution(execution);
    let mut mips = Vec::new();
    while let Some(strip) = decoder.next_strip() {
        let width = decoder.texture().extent().mip(strip.level).width;
        let mut rows = vec![0; format.image_bytes(Extent::new(width, strip.rows.len() as u32))];
        let bytes = &file[strip.bytes.start as usize..];
        let mut scratch = Scratch::default();
        decoder.decode_strip(bytes, Some(Target::new(&mut rows, format)), &mut scratch)?;
        assert!(
            scratch.heap_bytes()
                <= Scratch::required_memory(decoder.texture(), strip.level, format)
        );
        mips.extend(rows);
    }
    Ok(mips)
}
