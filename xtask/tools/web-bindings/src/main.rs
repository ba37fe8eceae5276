//! Generates the JavaScript bindings of `mipwave-wasm`.
//!
//! `web-bindings MODULE STEM [ENCODER]...` writes `STEM.js`, `STEM.d.ts` and `STEM.wasm`. The last
//! lacks each `ENCODER`, a module of `mipwave-blocks`. `MODULE` must have its function names.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use walrus::Module;
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [module, stem, removed_encoders @ ..] = &arguments[..] else {
        bail!("usage: web-bindings MODULE STEM [ENCODER]...")
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).no_modules(true)?.typescript(true).omit_default_module_path(true);
    let mut output =
        bindgen.remove_name_section(true).remove_producers_section(true).generate_output()?;
    for encoder in removed_encoders {
        remove_functions(output.wasm_mut(), &format!("mipwave_blocks::{encoder}::"))?;
    }
    walrus::passes::gc::run(output.wasm_mut());

    // wasm-bindgen's ES module holds one instance for ever. Its script, wrapped in a function,
    // gives each caller an instance whose memory the garbage collector can free.
    let script = format!(
        "export function instantiate(module) {{\n{}\n\
         const {{ memory }} = wasm_bindgen.initSync({{ module }});\n\
         return {{ ...wasm_bindgen, memory }};\n}}\n",
        output.js()
    );
    let declarations = format!(
        "{}\nexport type {{ wasm_bindgen as Wasm }};\n\
         export function instantiate(module: WebAssembly.Module):\n\
         typeof wasm_bindgen & {{ memory: WebAssembly.Memory }};\n",
        output.ts().context("wasm-bindgen generated no declarations")?
    );
    let stem = Path::new(stem);
    fs::write(stem.with_extension("js"), script)?;
    fs::write(stem.with_extension("d.ts"), declarations)?;
    Ok(fs::write(stem.with_extension("wasm"), output.wasm_mut().emit_wasm())?)
}

/// Replaces the body of each function whose name starts with `prefix` by a trap.
///
/// Cargo features would give the same result, but with a build of the codec for each variant.
fn remove_functions(module: &mut Module, prefix: &str) -> Result<()> {
    let mut removed_count = 0;
    for function in module.funcs.iter_mut() {
        if function.name.as_ref().is_some_and(|name| name.starts_with(prefix)) {
            let mut body = function.kind.unwrap_local_mut().builder_mut().func_body();
            body.instrs_mut().clear();
            body.unreachable();
            removed_count += 1;
        }
    }
    ensure!(removed_count > 0, "no function's name starts with `{prefix}`");
    Ok(())
}
