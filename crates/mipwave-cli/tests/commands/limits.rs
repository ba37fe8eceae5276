//! Too little memory, a full disk, a read-only directory, a closed pipe and an interruption.

use std::collections::BTreeMap;
use std::fs;
use std::io::Cursor;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::Command;

use image::{ImageFormat, RgbImage};
use mipwave::{Extent, FileKind};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::sandbox::Sandbox;

/// Every command that writes, with `OUT` for the directory that it writes in.
const WRITING_COMMANDS: [&str; 15] = [
    "encode art/foliage_cutout.png -o OUT/a.mwt",
    "encode art -o OUT",
    "decode a.mwt -o OUT/a.png",
    "decode a.mwt -o OUT/a.ktx2",
    "decode a.mwt -o OUT/a.dds",
    "compare art/foliage_cutout.png a.mwt --picture OUT/sheet.png",
    "walk textures --textures 2 --plot OUT/walk.svg",
    "height encode terrain_129x129.r32 -o OUT/a.mwh",
    "height decode a.mwh -o OUT/a.r32",
    "height decode a.mwh -o OUT/a.exr",
    "height decode a.mwh -o OUT/a.tif",
    "height decode a.mwh -o OUT/a.r16",
    "height decode a.mwh -o OUT/heights.png",
    "height decode a.mwh -o OUT/heights.ktx2",
    "height compare terrain_129x129.r32 a.mwh --picture OUT/errors.png",
];

fn create_sandbox() -> Sandbox {
    let sandbox = Sandbox::with_fixtures(&["foliage_cutout.png", "terrain_129x129.r32"]);
    sandbox.write("art/foliage_cutout.png", sandbox.read("foliage_cutout.png"));
    sandbox.ok("encode foliage_cutout.png -o a.mwt");
    sandbox.write("textures/a.mwt", sandbox.read("a.mwt"));
    sandbox.ok("height encode terrain_129x129.r32 -o a.mwh");
    fs::create_dir(sandbox.path("out")).unwrap();
    sandbox
}

/// `mipwave` under one limit, given as the shell's `ulimit` takes it.
pub fn with_ulimit(limit: &str, sandbox: &Sandbox, arguments: &str) -> Command {
    let mut command = Command::new("sh");
    command.current_dir(sandbox.path("")).args(["-c", &format!("ulimit {limit} && exec \"$@\"")]);
    command.args(["sh", env!("CARGO_BIN_EXE_mipwave")]).args(arguments.split(' '));
    command
}

/// `mipwave` as a user who can read the sandbox, but cannot write in its `directory`.
pub fn without_write_access(directory: &str, sandbox: &Sandbox, arguments: &str) -> Command {
    const NOBODY: u32 = 65534;
    // A copy, since that user may not get into the build directory.
    let script = "cp \"$0\" mipwave && chmod -R a+rX . && chmod a-w \"$1\"";
    let mut prepare = Command::new("sh");
    prepare.current_dir(sandbox.path("")).args([
        "-c",
        script,
        env!("CARGO_BIN_EXE_mipwave"),
        directory,
    ]);
    assert!(prepare.status().unwrap().success());

    let mut command = Command::new(sandbox.path("mipwave"));
    command.current_dir(sandbox.path("")).args(arguments.split(' '));
    if sandbox.path("").metadata().unwrap().uid() == 0 {
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

/// Lets the sandbox remove the `directory`.
pub fn restore_write_access(directory: &str, sandbox: &Sandbox) {
    fs::set_permissions(sandbox.path(directory), PermissionsExt::from_mode(0o755)).unwrap();
}

/// The first line of a command that must fail, and not by a signal or a panic.
#[track_caller]
fn get_first_error(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let text = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1), "{command:?} printed: {text}");
    text.lines().next().unwrap().to_owned()
}

/// Every file but the journal that a directory build locks, with its content.
fn read_directory(directory: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = directory.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths
        .filter(|path| !path.ends_with(".mipwave-build.journal"))
        .map(|path| (path.clone(), fs::read(path).unwrap()))
        .collect()
}

#[test]
fn a_full_disk_leaves_no_new_file_and_every_old_one() {
    let sandbox = create_sandbox();
    let old = ["foliage_cutout.mwt", "a.mwt", "a.png", "a.ktx2", "sheet.png", "a.mwh", "a.exr"];
    old.iter().for_each(|name| sandbox.write(&format!("out/{name}"), "old"));
    let before = read_directory(&sandbox.path("out"));
    // File size limits of 0 bytes and of one block.
    for limit in ["-f 0", "-f 1"] {
        for writer in WRITING_COMMANDS {
            let arguments = writer.replace("OUT", "out") + " --force";
            let error = get_first_error(&mut with_ulimit(limit, &sandbox, &arguments));
            assert!(error.starts_with("error: out/") && error.contains("too large"), "{error}");
            assert!(read_directory(&sandbox.path("out")) == before, "{writer}");
        }
    }
}

