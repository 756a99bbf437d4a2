//! Known facts, and which of their entities a text means.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use indexmap::{IndexMap, IndexSet};

use super::folding::Folding;
use crate::error::Result;
use crate::formats::{Graph, NamedEntity, Triple, local_name, read_graph, unescaped};
use crate::text::{Fact, FactEntity, Location, NamePair, Reversals, Symmetry, spelling_key};

/// Facts that are already known. [Extraction](super::ExtractOptions::known) can tell them from new
/// ones, and [`label`](Self::label) makes training data from them.
///
/// ```
/// use relata::extract::KnowledgeBase;
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("facts.nt");
/// std::fs::write(&path, r#"
///     <http://example.org/p1> <http://example.org/founded> <http://example.org/Acme> .
///     <http://example.org/p1> <http://www.w3.org/2000/01/rdf-schema#label> "Ana Lund"@en .
/// "#)?;
/// let known = KnowledgeBase::read(&path, Vec::new())?;
/// let names: Vec<_> = known.entities().into_iter().flat_map(|entity| entity.names).collect();
/// assert_eq!(names, ["Ana Lund", "Acme"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default, PartialEq, Eq)]
pub struct KnowledgeBase {
    /// The entities of the facts. Spellings of one name are one entity.
    nodes: IndexMap<String, Node>,
    /// The nodes by their folded ids and names.
    called: HashMap<String, Vec<usize>>,
    /// Each relation, with the spellings that an engine may have for it.
    relations: IndexMap<String, HashSet<String>>,
    facts: HashMap<[usize; 2], Vec<usize>>,
    /// The caller's entities by id, each with the nodes that it stands for.
    listed: IndexMap<String, (NamedEntity, Vec<usize>)>,
}

#[derive(Debug, PartialEq, Eq)]
struct Node {
    entity: NamedEntity,
    /// Whether it is the head of some fact, and the tail of some.
    sides: [bool; 2],
    /// Whether a listed entity has its id, so that no namesake can mean it.
    is_claimed: bool,
}

/// An entity of a text: its id, and the words of a mention.
pub(super) type Mentioned<'a> = (&'a str, &'a str);

impl KnowledgeBase {
    /// Reads a table of triples, or N-Triples. `listed` are the entities of the name list that will
    /// find the mentions, if any: a triple may call one by its id or by any of its names.
    pub fn read(path: &Path, listed: Vec<NamedEntity>) -> Result<Self> {
        Ok(Self::of_graph(read_graph(path)?, listed))
    }

    /// As [`read`](Self::read), from triples in memory.
    pub fn new(triples: Vec<Triple>, listed: Vec<NamedEntity>) -> Self {
        Self::of_graph(Graph { triples, ..Graph::default() }, listed)
    }

    /// The entities to look for: the listed ones, and then those of the facts that are not among them.
    pub fn entities(&self) -> Vec<NamedEntity> {
        let linked: HashSet<_> = self.listed.values().flat_map(|(_, nodes)| nodes).collect();
        let others = self.nodes.values().enumerate().filter(|(at, _)| !linked.contains(at));
        let others = others.map(|(_, node)| &node.entity).filter(|one| !one.names.is_empty());
        self.listed.values().map(|(entity, _)| entity).chain(others).cloned().collect()
    }

    /// Whether it has `fact`. If the relation `is_symmetric`, the reverse will do.
    pub(super) fn contains(&self, fact: &Fact, is_symmetric: bool) -> bool {
        let strongest = &fact.support[0];
        let nodes = |entity: &FactEntity, place: &Location| {
            let words = &strongest.text[place.bytes.start - strongest.sentence.bytes.start..];
            self.nodes_of((&entity.id, &words[..place.bytes.range().len()]))
        };
        let pair = [nodes(&fact.head, &strongest.head), nodes(&fact.tail, &strongest.tail)];
        let spelling = spelling_key(&fact.relation);
        let has = |pair| self.between(pair).any(|at| self.relations[at].contains(&spelling));
        let reverse = [pair[1].clone(), pair[0].clone()];
        has(&pair) || is_symmetric && has(&reverse)
    }

    pub(super) fn relations(&self) -> impl Iterator<Item = &String> {
        self.relations.keys()
    }

    pub(super) fn relations_between(&self, pair: [Mentioned; 2]) -> BTreeSet<String> {
        let name = |at| self.relations.get_index(at).map(|(name, _)| name.clone());
        self.between(&pair.map(|one| self.nodes_of(one))).filter_map(name).collect()
    }

    /// Whether an entity is the head of some fact, and the tail of some.
    pub(super) fn sides(&self, entity: Mentioned) -> [bool; 2] {
        let nodes = self.nodes_of(entity);
        [0, 1].map(|side| nodes.iter().any(|&node| self.nodes[node].sides[side]))
    }

