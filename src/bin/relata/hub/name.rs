//! What a model is called on the hub.

/// `model` or `owner/model`, and perhaps `@revision`: a branch, a tag or a commit.
pub struct ModelName {
    pub repository: String,
    pub revision: String,
}

impl ModelName {
    pub fn parse(name: &str) -> Option<Self> {
        let (repository, revision) = name.split_once('@').unwrap_or((name, "main"));
        let is_valid = repository.splitn(2, '/').all(is_plain) && revision.split('/').all(is_plain);
        is_valid.then(|| Self { repository: repository.into(), revision: revision.into() })
    }

    pub fn is_commit(&self) -> bool {
        is_hex(&self.revision, 40)
    }
}

/// Whether it is safe as one part of a path and of a URL.
pub fn is_plain(part: &str) -> bool {
    part.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '_')
        && part.chars().all(|one| one.is_ascii_alphanumeric() || "-_.+".contains(one))
}

pub fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}
