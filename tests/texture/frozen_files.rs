//! Version 1 is frozen: its files decode to the same texels in every release.

use crate::conformance::{decode_rgba, list_execution_options};
use crate::{frozen, reference, reference_sections};

#[test]
fn version_1_files_decode_to_their_recorded_hashes() {
    for file in frozen::files("textures") {
        file.assert_decodes_to(
            reference::decode(&file.bytes).concat().as_flattened(),
            "the reference",
        );
        for execution in list_execution_options() {
            let mips = decode_rgba(&file.bytes, execution).unwrap().concat();
            file.assert_decodes_to(mips.as_flattened(), &format!("{execution:?}"));
        }
    }
}

/// No set of small files could use every codeword of every code.
#[test]
fn the_built_in_codes_are_unchanged() {
    assert_eq!(crc32fast::hash(reference_sections::BUILT_IN.as_bytes()), 0x5aa4_1df3);
}