#[test]
fn a_read_only_directory_is_named_as_the_cause() {
    let sandbox = create_sandbox();
    for writer in WRITING_COMMANDS {
        let error = get_first_error(&mut without_write_access(
            "out",
            &sandbox,
            &writer.replace("OUT", "out"),
        ));
        assert!(error.starts_with("error: out/"), "{error}");
        assert!(error.contains("Permission denied"), "{error}");
    }
    assert!(read_directory(&sandbox.path("out")).is_empty());
    restore_write_access("out", &sandbox);
}

#[test]
fn a_report_that_cannot_be_printed_is_an_error_after_the_files_are_complete() {
    let sandbox = create_sandbox();
    let writers = WRITING_COMMANDS.into_iter().filter(|writer| !writer.starts_with("decode"));
    for command in writers.chain(["info a.mwt", "info a.mwh --json", "height shader wgsl"]) {
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        let mut command = sandbox.command(&command.replace("OUT", "out"));
        assert!(get_first_error(command.stdout(full)).contains("standard output: No space left"));
    }
    assert_eq!(sandbox.read("out/a.mwt"), sandbox.read("a.mwt"));
    assert_eq!(sandbox.read("out/a.mwh"), sandbox.read("a.mwh"));
    assert_eq!(read_directory(&sandbox.path("out")).len(), 13);
}

#[test]
fn a_closed_pipe_is_an_error_after_the_files_are_complete() {
    let sandbox = create_sandbox();
    // The shell makes the pipe, so that no other test's process can hold its reading end open.
    let script = "mkfifo pipe && exec 3<>pipe 4>pipe 3<&- && exec \"$0\" encode art -o out >&4";
    let mut command = Command::new("sh");
    command.current_dir(sandbox.path("")).args(["-c", script, env!("CARGO_BIN_EXE_mipwave")]);
    assert!(get_first_error(&mut command).contains("standard output: Broken pipe"));
    assert_eq!(sandbox.read("out/foliage_cutout.mwt"), sandbox.read("a.mwt"));
}

#[test]
fn an_interrupted_command_ends_by_that_signal_and_changes_nothing() {
    let sandbox = create_sandbox();
    sandbox.write("out/a.png", "old");
    let before = read_directory(&sandbox.path("out"));
    assert!(Command::new("mkfifo").arg(sandbox.path("pipe")).status().unwrap().success());
    for signal in [Signal::SIGTERM, Signal::SIGKILL] {
        let mut child = sandbox.command("decode pipe -o out/a.png --force").spawn().unwrap();
        // This opens once the command has checked its output and waits for its input.
        let _input = fs::File::create(sandbox.path("pipe")).unwrap();
        kill(Pid::from_raw(child.id() as i32), signal).unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal as i32));
        assert_eq!(read_directory(&sandbox.path("out")), before);
    }
}

const ONE_GIGABYTE: &str = "-v 1000000";

/// A small image whose header says that each of its sides is `side`.
fn encode_with_false_size(format: ImageFormat, side: u16) -> Vec<u8> {
    const ACTUAL_SIDE: u16 = 77;
    let image = RgbImage::from_fn(ACTUAL_SIDE.into(), ACTUAL_SIDE.into(), |x, y| {
        [x as u8, y as u8, 0].into()
    });
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, format).unwrap();
    let mut file = file.into_inner();
    let find = |file: &[u8], bytes: &[u8]| {
        file.windows(bytes.len()).position(|window| window == bytes).unwrap()
    };
    let little = side.to_le_bytes();
    let big = side.to_be_bytes();
    let patches = match format {
        ImageFormat::Png => [(18, big), (22, big)].to_vec(),
        ImageFormat::Jpeg => [5, 7].map(|offset| (find(&file, b"\xff\xc0") + offset, big)).to_vec(),
        ImageFormat::Tga => [(12, little), (14, little)].to_vec(),
        ImageFormat::Bmp => [(18, little), (22, little)].to_vec(),
        ImageFormat::WebP => {
            let less_one = u32::from(side.min(16383) - 1);
            let [a, b, c, d] = (less_one << 14 | less_one).to_le_bytes();
            [(21, [a, b]), (23, [c, d])].to_vec()
        }
        _ => {
            // The width, the height and the rows of a strip, and then Deflate as the compression.
            let get_value_offset = |tag, kind| find(&file, &[tag, 1, kind, 0, 1, 0, 0, 0]) + 8;
            let sides = [0, 1, 22].map(|tag| (get_value_offset(tag, 4), little));
            [&sides[..], &[(get_value_offset(3, 3), [8, 0])]].concat()
        }
    };
    patches.iter().for_each(|(offset, bytes)| file[*offset..][..2].copy_from_slice(bytes));
    if format == ImageFormat::Png {
        let checksum = crc32fast::hash(&file[12..29]);
        file[29..33].copy_from_slice(&checksum.to_be_bytes());
    }
    file
}

