//! A teacher's answers on disk, so that a run that was stopped need not ask again.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_128;

use crate::error::{Error, Result};
use crate::text::Instance;

pub(super) type Answer = BTreeSet<String>;

/// One line of JSON for each answer: a hash of the instance, and its labels.
#[derive(Default)]
pub(super) struct Journal {
    known: HashMap<u128, Answer>,
    file: Option<(File, PathBuf)>,
}

impl Journal {
    pub fn open(path: &Path) -> Result<Self> {
        let read = || -> io::Result<Self> {
            let mut file = File::options().read(true).append(true).create(true).open(path)?;
            let mut known = HashMap::new();
            for line in BufReader::new(&file).split(b'\n') {
                // A kill may have cut a line, whose question is then asked again.
                known.extend(serde_json::from_slice::<(u128, Answer)>(&line?).ok());
            }
            file.write_all(b"\n")?;
            Ok(Self { known, file: Some((file, path.into())) })
        };
        read().map_err(|cause| Error::io(path, cause))
    }

    pub fn get(&self, instance: &Instance) -> Option<&Answer> {
        self.known.get(&key(instance))
    }

    pub fn add(&mut self, answers: Vec<(&Instance, Answer)>) -> Result<()> {
        let answers = Vec::from_iter(answers.into_iter().map(|(asked, one)| (key(asked), one)));
        if let Some((file, path)) = &mut self.file {
            let line = |answer| serde_json::to_string(answer).expect("plain data") + "\n";
            let lines: String = answers.iter().map(line).collect();
            file.write_all(lines.as_bytes()).map_err(|cause| Error::io(path, cause))?;
        }
        self.known.extend(answers);
        Ok(())
    }
}

fn key(instance: &Instance) -> u128 {
    let entities = [instance.head(), instance.tail()].map(|one| (one.span.range(), &one.kind));
    xxh3_128(&serde_json::to_vec(&(instance.text(), entities)).expect("plain data"))
}
