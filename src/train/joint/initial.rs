//! The model that a run starts from.

use std::collections::BTreeSet;
use std::path::Path;

use rand::Rng;

use super::inventory::Inventory;
use crate::backend::{EncoderSpec, EncoderWeights, Tensor};
use crate::error::{Result, ensure};
use crate::heads::joint::{Head, SAME_ENTITY, Sizes, Weights};
use crate::model::{
    JointCheckpoint, JointManifest, Pretrained, SHAPES, Vocabulary, has_our_manifest, is_joint,
};
use crate::text::{AnnotatedText, NamePair, Schema, Signature};
use crate::train::options::TrainOptions;

/// The longest window by default, whatever the encoder takes. Attention grows with its square.
const MAX_WINDOW: usize = 512;

/// A joint model, or an encoder that has no head yet.
pub(super) struct Start {
    pub manifest: JointManifest,
    vocabulary: Vocabulary,
    encoder: EncoderWeights<Tensor>,
    head: Option<Head<Tensor>>,
}

impl Start {
    pub fn read(folder: &Path, options: &TrainOptions) -> Result<Self> {
        let mut start = if options.further {
            ensure!(
                is_joint(folder) || !has_our_manifest(folder),
                InvalidArgument,
                "{}: this is not a joint model, so it cannot be trained further as one",
                folder.display()
            );
            let JointCheckpoint { manifest, vocabulary, weights } = JointCheckpoint::read(folder)?;
            Self { manifest, vocabulary, encoder: weights.encoder, head: Some(weights.head) }
        } else {
            Self::untrained(Pretrained::read(folder)?)?
        };
        start.manifest.window = options.window.unwrap_or(start.manifest.window);
        (start.manifest.training, start.manifest.int8) = (None, None);
        Ok(start)
    }

    fn untrained(Pretrained { spec, vocabulary, mut encoder, .. }: Pretrained) -> Result<Self> {
        // Every shape starts as the token type that the encoder was pretrained with.
        let types = &mut encoder.embeddings.token_types;
        *types = Tensor::new(SHAPES, spec.hidden, types.row(0).repeat(SHAPES));
        let manifest = JointManifest {
            labels: Vec::new(),
            types: Vec::new(),
            encoder: EncoderSpec { token_types: SHAPES, ..spec },
            frame: vocabulary.frame()?,
            window: spec.positions.min(MAX_WINDOW),
            width: Sizes::width_for(spec.hidden),
            across_sentences: false,
            across_paragraphs: false,
            coreference: false,
            pronouns: BTreeSet::new(),
            schema: Schema { head_first: true, ..Schema::default() },
            thresholds: None,
            training: None,
            int8: None,
            relations: Default::default(),
        };
        Ok(Self { manifest, vocabulary, encoder, head: None })
    }

    /// With the labels and the types of its data.
    pub fn taught(
        self,
        inventory: &Inventory,
        texts: &[AnnotatedText],
        random: &mut impl Rng,
    ) -> Result<JointCheckpoint> {
        let Self { mut manifest, vocabulary, encoder, head } = self;
        let facts = texts.iter().flat_map(|text| named_facts(inventory, text));
        manifest
            .schema
            .learn_symmetry(facts, |name| !manifest.labels.iter().any(|old| old == name));
        (manifest.labels, manifest.types) = (inventory.labels.clone(), inventory.types.clone());
        manifest.coreference |= inventory.teaches(SAME_ENTITY);
        let seen = schema(inventory, texts);
        manifest.schema.head_first &= seen.head_first;
        for (label, types) in seen.types {
            manifest.schema.types.entry(label).or_default().extend(types);
        }
        for (relation, note) in &mut manifest.relations {
            let was_taught = |column| !inventory.missing.contains(&column);
            note.outlive_training(inventory.column(relation).is_some_and(was_taught));
        }
        manifest.check()?;
        let head = Head::initial(manifest.sizes(), head.as_ref(), random);
        Ok(JointCheckpoint { manifest, vocabulary, weights: Weights { encoder, head } })
    }
}

fn named_facts<'a>(
    inventory: &'a Inventory,
    text: &'a AnnotatedText,
) -> impl Iterator<Item = (&'a str, NamePair)> {
    text.facts().into_iter().flat_map(move |(pair, labels)| {
        let names = NamePair::new(pair.map(|at| &text.text[text.mentions[at].span.range()]));
        let columns = labels.into_iter().filter_map(|label| inventory.column(label));
        columns.map(move |column| (&*inventory.labels[column], names))
    })
}

fn schema(inventory: &Inventory, texts: &[AnnotatedText]) -> Schema {
    let mut seen = BTreeSet::new();
    for text in texts {
        for (pair, labels) in &text.relations {
            let [head, tail] = pair.map(|mention| &text.mentions[mention]);
            // A text that lists all its relations also speaks of each pair's reverse.
            let head_first = head.span <= tail.span && !text.lists_all_relations;
            let signature = Signature::new([head, tail].map(|one| one.kind.as_deref()), head_first);
            let columns = labels.iter().map(|label| inventory.column(label).unwrap_or(0));
            seen.extend(columns.map(|column| (column, signature.clone())));
        }
    }
    Schema::new(seen.into_iter().map(|(column, signature)| (&*inventory.labels[column], signature)))
}
