//! brat's standoff files: the text in `NAME.txt`, and one annotation a line in `NAME.ann`.

use std::collections::HashSet;
use std::fs;
use std::iter::once;
use std::path::{Path, PathBuf};

use super::annotations::Annotations;
use super::input::Input;
use super::lines::Lines;
use super::locate::{check_quotation, line_end_variants};
use super::record::Record;
use super::row::{Argument, Entries, Origin};
use crate::error::{Error, Result, ensure, error};
use crate::text::{OffsetMap, check_mention};

/// The longest line of an equivalence, whose label and keys are copied for each of its pairs.
const MAX_EQUIVALENCE_BYTES: usize = 1024;

/// The most pairs that all the equivalences of one document stand for.
const MAX_EQUIVALENT_PAIRS: usize = 100_000;

/// One line of an `.ann` file.
enum Annotation {
    Entity(Entity),
    Relation {
        label: String,
        head: String,
        tail: String,
    },
    /// A relation that holds, both ways, between any two of its members.
    Equivalence {
        label: String,
        members: Vec<String>,
    },
    /// The span that triggers an event is not an entity.
    Event {
        trigger: String,
    },
    /// An attribute, a normalisation or a note.
    Other,
}

struct Entity {
    key: String,
    kind: String,
    /// Several, if the entity is discontinuous. Never empty.
    fragments: Vec<[usize; 2]>,
    quoted: String,
}

pub(super) fn is_annotation_file(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("ann"))
}

/// Reads one `.ann` file, or all that are under a folder, in the order of their names.
pub(super) fn read<T: Record>(path: &Path) -> Result<Entries<T>> {
    if !path.is_dir() {
        return document(path);
    }
    let mut files = Vec::new();
    find_annotation_files(path, &mut files)?;
    ensure!(
        !files.is_empty(),
        InvalidInput,
        "{}: a folder is read as brat documents, and this one has no .ann file",
        path.display()
    );
    files.sort();
    Ok(Box::new(files.into_iter().flat_map(|file| {
        document(&file).unwrap_or_else(|error| Box::new(once((start_of(&file), Err(error)))))
    })))
}

fn start_of(file: &Path) -> Origin {
    Origin { file: file.to_string_lossy().into(), line: 1 }
}

fn find_annotation_files(folder: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    let failed = |cause| Error::io(folder, cause);
    for entry in fs::read_dir(folder).map_err(failed)? {
        let entry = entry.map_err(failed)?;
        // Hidden entries are editors' backups and macOS's `._NAME.ann`.
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        }
        if entry.file_type().map_err(failed)?.is_dir() {
            find_annotation_files(&entry.path(), files)?;
        } else if is_annotation_file(&entry.path()) {
            files.push(entry.path());
        }
    }
    Ok(())
}

fn document<T: Record>(path: &Path) -> Result<Entries<T>> {
    let mut annotations = Annotations::default();
    let (mut entities, mut relations, mut triggers) = (Vec::new(), Vec::new(), HashSet::new());
    let mut equivalent_pairs = 0;
    for (origin, line) in Lines::from(Input::open_whole(path)?) {
        match line.and_then(|line| parse(&line)) {
            Ok(Annotation::Entity(entity)) => entities.push((origin, entity)),
            Ok(Annotation::Relation { label, head, tail }) => {
                relations.push((origin, head, tail, label));
            }
            Ok(Annotation::Equivalence { label, members }) => {
                equivalent_pairs += members.len() * (members.len() - 1);
                ensure!(
                    equivalent_pairs <= MAX_EQUIVALENT_PAIRS,
                    Limit,
                    "{origin}: the equivalences make over {MAX_EQUIVALENT_PAIRS} pairs"
                );
                for head in &members {
                    for tail in members.iter().filter(|&tail| tail != head) {
                        relations.push((origin.clone(), head.clone(), tail.clone(), label.clone()));
                    }
                }
            }
            Ok(Annotation::Event { trigger }) => drop(triggers.insert(trigger)),
            Ok(Annotation::Other) => {}
            Err(error) => annotations.add_problem(&origin, error),
        }
    }

    let text = Input::open_whole(&path.with_extension("txt"))?.into_string()?;
    let (text, offsets) = as_annotated(&text, &entities);
    for (origin, entity) in entities.iter().filter(|(_, entity)| !triggers.contains(&entity.key)) {
        annotations.add_entity(origin, &entity.key, entity.resolve(&text, &offsets));
    }
    for (origin, head, tail, label) in relations {
        annotations.add_relation(&origin, [&head, &tail], &[label]);
    }
    Ok(T::of_text(annotations.of_document(text, &start_of(path))))
}

