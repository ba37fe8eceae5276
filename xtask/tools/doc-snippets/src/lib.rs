//! Compiles the Rust examples in `docs/`, without running them: `cargo check -p doc-snippets`.
//!
//! Each page becomes a module, and each `rust` code block a function that is named after its line.
//! An example may use `?`, the variables of `preludes/common.rs`, and the imports and variables of
//! `preludes/PAGE.rs`.

#![allow(unused, clippy::all, reason = "examples are fragments")]

/// Stands for a value that an example takes from the surrounding program.
fn placeholder<T>() -> T {
    unreachable!("the examples are not run")
}

include!(concat!(env!("OUT_DIR"), "/pages.rs"));
