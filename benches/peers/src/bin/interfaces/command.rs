//! The `mipwave` command, in a temporary directory. GNU `time` measures its memory.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

pub struct Cost {
    pub seconds: f64,
    /// The peak resident set size, which includes the executable.
    pub peak_bytes: f64,
}

pub struct Mipwave {
    program: PathBuf,
    directory: TempDir,
}

impl Mipwave {
    /// `program` is the absolute path of a release build.
    pub fn new(program: PathBuf) -> Result<Self> {
        Ok(Self { program, directory: tempfile::tempdir()? })
    }

    pub fn get_path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    /// Runs the command on one thread, and returns its cost with the contents of the file `output`.
    pub fn measure_run(
        &self,
        arguments: &str,
        output: &str,
        round_count: usize,
    ) -> Result<(Cost, Vec<u8>)> {
        let run = |command: &mut Command| {
            command.args(arguments.split(' ')).args(["--threads", "1", "-o", output]);
            let start = Instant::now();
            let result = command.current_dir(&self.directory).stdout(Stdio::null()).output()?;
            let seconds = start.elapsed().as_secs_f64();
            let stderr = String::from_utf8(result.stderr)?;
            ensure!(result.status.success(), "`mipwave {arguments}` failed: {stderr}");
            Ok((seconds, stderr))
        };
        // Only this run is under `time`, whose startup would dominate a small job.
        let (mut seconds, kibibytes) =
            run(Command::new("time").args(["--format", "%M"]).arg(&self.program))
                .context("running the command under GNU time")?;
        let written = fs::read(self.get_path(output))?;
        for _ in 1..round_count {
            fs::remove_file(self.get_path(output))?;
            seconds = seconds.min(run(&mut Command::new(&self.program))?.0);
        }
        fs::remove_file(self.get_path(output))?;
        Ok((Cost { seconds, peak_bytes: kibibytes.trim().parse::<f64>()? * 1024.0 }, written))
    }
}
