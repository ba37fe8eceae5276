//! `mipwave.toml`: the settings, exclusions and copy list for the files in and below its directory.

mod pattern;
mod save;

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use mipwave::io::has_image_extension;
use serde::{Deserialize, Deserializer};

use self::pattern::{Pattern, PatternList};
use crate::error::At;
use crate::files::read_text;
use crate::{Error, FileError, Options};

/// The rules of one `mipwave.toml`. Each file follows the nearest one, and no other.
#[derive(Clone, Debug, Default)]
pub struct Config {
    /// Absolute, like every path that is matched.
    directory: PathBuf,
    rules: Rules,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Rules {
    exclude: PatternList,
    copy: PatternList,
    defaults: ValidatedOptions,
    files: FileRules,
}

/// The `files` table. `patterns` holds the keys of `options`, in the same order.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "IndexMap<Pattern, ValidatedOptions>")]
struct FileRules {
    patterns: PatternList,
    options: IndexMap<Pattern, ValidatedOptions>,
}

/// Options that are validated during parsing, so that an error can name their line.
#[derive(Clone, Copy, Debug, Default)]
struct ValidatedOptions(Options);

impl Config {
    /// The name of the configuration file.
    pub const FILE_NAME: &str = "mipwave.toml";

    /// Returns the options for `image` from the nearest `mipwave.toml` in its directory or above.
    ///
    /// # Errors
    ///
    /// Fails if the image's directory does not exist, or that file is unreadable or invalid.
    pub fn load_options(image: impl AsRef<Path>) -> Result<Options, FileError> {
        let image = resolve_parent(image.as_ref())?;
        Ok(Self::read_nearest(&image)?.unwrap_or_default().resolve_options(&image))
    }

    /// Reads the file in `directory` or in its nearest ancestor that has one.
    pub(crate) fn read_nearest(directory: &Path) -> Result<Option<Self>, FileError> {
        directory.ancestors().find_map(|ancestor| Self::read(ancestor).transpose()).transpose()
    }

    /// Reads the file in `directory` itself.
    pub(crate) fn read(directory: &Path) -> Result<Option<Self>, FileError> {
        let path = directory.join(Self::FILE_NAME);
        if !path.is_file() {
            return Ok(None);
        }
        let rules = parse(&read_text(&path).at(&path)?).at(&path)?;
        Ok(Some(Self { directory: directory.to_owned(), rules }))
    }

    pub(crate) fn excludes(&self, path: &Path) -> bool {
        self.rules.exclude.is_match(self.to_relative(path))
    }

    /// Whether the `copy` list selects `path`. It selects an image only by a pattern that names the
    /// image's extension, so that `copy = ["levels/"]` publishes no source image.
    pub(crate) fn copies(&self, path: &Path) -> bool {
        let patterns = &self.rules.copy;
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        let selects =
            |index| !has_image_extension(path) || patterns.names_extension(index, &extension);
        !path.ends_with(Self::FILE_NAME)
            && patterns.find_covering(self.to_relative(path)).into_iter().any(selects)
    }

    /// Later patterns override earlier ones, and the entry with the file's exact path overrides all.
    pub(crate) fn resolve_options(&self, path: &Path) -> Options {
        let path = self.to_relative(path);
        let FileRules { patterns, options } = &self.rules.files;
        let matching = patterns.find_covering(path).into_iter().map(|index| options[index].0);
        let layers = matching.chain([self.get_exact_entry(path)]);
        layers.fold(self.rules.defaults.0, |lower, upper| upper.over(lower))
    }

    fn get_exact_entry(&self, relative: &Path) -> Options {
        let key = pattern::escape_path(relative);
        self.rules.files.options.get(key.as_str()).map(|options| options.0).unwrap_or_default()
    }

    fn to_relative<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.directory).unwrap_or(path)
    }
}

/// Makes `file` absolute, resolving symbolic links in every component but the last.
fn resolve_parent(file: &Path) -> Result<PathBuf, FileError> {
    let absolute = std::path::absolute(file).at(file)?;
    let directory = absolute.parent().unwrap_or(&absolute).canonicalize().at(file)?;
    Ok(directory.join(file.file_name().unwrap_or_default()))
}

fn parse(text: &str) -> Result<Rules, Error> {
    toml_edit::de::from_str(text)
        .map_err(|error| to_config_error(text, error.span(), error.message()))
}

fn to_config_error(text: &str, span: Option<std::ops::Range<usize>>, message: &str) -> Error {
    let preceding = text.bytes().take(span.map_or(0, |span| span.start));
    let line = 1 + preceding.filter(|&byte| byte == b'\n').count();
    Error::InvalidConfig { line, reason: message.trim_end().replace('\n', "; ") }
}

impl TryFrom<IndexMap<Pattern, ValidatedOptions>> for FileRules {
    type Error = globset::Error;

    fn try_from(options: IndexMap<Pattern, ValidatedOptions>) -> Result<Self, Self::Error> {
        Ok(Self { patterns: Vec::from_iter(options.keys().cloned()).try_into()?, options })
    }
}

impl<'de> Deserialize<'de> for ValidatedOptions {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let options = Options::deserialize(deserializer)?;
        options.validate().map_err(serde::de::Error::custom)?;
        Ok(Self(options))
    }
}
