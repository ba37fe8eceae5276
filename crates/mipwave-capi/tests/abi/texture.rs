//! Encoding and decoding textures.

use std::ptr;

use mipwave::texture::{self as rust, Channels, Image};
use mipwave::{Extent, MipLevel};
use mipwave_capi::*;

use crate::{assert_fails, attempt, bytes, handle};

const SIZE: Size = Size { width: 52, height: 40 };

fn texels() -> Vec<u8> {
    (0..SIZE.width * SIZE.height * 4).map(|at| (at * at / 97) as u8).collect()
}

fn encode(
    texels: &[u8],
    size: Size,
    channels: u32,
    settings: TextureSettings,
) -> Result<Vec<u8>, Status> {
    let (data, len) = (texels.as_ptr(), texels.len());
    attempt(|file| unsafe {
        mipwave_texture_encode(data, len, size, channels, Some(&settings), file)
    })
    .map(bytes)
}

pub fn file() -> Vec<u8> {
    encode(&texels(), SIZE, 4, mipwave_texture_settings()).unwrap()
}

fn open(prefix: &[u8]) -> Result<Box<Decoder>, Status> {
    handle(|decoder| unsafe { mipwave_decoder_new(prefix.as_ptr(), prefix.len(), decoder) })
}

fn decode(decoder: &mut Decoder, prefix: &[u8], mip: u32, target: Target) -> Status {
    unsafe {
        mipwave_decoder_decode(Some(decoder), prefix.as_ptr(), prefix.len(), mip, Some(&target))
    }
}

fn target(bytes: &mut [u8], format: rust::Format) -> Target {
    Target { data: bytes.as_mut_ptr(), size: bytes.len(), pitch: 0, format: Format::from(format).0 }
}

#[test]
fn settings_mean_what_they_do_in_rust() {
    let image = Image::new(Extent::new(SIZE.width, SIZE.height), Channels::Rgba, texels()).unwrap();
    let check = |change: fn(&mut TextureSettings), same: fn(&mut rust::Settings)| {
        let (mut settings, mut expected) = (mipwave_texture_settings(), rust::Settings::default());
        change(&mut settings);
        same(&mut expected);
        assert!(
            encode(&texels(), SIZE, 4, settings).unwrap()
                == rust::encode(&image, &expected).unwrap().bytes,
            "{expected:?}"
        );
    };
    check(|_| (), |_| ());
    check(|c| c.kind = Kind::Data as u32, |it| it.description.kind = rust::Kind::Data);
    check(|c| c.kind = Kind::Normal as u32, |it| it.description.kind = rust::Kind::Normal);
    check(|c| c.alpha_is_data = true, |it| it.description.alpha = rust::Alpha::Data);
    check(|c| c.alpha_cutoff = 0.5, |it| it.description.cutoff = rust::Cutoff::new(0.5).ok());
    check(|c| c.wrap = true, |it| it.description.wrap = true);
    check(|c| c.effort = Effort::Fast as u32, |it| it.effort = rust::Effort::Fast);
    check(|c| c.effort = Effort::Best as u32, |it| it.effort = rust::Effort::Best);
    check(|c| c.palette = 5, |it| it.palette = Some(5));
    check(
        |c| (c.drop_rule, c.drop_amount) = (DropRule::Count as u32, 30.0),
        |it| it.threshold = Some(rust::Threshold::Count(30)),
    );
    check(
        |c| (c.drop_rule, c.drop_amount) = (DropRule::Percent as u32, 30.0),
        |it| it.threshold = Some(rust::Threshold::Percent(30.0)),
    );
    check(
        |c| (c.drop_rule, c.drop_amount) = (DropRule::UnderWeight as u32, 0.5),
        |it| it.threshold = Some(rust::Threshold::Weight(0.5)),
    );
    check(|c| c.goal = Goal::Lossless as u32, |it| it.goal = rust::Goal::Lossless);
    check(
        |c| (c.goal, c.target) = (Goal::MaxError as u32, 3.0),
        |settings| settings.goal = rust::Goal::MaxError(3),
    );
    check(
        |c| c.goal = Goal::DistanceField as u32,
        |settings| settings.goal = rust::Goal::DistanceField,
    );
    check(
        |c| (c.goal, c.target) = (Goal::Psnr as u32, 25.0),
        |it| it.goal = rust::Goal::Psnr(25.0),
    );
    check(
        |c| (c.goal, c.target) = (Goal::BitsPerTexel as u32, 9.0),
        |it| it.goal = rust::Goal::BitsPerTexel(9.0),
    );
}

#[test]
fn each_mip_decodes_from_its_prefix_to_each_format() {
    use rust::Format::*;
    let file = file();
    for format in [Rgba8, Rg8, R8, Bc1, Bc4, Bc5, Bc7] {
        let (mut decoder, mut expected) =
            (open(&file).unwrap(), rust::Decoder::new(&file).unwrap());
        let texture = attempt(|info| mipwave_decoder_info(Some(&decoder), info)).unwrap();
        assert_eq!((texture.size, texture.mip_count, texture.channels), (SIZE, 6, 4));
        for mip in (0..texture.mip_count).rev() {
            let code = Format::from(format).0;
            let info =
                attempt(|info| mipwave_decoder_mip_info(Some(&decoder), mip, code, info)).unwrap();
            let (mut got, mut wanted) = (vec![7; 2 * info.bytes], vec![7; 2 * info.bytes]);
            let (prefix, pitch) = (&file[..info.prefix_size as usize], 2 * info.row_bytes);
            let spaced = Target { pitch, ..target(&mut got, format) };
            let cut = &prefix[..prefix.len() - 1];
            assert_eq!(decode(&mut decoder, cut, mip, spaced), Status::NeedMoreBytes);
            assert_eq!(mipwave_last_missing_bytes(), 1);
            assert_eq!(decode(&mut decoder, prefix, mip, spaced), Status::Ok);
            let spaced = rust::Target::new(&mut wanted, format).with_pitch(pitch);
            expected.decode_mip(&file, MipLevel(mip as u8), spaced).unwrap();
            assert!(got == wanted, "mip {mip} as {format:?}");
        }
    }
}

