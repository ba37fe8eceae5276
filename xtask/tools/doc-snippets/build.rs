//! Extracts the Rust code blocks of `docs/*.md` into a module for each page.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

const DOCS_DIRECTORY: &str = "../../../docs";
const PRELUDE_DIRECTORY: &str = "preludes";

struct Snippet {
    line_number: usize,
    code: String,
}

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed={DOCS_DIRECTORY}");
    println!("cargo::rerun-if-changed={PRELUDE_DIRECTORY}");
    let output_directory = PathBuf::from(env::var_os("OUT_DIR").context("OUT_DIR is not set")?);
    let mut modules = String::new();
    for entry in fs::read_dir(DOCS_DIRECTORY)? {
        let path = entry?.path();
        let Some(page) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".md"))
        else {
            continue;
        };
        let snippets = extract_snippets(&fs::read_to_string(&path)?);
        if !snippets.is_empty() {
            let module_path = output_directory.join(format!("{page}.md.rs"));
            fs::write(&module_path, generate_module(page, &snippets)?)?;
            writeln!(modules, "#[path = {module_path:?}] mod r#{};", page.replace('-', "_"))?;
        }
    }
    ensure!(!modules.is_empty(), "{DOCS_DIRECTORY} has no Rust code blocks");
    Ok(fs::write(output_directory.join("pages.rs"), modules)?)
}

fn extract_snippets(markdown: &str) -> Vec<Snippet> {
    let mut snippets = Vec::new();
    let mut current = None;
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        match (event, &mut current) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), _)
                if info.split(',').next() == Some("rust") =>
            {
                let line_number = markdown[..range.start].matches('\n').count() + 1;
                current = Some(Snippet { line_number, code: String::new() });
            }
            (Event::Text(text), Some(snippet)) => snippet.code.push_str(&text),
            (Event::End(TagEnd::CodeBlock), _) => snippets.extend(current.take()),
            _ => {}
        }
    }
    snippets
}

/// Each snippet has a block of its own, so its imports may repeat those of the preludes.
fn generate_module(page: &str, snippets: &[Snippet]) -> Result<String> {
    let mut prelude = String::new();
    for name in ["common", page] {
        let path = Path::new(PRELUDE_DIRECTORY).join(format!("{name}.rs"));
        if path.exists() {
            prelude += &fs::read_to_string(path)?;
        }
    }
    let mut module = String::from("use crate::placeholder;\n");
    for Snippet { line_number, code } in snippets {
        writeln!(module, "fn line_{line_number}() -> Result<(), Box<dyn std::error::Error>> {{")?;
        writeln!(module, "{prelude}{{\n{code}}};\nOk(())\n}}")?;
    }
    Ok(module)
}
