//! Any code and any streams decode without a panic, and any symbols survive a round trip.

#![no_main]

use mipwave_entropy::{
    Code, DecodeTable, EncodeTable, STREAM_COUNT, StreamReader, StreamWriter, compress, decompress,
    histogram,
};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&[mode, run_len], rest)) = data.split_first_chunk() else { return };
    let run_len = 1 + usize::from(run_len);
    match mode % 16 {
        // Fitting a code is slow, so most inputs skip it.
        0 => round_trip(&Code::fit(&histogram(rest)), rest, run_len),
        1 => assert_eq!(decompress(&compress(rest)).as_deref(), Ok(rest)),
        2 => assert!(decompress(rest).unwrap_or_default().len() <= 8 * rest.len()),
        _ => _ = decode(rest, run_len),
    }
});

/// `data` is a packed code, a count of streams, the lengths of all but the last, and the streams.
fn decode(data: &[u8], run_len: usize) -> Option<()> {
    let (code, code_len) = Code::unpack(data).ok()?;
    assert_eq!(Code::unpack(&code.pack()).unwrap().0, code);

    let (&count, rest) = data[code_len..].split_first()?;
    let (lengths, bytes) = rest.split_at_checked(usize::from(count) % (STREAM_COUNT + 1))?;
    let mut lengths: Vec<usize> = lengths.iter().map(|&length| length.into()).collect();
    lengths.push(bytes.len().wrapping_sub(lengths.iter().sum()));

    let mut reader = StreamReader::new(bytes, &lengths).ok()?;
    let mut symbols = vec![0; 3 * run_len];
    let table = DecodeTable::new(&code);
    symbols.chunks_mut(run_len).for_each(|run| reader.read(&table, run));
    round_trip(&code, &symbols, run_len);
    reader.finish().ok()
}

fn round_trip(code: &Code, symbols: &[u8], run_len: usize) {
    let encode_table = EncodeTable::new(code);
    let decode_table = DecodeTable::new(code);
    let mut writer = StreamWriter::for_symbols(symbols.len());
    symbols.chunks(run_len).for_each(|run| writer.write(&encode_table, run));
    let streams = writer.finish();

    let bytes = streams.concat();
    let lengths: Vec<_> = streams.iter().map(Vec::len).collect();
    let mut reader = StreamReader::new(&bytes, &lengths).unwrap();
    let mut decoded = vec![0; symbols.len()];
    decoded.chunks_mut(run_len).for_each(|run| reader.read(&decode_table, run));
    assert_eq!(reader.finish(), Ok(()));
    assert_eq!(decoded, symbols);
}
