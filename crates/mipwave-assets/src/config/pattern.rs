//! Case-insensitive glob patterns, anchored as in `.gitignore`.

use std::borrow::Borrow;
use std::hash::{Hash, Hasher};
use std::path::Path;

use globset::{Glob, GlobBuilder, GlobSet};
use serde::Deserialize;

use crate::files::{fold_case, to_slash};

/// Patterns are equal if their text is.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern {
    text: String,
    /// Case-folded, because `globset` can look up only case-sensitive globs in a hash table.
    glob: Glob,
}

#[derive(Debug, thiserror::Error)]
pub enum PatternError {
    #[error(transparent)]
    Glob(#[from] globset::Error),
    #[error("the pattern {0:?} has a control character; write / for a backslash in double quotes")]
    ControlCharacter(String),
    #[error("the pattern `{0}` is outside the directory of mipwave.toml")]
    OutsideDirectory(String),
}

/// The text of the pattern that matches `relative` and no other path.
pub fn escape_path(relative: &Path) -> String {
    format!("/{}", globset::escape(&to_slash(relative)))
}

impl TryFrom<String> for Pattern {
    type Error = PatternError;

    fn try_from(text: String) -> Result<Self, PatternError> {
        // TOML reads "art\textures" with a tab. A saved path starts with a slash, and is exact.
        if text.contains(char::is_control) && !text.starts_with('/') {
            return Err(PatternError::ControlCharacter(text));
        }
        let folded = fold_case(&text).replace('\\', "/");
        let segments: Vec<_> =
            folded.split('/').filter(|&segment| !matches!(segment, "" | ".")).collect();
        let has_drive_letter = folded.get(1..3) == Some(":/");
        if has_drive_letter || segments.contains(&"..") {
            return Err(PatternError::OutsideDirectory(text));
        }
        let is_anchored = folded.trim_end_matches('/').contains('/');
        let glob = format!("{}{}", if is_anchored { "" } else { "**/" }, segments.join("/"));
        Ok(Self { glob: GlobBuilder::new(&glob).literal_separator(true).build()?, text })
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Pattern {}

impl Hash for Pattern {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

impl Borrow<str> for Pattern {
    fn borrow(&self) -> &str {
        &self.text
    }
}

/// A list of patterns in which a literal path, however many there are, is matched in constant time.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Vec<Pattern>")]
pub struct PatternList {
    patterns: Vec<Pattern>,
    globs: GlobSet,
}

impl PatternList {
    /// Whether a pattern matches `relative` itself.
    pub fn is_match(&self, relative: &Path) -> bool {
        self.globs.is_match(fold_case(&to_slash(relative)))
    }

    /// The indices of the patterns that match `relative` or one of its ancestors, in ascending order.
    pub fn find_covering(&self, relative: &Path) -> Vec<usize> {
        let folded = fold_case(&to_slash(relative));
        let paths = Path::new(&folded).ancestors();
        let mut indices: Vec<_> = paths.flat_map(|path| self.globs.matches(path)).collect();
        indices.sort_unstable();
        indices.dedup();
        indices
    }

    /// Whether the pattern at `index` contains `extension` after a dot in its last segment.
    pub fn names_extension(&self, index: usize, extension: &str) -> bool {
        let name = self.patterns[index].glob.glob().rsplit('/').next().unwrap_or_default();
        name.rsplit_once('.').is_some_and(|(_, suffix)| suffix.contains(&fold_case(extension)))
    }
}

impl TryFrom<Vec<Pattern>> for PatternList {
    type Error = globset::Error;

    fn try_from(patterns: Vec<Pattern>) -> Result<Self, Self::Error> {
        Ok(Self { globs: GlobSet::new(patterns.iter().map(|pattern| &pattern.glob))?, patterns })
    }
}