#[test]
fn an_image_that_overstates_its_size_is_refused_within_a_gigabyte() {
    use ImageFormat::*;

    let sandbox = Sandbox::with_fixtures(&[]);
    // Its texels fit but a second copy does not; they do not fit; it is over the limit.
    for side in [13_000, 30_000, 65_535] {
        for format in [Png, Jpeg, Tga, Bmp, WebP, Tiff] {
            sandbox.write("image", encode_with_false_size(format, side));
            let error =
                get_first_error(&mut with_ulimit(ONE_GIGABYTE, &sandbox, "encode image -o a.mwt"));
            let causes = ["truncated", "not have enough data", "not enough memory", "too large"];
            assert!(causes.iter().any(|cause| error.contains(cause)), "{format:?}: {error}");
        }
    }
}

#[test]
fn a_mipwave_file_that_overstates_its_size_is_refused_within_a_gigabyte() {
    let sandbox = create_sandbox();
    for (name, kind, side, decoders) in [
        ("a.mwt", FileKind::Texture, 32_768, ["decode big -o b.png", "decode big -o b.ktx2"]),
        (
            "a.mwh",
            FileKind::Heightmap,
            65_536,
            ["height decode big -o b.r32", "height decode big -o b.dds"],
        ),
    ] {
        let header = mipwave::container::Header::parse(&sandbox.read(name), &Default::default());
        let extent = Extent::new(side, side);
        let levels = vec![vec![[0; 16]]; extent.mip_count().into()];
        let mut file =
            mipwave::container::write(kind, extent, header.unwrap().metadata(), &levels).unwrap();
        for causes in [&["damaged", "invalid", "corrupt"][..], &["too large"]] {
            sandbox.write("big", &file);
            for command in decoders.into_iter().chain(["info big", "bench big"]) {
                let error = get_first_error(&mut with_ulimit(ONE_GIGABYTE, &sandbox, command));
                assert!(causes.iter().any(|cause| error.contains(cause)), "{command}: {error}");
            }
            file[10..18].fill(0xff);
        }
    }
}

#[test]
fn a_valid_image_that_is_too_large_for_the_memory_is_an_error() {
    let sandbox = Sandbox::with_fixtures(&[]);
    // A run-length TGA of black.
    let header = [0, 0, 11, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 40, 0, 40, 8, 32];
    sandbox.write("large.tga", [&header[..], &[255, 0].repeat(10240 * 10240 / 128)].concat());
    let error =
        get_first_error(&mut with_ulimit(ONE_GIGABYTE, &sandbox, "encode large.tga -o a.mwt"));
    assert_eq!(error, "error: large.tga: there is not enough memory for 10240x10240");
}

#[test]
fn height_commands_succeed_or_fail_cleanly_under_any_memory_limit() {
    let sandbox = Sandbox::with_fixtures(&[]);
    // 36 MiB as f32, so that the limits below fall between the commands' large allocations.
    sandbox.write("flat.r8", vec![7; 3072 * 3072]);
    sandbox.ok("height encode flat.r8 -o flat.mwh --classic");
    for command in [
        "height encode flat.r8 -o out.mwh --classic",
        "height encode flat.r8 -o out.mwh --classic --tile 4096",
        "height decode flat.mwh -o out.r16 --force",
        "height decode flat.mwh -o out.dds --force",
        "height compare flat.r8 flat.mwh",
    ] {
        let mut failure_count = 0;
        let succeeded = (40..600).step_by(12).any(|mebibytes: u32| {
            let limit = format!("-v {}", mebibytes << 10);
            let output = with_ulimit(&limit, &sandbox, command).output().unwrap();
            if !output.status.success() {
                failure_count += 1;
                let error = String::from_utf8_lossy(&output.stderr);
                let is_clean = output.status.code() == Some(1) && error.contains("memory");
                assert!(is_clean, "{command} in {mebibytes} MiB: {output:?}");
            }
            output.status.success()
        });
        assert!(succeeded && failure_count > 0, "{command}");
    }
}

#[test]
fn ordinary_files_need_no_more_than_a_gigabyte_on_any_number_of_cores() {
    let sandbox = create_sandbox();
    (0..40).for_each(|index| {
        sandbox.write(&format!("art/{index}.png"), sandbox.read("foliage_cutout.png"))
    });
    let writers = WRITING_COMMANDS.map(|writer| writer.replace("OUT", "out"));
    for arguments in writers.into_iter().chain(["encode art -o more --threads 64".into()]) {
        let output = with_ulimit(ONE_GIGABYTE, &sandbox, &arguments).output().unwrap();
        assert!(output.status.success(), "{arguments}: {output:?}");
    }
}
