//! Converts between a model's URIs and paths relative to the source directory, or embedded data.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use data_url::DataUrl;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::batch::error::BuildError;
use crate::batch::scan::SourceTree;
use crate::files::{is_hidden, to_slash};

/// Everything but the path separator and the unreserved characters of RFC 3986.
const ESCAPED_CHARACTERS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Finds the file that `uri` names in the model at `model_path`. Returns `None` for embedded data
/// and remote resources.
///
/// Exporters on Windows and macOS write backslashes and the wrong letter case, so both are accepted.
pub fn resolve_uri(
    tree: &SourceTree,
    model_path: &Path,
    uri: &str,
) -> Result<Option<PathBuf>, BuildError> {
    let Some(path) = parse_uri(model_path, uri)? else { return Ok(None) };
    if tree.files.contains_key(&path) {
        return Ok(Some(path));
    }
    if tree.is_excluded(&path) {
        return Err(BuildError::UriExcluded { path: to_slash(&path) });
    }
    if path.ancestors().any(is_hidden) {
        return Err(BuildError::UriHidden { path: to_slash(&path) });
    }
    match tree.find_ignoring_case(&path) {
        [] => Err(BuildError::UriNotFound { uri: uri.into() }),
        [file] => Ok(Some(file.clone())),
        _ => Err(BuildError::UriAmbiguous { uri: uri.into() }),
    }
}

/// Like [`resolve_uri`], but returns the path as `uri` spells it, whether or not it exists.
pub fn parse_uri(model_path: &Path, uri: &str) -> Result<Option<PathBuf>, BuildError> {
    let outside = || BuildError::UriOutsideSourceDirectory { uri: uri.into() };
    match parse_scheme(uri) {
        // A scheme of one letter is a Windows drive.
        Some(scheme) if scheme.len() == 1 || scheme.eq_ignore_ascii_case("file") => {
            return Err(outside());
        }
        Some(_) => return Ok(None),
        None => {}
    }
    let decoded = percent_decode_str(uri).decode_utf8_lossy();
    if decoded.starts_with(['/', '\\']) {
        return Err(outside());
    }
    let mut path = model_path.parent().unwrap_or(model_path).to_owned();
    for segment in decoded.split(['/', '\\']) {
        match segment {
            "" | "." => {}
            ".." if path.pop() => {}
            ".." => return Err(outside()),
            name => path.push(name),
        }
    }
    Ok(Some(path))
}

/// The URI by which the model at `model_path` refers to `path`.
pub fn format_uri(model_path: &Path, path: &Path) -> String {
    let relative = model_path.parent().and_then(|directory| pathdiff::diff_paths(path, directory));
    utf8_percent_encode(&to_slash(relative.as_deref().unwrap_or(path)), ESCAPED_CHARACTERS)
        .to_string()
}

pub fn is_data_uri(uri: &str) -> bool {
    parse_scheme(uri).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data"))
}

/// The media type that a `data:` URI declares, without its parameters.
pub fn parse_data_uri_type(uri: &str) -> Option<&str> {
    uri.split([':', ';', ',']).nth(1).filter(|_| is_data_uri(uri))
}

/// Returns `None` if `uri` has another scheme. `pointer` names the URI's owner in an error.
pub fn decode_data_uri(uri: &str, pointer: &str) -> Result<Option<Vec<u8>>, BuildError> {
    if !is_data_uri(uri) {
        return Ok(None);
    }
    let to_error = |reason: String| BuildError::InvalidDataUri { pointer: pointer.into(), reason };
    let url = DataUrl::process(uri).map_err(|error| to_error(error.to_string()))?;
    let (bytes, _) = url.decode_to_vec().map_err(|error| to_error(error.to_string()))?;
    Ok(Some(bytes))
}

pub fn encode_data_uri(media_type: &str, bytes: &[u8]) -> String {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes))
}

fn parse_scheme(uri: &str) -> Option<&str> {
    let (scheme, _) = uri.split_once(':')?;
    let is_valid = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
        && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    is_valid.then_some(scheme)
}
