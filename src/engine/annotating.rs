//! Documents annotated by a joint model, for a person to correct or for another model to learn from.

use super::handle::Engine;
use crate::error::{Result, ensure};
use crate::model::{Reading, Relation, Text};
use crate::runtime::Cancel;
use crate::text::{AnnotatedText, Belief, Document, default_id, sentence_ends};

impl Engine {
    /// Marks in each whole document the entities that a joint model finds, unless it brings its own,
    /// and the relations that the engine accepts, each with its score as its probability.
    pub fn annotate(
        &self,
        documents: &[Document],
        cancel: &Cancel,
    ) -> Result<Vec<Result<AnnotatedText>>> {
        let labels = self.joint_model()?.labels().names();
        let texts = Vec::from_iter(documents.iter().map(with_own_entities));
        let valid = documents.iter().zip(&texts).filter_map(|(document, text)| {
            let AnnotatedText { text, mentions, .. } = text.as_ref().ok()?;
            let is_searched = document.searched || !mentions.is_empty();
            Some(Text {
                text,
                sentence_ends: sentence_ends(text, mentions.iter().map(|mention| mention.span)),
                mentions: is_searched.then(|| mentions.clone()),
            })
        });
        let mut readings = self.read(valid.collect(), cancel)?.into_iter();
        let annotate = |text: Result<AnnotatedText>| {
            let mut text = text?;
            let reading = readings.next().expect("one for each valid text");
            let Reading { mentions, relations, is_crowded } =
                reading.map_err(|e| e.within(&text.name))?;
            // The pairs that were not read would pass for ones with no relation.
            ensure!(
                !is_crowded,
                Limit,
                "{}: the document has too many entities in one place",
                text.name
            );
            text.mentions = mentions;
            for Relation { label, score, evidence } in relations {
                if self.accepts(&labels[label], score) {
                    text.believe(evidence[0].0, &labels[label], Belief::Probability(score));
                }
            }
            Ok(text)
        };
        Ok(texts.into_iter().map(annotate).collect())
    }
}

/// In text order, and each with an id.
fn with_own_entities(document: &Document) -> Result<AnnotatedText> {
    let mut text = AnnotatedText {
        name: document.id.clone(),
        text: document.text.clone(),
        mentions: document.mentions.clone(),
        lists_all_entities: true,
        lists_all_relations: true,
        ..AnnotatedText::default()
    };
    text.check().map_err(|error| error.within(&document.id))?;
    for mention in &mut text.mentions {
        mention.id.get_or_insert_with(|| default_id(&document.text[mention.span.range()]).into());
    }
    text.mentions.sort();
    Ok(text)
}
