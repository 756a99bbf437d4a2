"""The joint model in plain PyTorch, a pair at a time, and what it computes on a few documents.

    python3 tests/reference/joint_model.py   # regenerates tests/fixtures/pytorch/joint*

It shares no code with the library, so it serves as a reference.
"""

import itertools
import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from hfmre import ENCODER_KEYS
from safetensors.torch import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as binary_loss
from transformers import BertConfig, BertModel

FIXTURES = Path(__file__).parent.parent / "fixtures/pytorch"
LABELS = ["NA", "founded", "works_at"]
TYPES = ["ORG", "PER"]
HEADS, REACH, TAG_WEIGHT = 4, 6, 2.5
WORDS = "[PAD] [UNK] [CLS] [SEP] . , ana lee zoe acme bank of peru found ##ed runs it left in 2019"

# Sentences; entities, each a type and its mentions' (sentence, start, end); and facts, if annotated.
DOCUMENTS: list[tuple[str, list[Any], list[tuple[int, int, str]] | None]] = [
    (
        "Ana Lee founded ACME in 2019 . Zoe left Bank of Peru . Lee runs it .",
        [("PER", (0, 0, 2), (2, 0, 1)), ("ORG", (0, 3, 4)), ("PER", (1, 0, 1)), ("ORG", (1, 2, 5))],
        [(0, 1, "founded"), (0, 1, "works_at"), (2, 3, "works_at")],
    ),
    ("Zoe , of Acme , left .", [("PER", (0, 0, 1)), ("ORG", (0, 3, 4))], []),
    ("Ana runs Acme .", [("PER", (0, 0, 1)), ("ORG", (0, 2, 3))], None),
]


@dataclass
class Mention:
    start: int
    end: int
    kind: int
    entity: int


def shape(word: str) -> int:
    return 1 if word.isupper() else 2 if word[0].isupper() else 3 if word.islower() else 4


def distance(start: int, to: int) -> int:
    size = min(int(math.log2(abs(to - start) + 1)), REACH)
    return REACH + (size if to >= start else -size)


class Role(nn.Module):
    def __init__(self, hidden: int, width: int) -> None:
        super().__init__()
        self.ends, self.types = nn.Linear(2 * hidden, width), nn.Embedding(len(TYPES), width)
        self.nearness = nn.Embedding(2 * REACH + 1, HEADS)

    def vector(self, states: Tensor, mention: Mention) -> Tensor:
        ends = torch.cat([states[mention.start], states[mention.end - 1]])
        return self.ends(ends) + self.types.weight[mention.kind]

    def attention(self, states: Tensor, keys: Tensor, mention: Mention) -> Tensor:
        """[word, head]."""
        query = self.vector(states, mention).view(HEADS, -1)
        nearest = [min(max(word, mention.start), mention.end - 1) for word in range(len(states))]
        classes = [distance(own, word) for word, own in enumerate(nearest)]
        return (keys * query).sum(2) / math.sqrt(query.shape[1]) + self.nearness.weight[classes]


