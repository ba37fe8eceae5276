//! Encoding and decoding through the functions of `mipwave.h`, called by pointer so that none is inlined.

use std::hint::black_box;
use std::mem::MaybeUninit;

use mipwave_capi::*;
use mipwave_texture::Image;

pub fn encode(image: &Image, is_lossless: bool) -> Vec<u8> {
    let goal = if is_lossless { Goal::Lossless } else { Goal::Quality } as u32;
    let settings = TextureSettings { goal, ..mipwave_texture_settings() };
    let texels = image.texels();
    let size = image.extent().into();
    let channels = image.channels() as u32;
    let encode: unsafe extern "C" fn(_, _, _, _, _, _) -> _ = black_box(mipwave_texture_encode);
    let mut file = MaybeUninit::uninit();
    // SAFETY: the pointer and size are those of a slice, and the buffer is read only on success.
    unsafe {
        let status =
            encode(texels.as_ptr(), texels.len(), size, channels, Some(&settings), Some(&mut file));
        assert_eq!(status, Status::Ok);
        let mut file = file.assume_init();
        let copy = std::slice::from_raw_parts(file.data, file.size).to_vec();
        mipwave_buffer_free(Some(&mut file));
        copy
    }
}

pub fn decode_chain(file: &[u8], mip_count: u8, format: mipwave_types::Format, output: &mut [u8]) {
    let format = format.c_value().expect("the format is in mipwave.h");
    let target = Target { data: output.as_mut_ptr(), size: output.len(), pitch: 0, format };
    let decode: unsafe extern "C" fn(_, _, _, _, _) -> _ = black_box(mipwave_decoder_decode);
    let mut decoder = MaybeUninit::uninit();
    let (data, size) = (file.as_ptr(), file.len());
    // SAFETY: the pointers and sizes are those of slices, and the handle is checked before use.
    unsafe {
        assert_eq!(mipwave_decoder_new(data, size, Some(&mut decoder)), Status::Ok);
        let decoder = decoder.assume_init();
        for mip in (0..mip_count.into()).rev() {
            assert_eq!(decode(decoder.as_mut(), data, size, mip, Some(&target)), Status::Ok);
        }
        mipwave_decoder_free(Some(Box::from_raw(decoder)));
    }
}
