//! The overwrite policy and atomic writing.

use std::assert_matches;
use std::fs;
use std::io::Write;
use std::path::Path;

use mipwave_container::FileKind;
use mipwave_io::{Error, Output, Overwrite, is_temp_file};

const TEXTURE: &[u8] = b"\x89MWT new";
const HEIGHTMAP: &[u8] = b"\x89MWH new";
const OTHER: &[u8] = b"\x89PNG new";

fn write(path: &Path, overwrite: Overwrite, content: &[u8]) -> Result<(), Error> {
    let output = Output::new(path, overwrite, &[]);
    output.and_then(|output| output.write_bytes(content)).map_err(|error| error.cause)
}

#[test]
fn only_a_mipwave_file_of_the_same_kind_is_replaced_by_default() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("asset.bytes");
    for existing in [TEXTURE, HEIGHTMAP, OTHER] {
        for content in [TEXTURE, HEIGHTMAP, OTHER] {
            let old_content = &existing[..4];
            fs::write(&path, old_content).unwrap();
            let is_allowed = existing == content && content != OTHER;
            assert_eq!(write(&path, Overwrite::MipwaveFiles, content).is_ok(), is_allowed);
            assert_eq!(fs::read(&path).unwrap(), if is_allowed { content } else { old_content });
            assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);

            write(&path, Overwrite::AnyFile, content).unwrap();
            assert_eq!(fs::read(&path).unwrap(), content);
        }
    }
}

#[test]
fn another_types_extension_is_refused_by_default() {
    let directory = tempfile::tempdir().unwrap();
    for (name, content) in [
        ("a.mwh", TEXTURE),
        ("b.PNG", TEXTURE),
        ("c.ktx2", TEXTURE),
        ("d.mwt", HEIGHTMAP),
        ("e.r16", HEIGHTMAP),
        ("f.mwt", OTHER),
    ] {
        let path = directory.path().join(name);
        let result = write(&path, Overwrite::MipwaveFiles, content);
        assert_matches!(result, Err(Error::WrongExtension { .. }), "{name}");
        assert!(!path.exists());
        write(&path, Overwrite::AnyFile, content).unwrap();
    }
}

#[test]
fn with_kind_refuses_before_anything_is_written() {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("old"), HEIGHTMAP).unwrap();
    let check = |name| {
        let output = Output::new(directory.path().join(name), Overwrite::MipwaveFiles, &[]);
        output.unwrap().with_kind(FileKind::Texture).map_err(|error| error.cause)
    };
    assert_matches!(check("old"), Err(Error::OutputIsOtherKind { found: FileKind::Heightmap }));
    assert_matches!(check("new.mwh"), Err(Error::WrongExtension { .. }));
    assert_matches!(check("new.mwt"), Ok(_));
}

#[test]
fn a_file_that_appears_during_the_work_is_protected() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("out.mwt");
    let output = Output::new(&path, Overwrite::MipwaveFiles, &[]).unwrap();
    fs::write(&path, "notes").unwrap();
    assert_matches!(output.write_bytes(TEXTURE).unwrap_err().cause, Error::OutputExists);
    assert_eq!(fs::read(&path).unwrap(), b"notes");
}

#[test]
fn an_input_or_a_directory_is_never_replaced() {
    let directory = tempfile::tempdir().unwrap();
    let [input, alias] = ["in", "alias"].map(|name| directory.path().join(name));
    fs::write(&input, TEXTURE).unwrap();
    fs::hard_link(&input, &alias).unwrap();
    for path in [&input, &alias] {
        let error = Output::new(path, Overwrite::AnyFile, &[&input]).unwrap_err();
        assert_matches!(error.cause, Error::OutputIsInput);
    }
    assert_matches!(write(directory.path(), Overwrite::AnyFile, OTHER), Err(Error::NotAFile));
}

#[test]
fn a_failed_write_keeps_the_old_file_and_removes_the_temp_file() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("out");
    fs::write(&path, b"old").unwrap();
    let count_temp_files = || {
        let entries = fs::read_dir(&directory).unwrap();
        entries.filter(|entry| is_temp_file(entry.as_ref().unwrap().path())).count()
    };
    let result = Output::new(&path, Overwrite::AnyFile, &[]).unwrap().write(|file| {
        file.write_all(&[0; 100_000])?;
        assert_eq!(count_temp_files(), 1);
        Err(Error::Truncated)
    });
    assert_eq!(result.unwrap_err().path, path);
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(count_temp_files(), 0);
}

#[test]
fn a_missing_directory_is_reported_before_the_work() {
    let directory = tempfile::tempdir().unwrap();
    let get_error =
        |name| Output::new(directory.path().join(name), Overwrite::AnyFile, &[]).unwrap_err().cause;
    assert_matches!(get_error("missing/out"), Error::DirectoryNotFound);
    assert_matches!(get_error("missing/"), Error::NotAFile);
}

#[cfg(unix)]
#[test]
fn a_symlinks_target_is_never_written() {
    let directory = tempfile::tempdir().unwrap();
    let [existing, missing] =
        ["existing.mwt", "missing.mwt"].map(|name| directory.path().join(name));
    fs::write(&existing, b"\x89MWT old").unwrap();
    for target in [&existing, &missing] {
        let link = target.with_added_extension("mwt");
        std::os::unix::fs::symlink(target, &link).unwrap();
        let result = write(&link, Overwrite::MipwaveFiles, TEXTURE);
        assert_matches!(result, Err(Error::OutputIsSymlink));
        write(&link, Overwrite::AnyFile, TEXTURE).unwrap();
        assert!(!link.is_symlink());
        assert_eq!(fs::read(&link).unwrap(), TEXTURE);
    }
    assert_eq!(fs::read(&existing).unwrap(), b"\x89MWT old");
    assert!(!missing.exists());
}

#[cfg(unix)]
#[test]
fn permissions_follow_the_umask_or_the_replaced_file() {
    use std::os::unix::fs::PermissionsExt;

    let directory = tempfile::tempdir().unwrap();
    let [reference, path] = ["reference", "out"].map(|name| directory.path().join(name));
    let get_mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    fs::write(&reference, OTHER).unwrap();
    write(&path, Overwrite::MipwaveFiles, OTHER).unwrap();
    assert_eq!(get_mode(&path), get_mode(&reference));

    fs::set_permissions(&path, PermissionsExt::from_mode(0o440)).unwrap();
    assert_matches!(write(&path, Overwrite::AnyFile, OTHER), Err(Error::ReadOnly));
    fs::set_permissions(&path, PermissionsExt::from_mode(0o660)).unwrap();
    write(&path, Overwrite::AnyFile, OTHER).unwrap();
    assert_eq!(get_mode(&path), 0o660);
}
