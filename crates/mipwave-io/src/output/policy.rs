//! The overwrite policy: which file may be replaced by which content, and under which name.

use std::fs::{File, Permissions};
use std::io::{self, Read};
use std::path::Path;

use mipwave_container::FileKind;

use crate::Error;
use crate::extension::{self, OTHER_EXTENSIONS};

/// Which existing files an [`Output`](crate::Output) may replace.
///
/// Under neither policy is an input, a read-only file or a symlink's target written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Overwrite {
    /// A texture replaces only a regular `.mwt` file and a heightmap only a regular `.mwh` file,
    /// as their signatures show; other content replaces nothing. The extension of another file
    /// type is refused too.
    #[default]
    MipwaveFiles,
    /// Any regular file, under any name. A symlink is itself replaced.
    AnyFile,
}

/// The type of the content that is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Content {
    /// Not written yet.
    Unknown,
    Mipwave(FileKind),
    Other,
}

impl Content {
    pub fn detect(file: impl Read) -> io::Result<Self> {
        let mut signature = Vec::new();
        file.take(4).read_to_end(&mut signature)?;
        Ok(FileKind::sniff(&signature).map_or(Self::Other, Self::Mipwave))
    }
}

impl Overwrite {
    /// Checks that `content` may be written to `path`. Returns the permissions of the regular file
    /// that it replaces, if there is one.
    pub(super) fn check(self, path: &Path, content: Content) -> Result<Option<Permissions>, Error> {
        let replaced = self.check_existing_file(path, content)?;
        if self == Self::MipwaveFiles {
            check_extension(path, content)?;
        }
        Ok(replaced)
    }

    fn check_existing_file(
        self,
        path: &Path,
        content: Content,
    ) -> Result<Option<Permissions>, Error> {
        if path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(Error::NotAFile);
        }
        let existing = match path.symlink_metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            metadata => metadata?,
        };
        // Devices such as /dev/stdout are symlinks too, and must not be replaced.
        if existing.is_symlink() && path.parent() != Some(Path::new("/dev")) {
            return if self == Self::AnyFile { Ok(None) } else { Err(Error::OutputIsSymlink) };
        }
        if !existing.is_file() {
            return Err(Error::NotAFile);
        }
        if self == Self::MipwaveFiles {
            let Content::Mipwave(found) = Content::detect(File::open(path)?)? else {
                return Err(Error::OutputExists);
            };
            if content != Content::Unknown && content != Content::Mipwave(found) {
                return Err(Error::OutputIsOtherKind { found });
            }
        }
        // A rename would succeed, but version control systems lock a file by making it read-only.
        if existing.permissions().readonly() {
            return Err(Error::ReadOnly);
        }
        Ok(Some(existing.permissions()))
    }
}

fn check_extension(path: &Path, content: Content) -> Result<(), Error> {
    let extension = extension::to_lowercase(path);
    let named = match extension.as_str() {
        "mwt" => Content::Mipwave(FileKind::Texture),
        "mwh" => Content::Mipwave(FileKind::Heightmap),
        other if OTHER_EXTENSIONS.iter().any(|group| group.contains(&other)) => Content::Other,
        _ => return Ok(()),
    };
    match content {
        _ if content == named => Ok(()),
        Content::Unknown => Ok(()),
        Content::Mipwave(kind) => Err(Error::WrongExtension { extension, content: Some(kind) }),
        Content::Other => Err(Error::WrongExtension { extension, content: None }),
    }
}
