//! Edits one image's entry in `mipwave.toml`, preserving the file's comments and formatting.

use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, Item, RawString, Table, TableLike};

use super::{Config, parse, pattern, resolve_parent, to_config_error};
use crate::error::At;
use crate::files::{read_text, replace_file};
use crate::{Error, FileError, Options};

impl Config {
    /// Merges `changes` into the image's own entry in the nearest `mipwave.toml`, and returns that
    /// file's path. If there is none, it is created in `root`, a directory that contains `image`.
    ///
    /// # Errors
    ///
    /// Fails if `changes` are invalid, or if the file cannot be read, parsed or replaced.
    pub fn save(image: &Path, changes: &Options, root: &Path) -> Result<PathBuf, FileError> {
        changes.validate().at(image)?;
        let image = resolve_parent(image)?;
        let (config, text) = match Self::read_nearest(&image)? {
            Some(config) => {
                let text = config.read_file_text()?;
                (config, text)
            }
            None => {
                let directory = select_config_directory(&image, root)?;
                (Self { directory, ..Self::default() }, String::new())
            }
        };
        let path = config.directory.join(Self::FILE_NAME);
        let text = config.apply_changes(&text, &image, changes).at(&path)?;
        // A symlinked file is edited where it lies, so that the link stays a link.
        let target = if path.is_symlink() { path.canonicalize().at(&path)? } else { path.clone() };
        replace_file(&target, text.as_bytes())?;
        Ok(path)
    }

    /// What [`load_options`](Self::load_options) would return after [`save`](Self::save) with
    /// `changes`. Nothing is written.
    ///
    /// This can differ from `changes.over(load_options(image))`: resetting the `drop` that
    /// displaced a general `lossless` rule puts that rule back in force.
    ///
    /// # Errors
    ///
    /// Fails if `changes` are invalid, or if the file cannot be read or parsed.
    pub fn options_with_changes(image: &Path, changes: &Options) -> Result<Options, FileError> {
        changes.validate().at(image)?;
        let image = resolve_parent(image)?;
        let Some(config) = Self::read_nearest(&image)? else {
            return Ok(*changes);
        };
        let path = config.directory.join(Self::FILE_NAME);
        let text = config.apply_changes(&config.read_file_text()?, &image, changes).at(&path)?;
        let rules = parse(&text).at(&path)?;
        Ok(Self { rules, ..config }.resolve_options(&image))
    }

    fn read_file_text(&self) -> Result<String, FileError> {
        let path = self.directory.join(Self::FILE_NAME);
        read_text(&path).at(&path)
    }

    /// Returns `text`, the content of this file, with `changes` merged into the entry of `image`.
    fn apply_changes(&self, text: &str, image: &Path, changes: &Options) -> Result<String, Error> {
        let relative_path = self.to_relative(image);
        let options = changes.over(self.get_exact_entry(relative_path));
        let mut document = text
            .parse::<DocumentMut>()
            .map_err(|error| to_config_error(text, error.span(), error.message()))?;

        let key = pattern::escape_path(relative_path);
        let is_new_entry = document.get("files").and_then(|files| files.get(&key)).is_none();
        let files = get_or_insert_table(document.as_table_mut(), "files")?;
        write_options(get_or_insert_table(files, &key)?, &options);
        if is_new_entry {
            move_trailing_comments_above(&mut document, &key);
        }

        let edited = document.to_string().replace("\r\n", "\n");
        Ok(if text.contains("\r\n") { edited.replace('\n', "\r\n") } else { edited })
    }
}

/// Returns `root`, or the image's directory if a symlink has led outside `root`.
fn select_config_directory(image: &Path, root: &Path) -> Result<PathBuf, FileError> {
    let root = root.canonicalize().at(root)?;
    Ok(match image.parent() {
        Some(directory) if !directory.starts_with(&root) => directory.to_owned(),
        _ => root,
    })
}

fn get_or_insert_table<'a>(
    parent: &'a mut dyn TableLike,
    key: &str,
) -> Result<&'a mut dyn TableLike, Error> {
    if !parent.contains_key(key) {
        let mut table = Table::new();
        table.set_implicit(true);
        parent.insert(key, Item::Table(table));
    }
    let table = parent.get_mut(key).and_then(Item::as_table_like_mut);
    table.ok_or_else(|| Error::InvalidValue { text: key.into(), expected: "a table".into() })
}

/// Makes `entry` hold exactly `options`. The comments of removed keys move above the last key.
fn write_options(entry: &mut dyn TableLike, options: &Options) {
    let values = toml_edit::ser::to_document(options).expect("options are TOML scalars");
    let stale_keys: Vec<String> = entry
        .iter()
        .filter(|(key, _)| !values.contains_key(key))
        .map(|(key, _)| key.to_owned())
        .collect();
    let comments: String = stale_keys.iter().map(|key| remove_key(entry, key)).collect();

    for (key, item) in values.iter() {
        match (entry.get_mut(key).and_then(Item::as_value_mut), item.as_value()) {
            (Some(old_value), Some(new_value)) => {
                let decor = old_value.decor().clone();
                *old_value = new_value.clone();
                *old_value.decor_mut() = decor;
            }
            _ => _ = entry.insert(key, item.clone()),
        }
    }

    if !comments.is_empty()
        && let Some((mut key, _)) = entry.iter_mut().last()
    {
        let prefix = comments + as_text(key.leaf_decor().prefix());
        key.leaf_decor_mut().set_prefix(prefix);
    }
}

/// Removes `key`, and returns the comments above and beside it, one a line.
fn remove_key(table: &mut dyn TableLike, key: &str) -> String {
    let above = table.key(key).and_then(|key| key.leaf_decor().prefix());
    let beside = table.get(key).and_then(Item::as_value).and_then(|value| value.decor().suffix());
    let comments = [above, beside]
        .into_iter()
        .flat_map(|decor| as_text(decor).lines())
        .filter(|line| line.contains('#'))
        .map(|line| format!("{}\n", line.trim()))
        .collect();
    table.remove(key);
    comments
}

/// Keeps the comments at the end of the file, or a file of only comments, above a new entry.
fn move_trailing_comments_above(document: &mut DocumentMut, key: &str) {
    let comments = as_text(Some(document.trailing())).trim_end().to_owned();
    if !comments.is_empty()
        && let Some(entry) = document["files"][key].as_table_mut()
    {
        entry.decor_mut().set_prefix(format!("{comments}\n\n"));
        entry.set_position(Some(isize::MAX));
        document.set_trailing("");
    }
}

fn as_text(decor: Option<&RawString>) -> &str {
    decor.and_then(RawString::as_str).unwrap_or_default()
}