class Joint(nn.Module):
    def __init__(self, bert: BertModel, width: int) -> None:
        super().__init__()
        hidden = bert.config.hidden_size
        self.bert, self.tagger = bert, nn.Linear(hidden, 1 + 4 * len(TYPES))
        self.head, self.tail = Role(hidden, width), Role(hidden, width)
        self.key, self.value = nn.Linear(hidden, width), nn.Linear(hidden, width)
        self.between, self.combine = nn.Embedding(1, HEADS), nn.Linear(2 * width, width)
        self.words_apart = nn.Embedding(2 * REACH + 1, width)
        self.sentences_apart = nn.Embedding(2 * REACH + 1, width)
        self.likeness, self.output = nn.Embedding(3, width), nn.Linear(width, len(LABELS))

    def states(self, tokenizer: Tokenizer, words: list[str]) -> Tensor:
        """That of each word's first token."""
        ids, types, firsts = [2], [0], []
        for word in words:
            own = tokenizer.encode(word).ids
            firsts.append(len(ids))
            ids, types = ids + own, types + [shape(word)] * len(own)
        output = self.bert(torch.tensor([[*ids, 3]]), token_type_ids=torch.tensor([[*types, 0]]))
        return output.last_hidden_state[0, firsts]

    def logits(self, words: list[str], states: Tensor, head: Mention, tail: Mention) -> Tensor:
        keys, values = (f(states).view(len(states), HEADS, -1) for f in (self.key, self.value))
        gap = range(min(head.end, tail.end), max(head.start, tail.start))
        between = torch.tensor([[float(word in gap)] for word in range(len(words))])
        scores = self.head.attention(states, keys, head) + self.tail.attention(states, keys, tail)
        weights = (scores + between * self.between.weight).softmax(0)
        read = (weights[..., None] * values).sum(0).flatten()

        a, b = self.head.vector(states, head), self.tail.vector(states, tail)
        first, second = ({word.lower() for word in words[m.start : m.end]} for m in (head, tail))
        sentences = (words[: mention.start].count(".") for mention in (head, tail))
        vector = (
            a
            + b
            + self.combine(torch.cat([a * b, read]))
            + self.words_apart.weight[distance(head.start, tail.start)]
            + self.sentences_apart.weight[distance(*sentences)]
            + self.likeness.weight[(first <= second) + (second <= first)]
        )
        return self.output(nn.functional.gelu(vector))

    def loss(
        self,
        words: list[str],
        states: Tensor,
        mentions: list[Mention],
        facts: list[tuple[int, int, str]] | None,
    ) -> Tensor:
        tags = [0] * len(words)
        for mention in mentions:
            size = mention.end - mention.start
            places = [3] if size == 1 else [0, *[1] * (size - 2), 2]
            tags[mention.start : mention.end] = [1 + 4 * mention.kind + place for place in places]
        loss = TAG_WEIGHT * nn.functional.cross_entropy(self.tagger(states), torch.tensor(tags))

        bags: dict[tuple[int, int], list[Tensor]] = {}
        for head, tail in itertools.permutations(mentions, 2):
            logits, same = self.logits(words, states, head, tail), head.entity == tail.entity
            loss = loss + binary_loss(logits[0], torch.tensor(float(same))) / len(mentions)
            if not same and facts is not None:
                bags.setdefault((head.entity, tail.entity), []).append(logits[1:])
        entities = len({mention.entity for mention in mentions})
        for pair, bag in bags.items():
            truth = torch.tensor([float((*pair, label) in (facts or [])) for label in LABELS[1:]])
            pooled = torch.stack(bag).logsumexp(0)
            loss = loss + binary_loss(pooled, truth, reduction="sum") / entities
        return loss


def save(model: Joint, tokenizer: Tokenizer, folder: Path) -> None:
    """Writes a model folder, as docs/joint.md describes it."""
    manifest = {
        "format": "relata-model",
        "version": 2,
        "head": "joint",
        "labels": LABELS,
        "types": TYPES,
        "encoder": {key: getattr(model.bert.config, key) for key in ENCODER_KEYS},
        "frame": [2, 3],
        "window": model.bert.config.max_position_embeddings,
        "width": model.key.out_features,
        "across_sentences": True,
        "coreference": True,
    }
    folder.mkdir(exist_ok=True)
    (folder / "manifest.json").write_text(json.dumps(manifest, indent=2) + "\n")
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    save_file(model.state_dict(), folder / "model.safetensors")


def main() -> None:
    vocabulary = {word: number for number, word in enumerate(WORDS.split())}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=True)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    torch.manual_seed(1)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    sizes |= {"intermediate_size": 24, "max_position_embeddings": 32, "type_vocab_size": 5}
    config = BertConfig.from_dict(sizes | {"vocab_size": len(vocabulary), "initializer_range": 0.3})
    model = Joint(BertModel(config, add_pooling_layer=False), width=12).eval()
    save(model, tokenizer, FIXTURES / "joint")

    lines, losses, scores = [], [], []
    for number, (text, entities, facts) in enumerate(DOCUMENTS):
        sentences = [[*sentence.split(), "."] for sentence in text.split(" .")[:-1]]
        words, starts = text.split(), [0, *itertools.accumulate(map(len, sentences))]
        mentions = [
            Mention(starts[sentence] + start, starts[sentence] + end, TYPES.index(kind), entity)
            for entity, (kind, *places) in enumerate(entities)
            for sentence, start, end in places
        ]
        states = model.states(tokenizer, words)
        losses.append(model.loss(words, states, mentions, facts))
        scores.append(model.logits(words, states, mentions[0], mentions[-1])[1:].sigmoid())
        document: dict[str, Any] = {"title": str(number), "sents": sentences}
        document["vertexSet"] = [
            [{"type": kind, "sent_id": sentence, "pos": pos} for sentence, *pos in places]
            for kind, *places in entities
        ]
        if facts is not None:
            document["labels"] = [dict(zip("htr", fact, strict=True)) for fact in facts]
        lines.append(json.dumps(document) + "\n")
    (FIXTURES / "joint.jsonl").write_text("".join(lines))

    loss = torch.stack(losses).mean()
    loss.backward()
    expected = {f"gradient.{name}": one.grad for name, one in model.named_parameters()}
    expected |= {"loss": loss.detach()[None], "scores": torch.stack(scores).detach()}
    save_file(expected, FIXTURES / "joint.safetensors")


if __name__ == "__main__":
    main()
