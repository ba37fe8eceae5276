//! The texture codec's kernels, and the codec as a whole.

use criterion::Criterion;
use fearless_simd::{dispatch, i16x32};
use mipwave::texture::{
    Channels, Decoder, Encoder, ExecutionOptions, Format, Image, Settings, Target,
};
use mipwave::{Extent, Limits, MipLevel};
use mipwave_entropy::{Code, DecodeTable, EncodeTable, StreamReader, StreamWriter, histogram};
use mipwave_haar::rows::{Coefficients, ParentRows, Predictor, Quads};

use crate::levels;

const GROUP_COUNT: usize = 16;
const GROUP_TEXELS: usize = 4 * 32;

pub fn bench(criterion: &mut Criterion) {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/bricks_albedo.png");
    let bricks = mipwave::io::read_image(path, &Limits::default()).unwrap();
    bench_haar(criterion, bricks.texels());
    bench_huffman(criterion, bricks.texels());
    bench_codec(criterion, bricks.extent(), bricks.texels());
}

fn bench_haar(criterion: &mut Criterion, bytes: &[u8]) {
    let samples: Vec<i16> = bytes.iter().map(|&byte| i16::from(byte) << 4).collect();
    let segments = samples.as_chunks().0.as_chunks().0;
    let mut output = [[[[0; 32]; 2]; 2]; GROUP_COUNT];
    levels::bench(criterion, "haar split", GROUP_COUNT * GROUP_TEXELS, |level| {
        let mut details = [[[0; 32]; 3]; GROUP_COUNT];
        dispatch!(level, simd => for (details, [top, bottom]) in details.iter_mut().zip(segments.as_chunks().0) {
            let [h, v, d] = Quads::<i16x32<_>>::load(simd, [top, bottom]).forward().details;
            *details = [*h, *v, *d];
        });
        details
    });

    let parents = ParentRows([&samples, &samples[768..], &samples[1536..]]);
    for (name, predictor) in [
        ("haar merge, linear", Predictor::Linear { gain: 64, cross: 16 }),
        ("haar merge, limited", Predictor::Limited { gain: 56, scale: 170, slack: 0 }),
    ] {
        levels::bench(criterion, name, GROUP_COUNT * GROUP_TEXELS, |level| {
            let predictor = std::hint::black_box(predictor);
            dispatch!(level, simd => predictor.predict_row(simd, parents, GROUP_COUNT, #[inline(always)] |group, predicted: Coefficients<i16x32<_>>| {
                predicted.inverse().store(output[group].each_mut());
            }));
            std::hint::black_box(&output);
        });
    }
}

fn bench_huffman(criterion: &mut Criterion, bytes: &[u8]) {
    let symbols: Vec<u8> = bytes.array_windows().map(|&[a, _, _, b]| b.wrapping_sub(a)).collect();
    let code = Code::fit(&histogram(&symbols));
    let mut writer = StreamWriter::for_symbols(symbols.len());
    writer.write(&EncodeTable::new(&code), &symbols);
    let streams = writer.finish();
    let coded = streams.concat();
    let lengths: Vec<_> = streams.iter().map(Vec::len).collect();
    let table = DecodeTable::new(&code);
    let mut output = vec![0; symbols.len()];
    levels::bench(criterion, "huffman decode", symbols.len(), |level| {
        let mut reader = StreamReader::new(&coded, &lengths).unwrap();
        dispatch!(level, _ => reader.read(&table, &mut output));
        reader.finish().unwrap();
    });
}

fn bench_codec(criterion: &mut Criterion, extent: Extent, rgb: &[u8]) {
    let image = Image::new(extent, Channels::Rgb, rgb).unwrap();
    let texel_count = extent.area() as usize;
    let encode = |execution| {
        Encoder::new(Settings::default()).with_execution(execution).encode(&image).unwrap().bytes
    };
    levels::bench(criterion, "texture encode", texel_count, |simd| {
        encode(ExecutionOptions { simd, threads: false })
    });

    let file = encode(ExecutionOptions::single_threaded());
    let mut rgba = vec![0; 4 * texel_count];
    levels::bench(criterion, "texture decode", texel_count, |simd| {
        let mut decoder =
            Decoder::new(&file).unwrap().with_execution(ExecutionOptions { simd, threads: false });
        decoder.decode_mip(&file, MipLevel::FULL, Target::new(&mut rgba, Format::Rgba8)).unwrap();
    });
}