    fn between(&self, [heads, tails]: &[Vec<usize>; 2]) -> impl Iterator<Item = usize> {
        let pairs = heads.iter().flat_map(|&head| tails.iter().map(move |&tail| [head, tail]));
        pairs.filter_map(|pair| self.facts.get(&pair)).flatten().copied()
    }

    /// An id says more than words do, so they count only if it is unknown.
    fn nodes_of(&self, (id, words): Mentioned) -> Vec<usize> {
        match self.listed.get(id) {
            Some((_, nodes)) => nodes.clone(),
            None => [id, words]
                .into_iter()
                .map(|name| self.called(name))
                .find(|nodes| !nodes.is_empty())
                .unwrap_or_default()
                .to_vec(),
        }
    }

    fn called(&self, name: &str) -> &[usize] {
        self.called.get(&key(name)).map_or(&[], Vec::as_slice)
    }

    fn of_graph(Graph { triples, names }: Graph, listed: Vec<NamedEntity>) -> Self {
        let (mut base, mut facts) = (Self::default(), IndexSet::new());
        for Triple { head, relation, tail } in triples {
            let pair = [head, tail].map(|id| base.add_node(id, &names));
            facts.insert((pair, base.add_relation(relation, &names)));
        }
        base.add_facts(&facts);
        base.link(listed);
        base
    }

    fn add_node(&mut self, id: String, names: &HashMap<String, Vec<String>>) -> usize {
        if let Some(known) = self.nodes.get_index_of(&key(&id)) {
            return known;
        }
        let (position, local) = (self.nodes.len(), local_name(&id));
        let unnamed = [local.clone().unwrap_or_else(|| id.clone())];
        let names = names.get(&id).map_or(&unnamed[..], Vec::as_slice).iter();
        let names = IndexSet::<_>::from_iter(names.filter(|name| !key(name).is_empty()));
        let spellings = names.iter().copied().chain(&local).chain([&id]);
        for spelling in IndexSet::<_>::from_iter(spellings.map(|spelling| key(spelling))) {
            self.called.entry(spelling).or_default().push(position);
        }
        let entity = NamedEntity { names: names.into_iter().cloned().collect(), kind: None, id };
        self.nodes.insert(key(&entity.id), Node { entity, sides: [false; 2], is_claimed: false });
        position
    }

    fn add_relation(&mut self, id: String, names: &HashMap<String, Vec<String>>) -> usize {
        let entry = self.relations.entry(id);
        let position = entry.index();
        entry.or_insert_with_key(|id| {
            let local = local_name(id);
            let spellings = names.get(id).into_iter().flatten().chain(&local).chain([id]);
            spellings.map(|spelling| spelling_key(spelling)).collect()
        });
        position
    }

    /// A relation that is nearly always listed both ways also gets the reverses that it lacks.
    fn add_facts(&mut self, facts: &IndexSet<([usize; 2], usize)>) {
        let names = Vec::from_iter(self.relations.keys().map(String::as_str));
        let named = |&(pair, relation): &([usize; 2], usize)| {
            (names[relation], NamePair::new(pair.map(|node| self.nodes[node].entity.id.as_str())))
        };
        let reversals = Reversals::count(facts.iter().map(named));
        let symmetry = Vec::from_iter(names.iter().map(|name| reversals.get(name)?.symmetry()));
        for &([head, tail], relation) in facts {
            let lacks_reverse = symmetry[relation] == Some(Symmetry::Symmetric)
                && !facts.contains(&([tail, head], relation));
            for pair in [[head, tail]].into_iter().chain(lacks_reverse.then_some([tail, head])) {
                self.facts.entry(pair).or_default().push(relation);
                (0..2).for_each(|side| self.nodes[pair[side]].sides[side] = true);
            }
        }
    }

    /// A listed entity stands for the nodes with its id, and for those with a name that is its alone.
    fn link(&mut self, listed: Vec<NamedEntity>) {
        let mut owners = HashMap::<_, HashSet<_>>::new();
        for NamedEntity { id, names, .. } in &listed {
            names
                .iter()
                .for_each(|name| _ = owners.entry(key(name)).or_default().insert(id.clone()));
            if !names.iter().any(|name| key(name) == key(id)) {
                self.called(id)
                    .to_vec()
                    .into_iter()
                    .for_each(|at| self.nodes[at].is_claimed = true);
            }
        }
        for entity in listed {
            let own = entity.names.iter().filter(|name| owners[&key(name)].len() == 1);
            let named = own.flat_map(|name| self.called(name));
            let named = named.filter(|&&node| !self.nodes[node].is_claimed);
            let nodes = BTreeSet::from_iter(named.chain(self.called(&entity.id)).copied());
            match self.listed.get_mut(&entity.id) {
                Some((earlier, own)) => {
                    earlier.names.extend(entity.names);
                    own.extend(nodes);
                }
                None => _ = self.listed.insert(entity.id.clone(), (entity, Vec::from_iter(nodes))),
            }
        }
    }
}

/// What all the spellings of an id or a name share.
fn key(name: &str) -> String {
    Folding::default().name(&unescaped(name))
}
