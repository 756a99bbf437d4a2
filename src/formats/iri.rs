//! Ids and relations as IRIs, as N-Triples has them.

use std::borrow::Cow;

use oxiri::Iri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const NOT_IN_NAME: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b'/');

/// A name that is an IRI stays the same node. Any other becomes `urn:relata:KIND:NAME`.
pub(super) fn iri(kind: &str, name: &str) -> String {
    match start_of_path(name).and_then(|path| as_valid_iri(name, path)) {
        Some(iri) => escape_spaces(&iri),
        None => format!("urn:relata:{kind}:{}", utf8_percent_encode(name, NOT_IN_NAME)),
    }
}

/// `None` unless `name` is meant as an IRI. By the grammar alone, the label `per:title` is one.
fn start_of_path(name: &str) -> Option<usize> {
    let (scheme, rest) = name.split_once(':')?;
    if let Some(rest) = rest.strip_prefix("//") {
        return Some(name.len() - rest.len() + rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    }
    let is_known = ["urn", "mailto"].iter().any(|known| known.eq_ignore_ascii_case(scheme));
    is_known.then_some(scheme.len() + 1)
}

/// Percent-encodes only what RFC 3987 forbids: RDF compares IRIs letter by letter.
fn as_valid_iri(name: &str, path: usize) -> Option<String> {
    let is_valid = |iri: &str| Iri::parse(iri).is_ok();
    if is_valid(name) {
        return Some(name.to_owned());
    }
    let (mut iri, fragment) = (name[..path].to_owned(), name.find('#'));
    for (at, character) in name.char_indices().skip_while(|&(at, _)| at < path) {
        let is_allowed = match character {
            '%' => (name.as_bytes().get(at + 1..at + 3))
                .is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit)),
            '#' => Some(at) == fragment,
            _ => is_valid(&format!("a:b{character}")),
        };
        match is_allowed {
            true => iri.push(character),
            false => iri.extend(utf8_percent_encode(&character.to_string(), NON_ALPHANUMERIC)),
        }
    }
    Some(iri).filter(|iri| is_valid(iri))
}

/// An IRI may hold Unicode's other spaces, but some parsers end it there unless they are escaped.
fn escape_spaces(iri: &str) -> String {
    let escape = |character: char| match character.is_whitespace() {
        true => format!("\\u{:04X}", u32::from(character)),
        false => character.to_string(),
    };
    iri.chars().map(escape).collect()
}

/// Undoes [`iri`] for a name that was no IRI.
pub(super) fn name_of(kind: &str, iri: String) -> String {
    let name = iri.strip_prefix("urn:relata:").and_then(|rest| rest.strip_prefix(kind));
    name.and_then(|name| name.strip_prefix(':'))
        .map(|name| decoded(name).into_owned())
        .unwrap_or(iri)
}

/// The last part of an IRI, which is often a name: `Bank_of_Peru` or `birthPlace`. `None` for no IRI.
pub(crate) fn local_name(name: &str) -> Option<String> {
    let path = &name[start_of_path(name)?..];
    let separators: &[char] = if name.contains("://") { &['/', '#'] } else { &['/', '#', ':'] };
    path.rsplit(separators).find(|part| !part.is_empty()).map(|part| decoded(part).into_owned())
}

/// An IRI without its percent-encoding, which writers apply to different characters. Other names stay.
pub(crate) fn unescaped(name: &str) -> Cow<'_, str> {
    if start_of_path(name).is_some() { decoded(name) } else { name.into() }
}

fn decoded(text: &str) -> Cow<'_, str> {
    percent_decode_str(text).decode_utf8().unwrap_or(text.into())
}
