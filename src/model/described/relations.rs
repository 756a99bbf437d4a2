//! Descriptions, ready to be asked.

use std::sync::Arc;

use crate::error::{Result, ensure};
use crate::text::{
    Description, Labels, MAX_DESCRIPTIONS, Schema, Spellings, Symmetry, Template, TypePair,
    canonical_type,
};

const NEGATIVE: &str = "NA";

pub(crate) struct Relations {
    /// "No relation", and then the relations in the order of their first descriptions.
    pub labels: Arc<Labels>,
    pub schema: Schema,
    pub(super) wordings: Vec<Wording>,
}

/// One description.
pub(super) struct Wording {
    pub label: usize,
    pub text: Arc<str>,
    pub template: Template,
    pub types: TypePair,
    pub symmetric: bool,
}

impl Relations {
    pub fn new(descriptions: &[Description]) -> Result<Self> {
        let count = descriptions.len();
        ensure!(count > 0, InvalidInput, "there are no descriptions");
        ensure!(
            count <= MAX_DESCRIPTIONS,
            Limit,
            "{count} descriptions; the limit is {MAX_DESCRIPTIONS}"
        );
        let (none, mut names) = (Labels::default(), vec![NEGATIVE.to_owned()]);
        let (mut spellings, mut wordings) = (Spellings::new(&none, None), Vec::new());
        for (at, description) in descriptions.iter().enumerate() {
            let Description { relation, text, head_type, tail_type, symmetric } = description;
            let template = description.template();
            let name = spellings.respell(relation.trim());
            let label = names.iter().position(|known| known == name).unwrap_or(names.len());
            names.extend((label == names.len()).then(|| name.to_owned()));
            wordings.push(Wording {
                label,
                text: text.as_str().into(),
                template: template.map_err(|error| error.within(format!("description {at}")))?,
                types: [head_type, tail_type].map(|kind| kind.as_deref().and_then(canonical_type)),
                symmetric: *symmetric,
            });
        }
        let symmetric =
            Vec::from_iter(wordings.iter().filter(|one| one.symmetric).map(|one| one.label));
        let mut schema = Schema::default();
        for Wording { label, types: [head, tail], symmetric: own, .. } in &mut wordings {
            // It belongs to the relation, so one description's word is enough.
            *own = symmetric.contains(label);
            let types = schema.types.entry(names[*label].clone()).or_default();
            types.insert([head.clone(), tail.clone()]);
            types.extend(own.then(|| [tail.clone(), head.clone()]));
            schema.symmetry.extend(own.then(|| (names[*label].clone(), Symmetry::Symmetric)));
        }
        Ok(Self { labels: Arc::new(Labels::new(names, Some(NEGATIVE))?), schema, wordings })
    }
}