#[test]
fn a_reset_takes_a_good_file_and_survives_a_bad_one() {
    let gray =
        encode(&[9; 4], Size { width: 2, height: 2 }, 1, mipwave_texture_settings()).unwrap();
    let mut decoder = open(&file()).unwrap();
    for (file, expected) in [(&gray[..], Status::Ok), (b"not a texture", Status::BadFile)] {
        assert_eq!(
            unsafe { mipwave_decoder_reset(Some(&mut decoder), file.as_ptr(), file.len()) },
            expected
        );
        let mut texels = [0; 4];
        assert_eq!(
            decode(&mut decoder, &gray, 0, target(&mut texels, rust::Format::R8)),
            Status::Ok
        );
        assert_eq!(texels, [9; 4]);
    }
}

#[test]
fn bad_requests_to_encode_name_their_cause() {
    let (texels, good) = (texels(), mipwave_texture_settings());
    for (settings, words) in [
        (TextureSettings { kind: 3, ..good }, "3 is not a MipwaveKind"),
        (TextureSettings { goal: 6, ..good }, "6 is not a MipwaveGoal"),
        (
            TextureSettings { goal: Goal::MaxError as u32, target: 1.5, ..good },
            "the maximum error must be a whole number from 0 to 255, not 1.5",
        ),
        (TextureSettings { effort: u32::MAX, ..good }, "is not a MipwaveEffort"),
        (TextureSettings { quality: 256 + 50, ..good }, "not 306"),
        (TextureSettings { palette: 2, ..good }, "from 3 to 255"),
        (TextureSettings { palette: 256 + 5, ..good }, "not 261"),
        (TextureSettings { drop_rule: 4, ..good }, "4 is not a MipwaveDropRule"),
        (TextureSettings { drop_rule: 1, drop_amount: -1.0, ..good }, "-1 is not a count"),
        (TextureSettings { drop_rule: 2, drop_amount: 101.0, ..good }, "from 0 to 100%"),
        (TextureSettings { alpha_cutoff: f32::NAN, ..good }, "cutoff"),
    ] {
        assert_fails(encode(&texels, SIZE, 4, settings).unwrap_err(), Status::BadArgument, words);
    }
    let tiny = TextureSettings { goal: Goal::BitsPerTexel as u32, target: 1e-6, ..good };
    assert_fails(encode(&texels, SIZE, 4, tiny).unwrap_err(), Status::OutOfReach, "out of reach");
    assert_fails(encode(&texels, SIZE, 260, good).unwrap_err(), Status::BadArgument, "not 260");
    assert_fails(
        encode(&texels[1..], SIZE, 4, good).unwrap_err(),
        Status::ShortBuffer,
        "8320 are needed",
    );
    let huge = Size { width: u32::MAX, height: u32::MAX };
    assert_fails(encode(&texels, huge, 4, good).unwrap_err(), Status::TooLarge, "32768");
    let null = unsafe { mipwave_texture_encode(ptr::null(), 4, SIZE, 4, Some(&good), None) };
    assert_fails(null, Status::NullPointer, "`texels` is null");
}

#[test]
fn bad_requests_to_decode_name_their_cause() {
    let (mut file, mut texels) = (file(), texels());
    let (mut decoder, good) = (open(&file).unwrap(), target(&mut texels, rust::Format::Rgba8));
    for (mip, target, status, words) in [
        (0, Target { data: ptr::null_mut(), ..good }, Status::NullPointer, "target->data"),
        (0, Target { size: good.size - 1, ..good }, Status::ShortBuffer, "8320 are needed"),
        (0, Target { size: usize::MAX, ..good }, Status::BadArgument, "cannot hold"),
        (0, Target { pitch: 8, ..good }, Status::ShortBuffer, "pitch of 8"),
        (0, Target { pitch: usize::MAX, ..good }, Status::ShortBuffer, "are needed"),
        (0, Target { format: 99, ..good }, Status::BadArgument, "99 is not a MipwaveFormat"),
        (6, good, Status::BadArgument, "no mip 6"),
        (256, good, Status::BadArgument, "no mip 256"),
    ] {
        assert_fails(decode(&mut decoder, &file, mip, target), status, words);
    }
    assert_fails(mipwave_decoder_info(Some(&decoder), None), Status::NullPointer, "`info`");
    assert_fails(
        attempt(|info| mipwave_decoder_info(None, info)).unwrap_err(),
        Status::NullPointer,
        "`decoder`",
    );
    *file.last_mut().unwrap() ^= 1;
    assert_fails(decode(&mut decoder, &file, 0, good), Status::BadFile, "damaged");
    mipwave_decoder_free(Some(decoder));
    mipwave_decoder_free(None);
}