/// The form of the text, and the unit, in which the most entities mark what they quote.
fn as_annotated(text: &str, entities: &[(Origin, Entity)]) -> (String, OffsetMap) {
    let mut best = None;
    // brat counts a byte order mark, which reading has dropped. A browser counts UTF-16 units.
    for unit in [OffsetMap::code_points, OffsetMap::utf16] {
        for mark in ["", " "] {
            for text in line_end_variants(text) {
                let text = [mark, &text].concat();
                let offsets = unit(&text);
                let fits = |(_, entity): &&(_, Entity)| entity.resolve(&text, &offsets).is_ok();
                let fitting = entities.iter().filter(fits).count();
                if fitting == entities.len() {
                    return (text, offsets);
                }
                if best.as_ref().is_none_or(|(most, _)| fitting > *most) {
                    best = Some((fitting, (text, offsets)));
                }
            }
        }
    }
    best.expect("there is at least one form").1
}

fn parse(line: &str) -> Result<Annotation> {
    let mut fields = line.trim().splitn(3, '\t');
    let [key, body, quoted] = [(); 3].map(|()| fields.next().unwrap_or_default().trim());
    ensure!(
        !(quoted.contains('\r') && quoted.contains('\t')),
        InvalidInput,
        "its lines end in a lone carriage return; save it with LF or CRLF line ends"
    );
    let (kind, rest) = body.split_once(' ').unwrap_or((body, ""));
    let target = |role: &str| role.rsplit_once(':').map(|(_, key)| key.to_owned());
    let (annotation, example) = match key.chars().next() {
        Some('T') => {
            let entity = fragments(rest).map(|fragments| Entity {
                key: key.to_owned(),
                kind: kind.to_owned(),
                fragments,
                quoted: quoted.trim_start_matches('\u{feff}').to_owned(),
            });
            (entity.map(Annotation::Entity), "T1<TAB>Person 0 3<TAB>Ana")
        }
        Some('R') => {
            let mut roles: Vec<_> = rest.split_whitespace().collect();
            if roles.first().is_some_and(|role| role.starts_with("Arg2:")) {
                roles.reverse();
            }
            let keys = match roles[..] {
                [head, tail] => target(head).zip(target(tail)),
                _ => None,
            };
            let label = kind.to_owned();
            let relation = keys.map(|(head, tail)| Annotation::Relation { label, head, tail });
            (relation, "R1<TAB>Founded Arg1:T1 Arg2:T2")
        }
        Some('*') => {
            ensure!(
                body.len() <= MAX_EQUIVALENCE_BYTES,
                Limit,
                "an equivalence is over {MAX_EQUIVALENCE_BYTES} bytes"
            );
            let members: Vec<_> = rest.split_whitespace().map(str::to_owned).collect();
            let complete = members.len() > 1;
            let equivalence = Annotation::Equivalence { label: kind.to_owned(), members };
            (complete.then_some(equivalence), "*<TAB>Alias T1 T2")
        }
        Some('E') => (target(kind).map(|trigger| Annotation::Event { trigger }), "E1<TAB>Sale:T3"),
        Some('A' | 'M' | 'N' | '#') => return Ok(Annotation::Other),
        _ => (None, "T1<TAB>Person 0 3<TAB>Ana"),
    };
    annotation.ok_or_else(|| error!(InvalidInput, "expected an annotation such as `{example}`"))
}

/// Parses `0 5;10 15`.
fn fragments(offsets: &str) -> Option<Vec<[usize; 2]>> {
    let fragment = |offsets: &str| {
        let (start, end) = offsets.trim().split_once(' ')?;
        Some([start.parse().ok()?, end.parse().ok()?])
    };
    offsets.split(';').map(fragment).collect()
}

impl Entity {
    /// A discontinuous entity covers its gaps.
    fn resolve(&self, text: &str, offsets: &OffsetMap) -> Result<Argument> {
        let (mut marked, mut whole) = (String::new(), self.fragments[0]);
        for &[start, end] in &self.fragments {
            let fragment = &text[offsets.span(start..end)?.range()];
            check_mention(marked.len() + fragment.len())?;
            marked.extend([fragment, " "]);
            whole = [whole[0].min(start), whole[1].max(end)];
        }
        check_quotation(marked.trim_end(), &self.quoted)?;
        Ok(Argument { kind: Some(self.kind.clone()), ..Argument::at(offsets, whole)? })
    }
}
