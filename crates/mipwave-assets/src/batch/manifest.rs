//! The record of what builds wrote into an output directory, and the lock on that directory.
//!
//! The manifest is a JSON object, replaced atomically at the end of a build. Beside it is the
//! journal, with one JSON record a line. A build locks the journal and appends to it after each
//! output, so a killed build keeps its progress. Between builds, the journal holds every entry
//! without its input hash: deleting the manifest then encodes everything again, but does not make
//! the build's own outputs look like foreign files.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use super::error::BuildError;
use crate::FileError;
use crate::error::At;
use crate::files::{replace_file, to_slash};

const MANIFEST_NAME: &str = ".mipwave-build.json";
const JOURNAL_NAME: &str = ".mipwave-build.journal";

/// Entries by the output's path in the output directory.
type Entries = BTreeMap<String, ManifestEntry>;

/// What a build recorded about one output. Version 0.1.0 wrote only the two hashes.
#[derive(Clone, PartialEq, Deserialize, Serialize)]
pub struct ManifestEntry {
    /// The hash of everything that determines the output.
    #[serde(alias = "recipe", skip_serializing_if = "Option::is_none")]
    pub input_hash: Option<u64>,
    #[serde(alias = "content")]
    pub output_hash: u64,
    /// Relative to the output directory, so that a project can be moved as a whole.
    pub source_directory: Option<String>,
    /// Relative to the source directory.
    pub source: Option<String>,
    /// For a model: the outputs that its URIs name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dependencies: Vec<String>,
}

/// The manifest of an output directory, which stays locked until this value is dropped.
pub struct BuildManifest {
    directory: PathBuf,
    /// The content of the manifest file when it was opened.
    saved_entries: Entries,
    state: Mutex<State>,
}

struct State {
    entries: Entries,
    journal: File,
}

impl BuildManifest {
    /// Waits until no other build is writing to `directory`, then loads its entries.
    pub fn open(directory: &Path) -> Result<Self, FileError> {
        let journal_path = directory.join(JOURNAL_NAME);
        if journal_path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return Err(BuildError::JournalNotRegularFile).at(&journal_path);
        }
        let (journal, records) = lock_and_read(&journal_path).at(&journal_path)?;
        let saved_entries =
            parse_manifest(&fs::read(directory.join(MANIFEST_NAME)).unwrap_or_default());
        let entries = replay_journal(saved_entries.clone(), &records);
        let state = Mutex::new(State { entries, journal });
        Ok(Self { directory: directory.to_owned(), saved_entries, state })
    }

    /// The paths of the outputs recorded in `directory`, read without taking its lock.
    pub fn list_outputs(directory: &Path) -> impl Iterator<Item = PathBuf> {
        let [manifest, records] = [MANIFEST_NAME, JOURNAL_NAME].map(|name| {
            let path = Some(directory.join(name)).filter(|path| path.is_file());
            path.and_then(|path| fs::read(path).ok()).unwrap_or_default()
        });
        let entries = replay_journal(parse_manifest(&manifest), &records);
        entries.into_keys().map(|output| directory.join(output))
    }

    pub fn get(&self, output: &Path) -> Option<ManifestEntry> {
        self.lock_state().entries.get(&to_slash(output)).cloned()
    }

    pub fn list_entries(&self) -> Vec<ManifestEntry> {
        self.lock_state().entries.values().cloned().collect()
    }

    /// Sets the entry of `output`, and appends it to the journal if it changed.
    pub fn insert(&self, output: &Path, entry: ManifestEntry) -> Result<(), FileError> {
        let output = to_slash(output);
        let mut state = self.lock_state();
        if state.entries.get(&output) != Some(&entry) {
            let record = serialize_record(&output, &entry);
            state.entries.insert(output, entry);
            state.journal.write_all(&record).at(&self.directory.join(JOURNAL_NAME))?;
        }
        Ok(())
    }

    /// Drops the entries whose output no longer exists, saves the manifest and compacts the journal.
    /// A file whose content would not change is not written.
    pub fn commit(&self) -> Result<(), FileError> {
        let State { entries, journal } = &mut *self.lock_state();
        entries.retain(|output, _| self.directory.join(output).is_file());
        if *entries != self.saved_entries {
            let json = serde_json::to_vec(entries).expect("entries serialize to JSON");
            replace_file(&self.directory.join(MANIFEST_NAME), &json)?;
        }
        compact_journal(journal, entries).at(&self.directory.join(JOURNAL_NAME))
    }

    fn lock_state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn lock_and_read(path: &Path) -> io::Result<(File, Vec<u8>)> {
    let mut file =
        File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    file.lock()?;
    let mut content = Vec::new();
    file.read_to_end(&mut content)?;
    Ok((file, content))
}

/// A missing or corrupt manifest has no entries.
fn parse_manifest(json: &[u8]) -> Entries {
    serde_json::from_slice(json).unwrap_or_default()
}

/// Applies the journal's records, and skips one that a killed build left incomplete.
fn replay_journal(mut entries: Entries, records: &[u8]) -> Entries {
    let lines = records.split(|&byte| byte == b'\n');
    for (output, entry) in lines.flat_map(serde_json::from_slice::<(String, ManifestEntry)>) {
        let is_newer_than_manifest = entry.input_hash.is_some();
        if is_newer_than_manifest || !entries.contains_key(&output) {
            entries.insert(output, entry);
        }
    }
    entries
}

/// The line break comes first, so that the record is never joined to an incomplete one.
fn serialize_record(output: &str, entry: &ManifestEntry) -> Vec<u8> {
    let mut record = vec![b'\n'];
    serde_json::to_writer(&mut record, &(output, entry)).expect("entries serialize to JSON");
    record
}

fn compact_journal(journal: &mut File, entries: &Entries) -> io::Result<()> {
    let mut compacted = Vec::new();
    for (output, entry) in entries {
        compacted
            .extend(serialize_record(output, &ManifestEntry { input_hash: None, ..entry.clone() }));
    }
    let mut current = Vec::new();
    journal.rewind()?;
    journal.read_to_end(&mut current)?;
    if current != compacted {
        journal.set_len(0)?;
        journal.rewind()?;
        journal.write_all(&compacted)?;
    }
    Ok(())
}
