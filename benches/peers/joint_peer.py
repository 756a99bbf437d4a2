"""A one-pass model of entities and relations in PyTorch, as a peer for training's speed."""

import json
import random
import time
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

SAME = "(same entity)"
Span = tuple[int, int]  # words, end excluded
WIDTH, HEADS, REACH = 192, 4, 6


@dataclass
class Passage:
    words: list[str]
    mentions: list[tuple[Span, str, int]]  # with its type and its entity's number
    facts: set[tuple[int, int, str]]


def read(path: str) -> list[Passage]:
    passages = []
    for item in json.loads(Path(path).read_text()):
        if "sents" in item:
            starts = [sum(map(len, item["sents"][:n])) for n in range(len(item["sents"]))]
            mentions = {
                (starts[m["sent_id"]] + m["pos"][0], starts[m["sent_id"]] + m["pos"][1]): (
                    m["type"],
                    n,
                )
                for n, entity in enumerate(item["vertexSet"])
                for m in entity
            }
            passages.append(
                Passage(
                    [word for sentence in item["sents"] for word in sentence],
                    [(s, *rest) for s, rest in sorted(mentions.items())],
                    {(f["h"], f["t"], f["r"]) for f in item["labels"]},
                )
            )
        else:
            passages.append(
                Passage(
                    item["tokens"],
                    [
                        ((e["start"], e["end"]), e["type"], n)
                        for n, e in enumerate(item["entities"])
                    ],
                    {(f["head"], f["tail"], f["type"]) for f in item["relations"]},
                )
            )
    return passages


def shape(word: str) -> int:
    """What an uncased encoder cannot see."""
    return 1 if word.isupper() else 2 if word[:1].isupper() else 3 if word.islower() else 4


def bucket(distance: Tensor) -> Tensor:
    return (distance.sign() * (distance.abs() + 1).log2().floor().clamp(max=REACH)).long() + REACH


class OnePass(nn.Module):
    def __init__(self, encoder: str, types: list[str], labels: list[str]) -> None:
        super().__init__()
        self.types, self.labels = types, labels
        self.tokenizer = AutoTokenizer.from_pretrained(encoder, add_prefix_space=True)
        self.encoder = AutoModel.from_pretrained(encoder)
        hidden = self.encoder.config.hidden_size
        self.shape = nn.Embedding(5, hidden)
        nn.init.zeros_(self.shape.weight)
        self.tagger = nn.Linear(hidden, 1 + 2 * len(types))
        self.head, self.tail = nn.Linear(2 * hidden, WIDTH), nn.Linear(2 * hidden, WIDTH)
        self.head_type, self.tail_type = (
            nn.Embedding(len(types), WIDTH),
            nn.Embedding(len(types), WIDTH),
        )
        self.distance, self.same_text = nn.Embedding(2 * REACH + 1, WIDTH), nn.Embedding(3, WIDTH)
        self.head_near, self.tail_near = (
            nn.Embedding(2 * REACH + 1, HEADS),
            nn.Embedding(2 * REACH + 1, HEADS),
        )
        for table in (
            self.head_type,
            self.tail_type,
            self.distance,
            self.same_text,
            self.head_near,
            self.tail_near,
        ):
            nn.init.normal_(table.weight, std=0.1)
        self.between = nn.Parameter(torch.tensor([2.0, 2.0, 0.0, 0.0]))
        self.key, self.value = nn.Linear(hidden, WIDTH), nn.Linear(hidden, WIDTH)
        self.mix = nn.Linear(2 * WIDTH, WIDTH)
        self.out = nn.Sequential(nn.GELU(), nn.Dropout(0.1), nn.Linear(WIDTH, 1 + len(labels)))

    def encode(self, passages: list[Passage]) -> list[Tensor]:
        """Each word's state, which is that of its first piece. Words past the window take the last one's."""
        words = [[w if w.strip() else "-" for w in p.words] for p in passages]
        batch = self.tokenizer(
            words,
            is_split_into_words=True,
            padding=True,
            truncation=True,
            max_length=512,
            return_tensors="pt",
        )
        owners = [batch.word_ids(n) for n in range(len(passages))]
        shapes = torch.tensor(
            [
                [0 if w is None else shape(text[w]) for w in own]
                for text, own in zip(words, owners, strict=True)
            ]
        )
        embedded = self.encoder.get_input_embeddings()(batch["input_ids"]) + self.shape(shapes)
        states = self.encoder(
            inputs_embeds=embedded, attention_mask=batch["attention_mask"]
        ).last_hidden_state
        firsts = [
            {w: n for n, w in reversed(list(enumerate(own))) if w is not None} for own in owners
        ]
        return [
            state[[first.get(w, max(first.values())) for w in range(len(text))]]
            for state, first, text in zip(states, firsts, words, strict=True)
        ]

    def pair_logits(
        self, words: list[str], states: Tensor, mentions: list[tuple[Span, str, int]]
    ) -> Tensor:
        """[head, tail, label]; label 0 is the pair's own threshold."""
        start, end = torch.tensor([span for span, *_ in mentions]).T
        kinds = torch.tensor([self.types.index(kind) for _, kind, _ in mentions])
        ends = torch.cat([states[start], states[end - 1]], 1)
        head, tail = (
            self.head(ends) + self.head_type(kinds),
            self.tail(ends) + self.tail_type(kinds),
        )
        place = torch.arange(len(states))
        near = bucket(
            (place - (end - 1)[:, None]).clamp(min=0) + (place - start[:, None]).clamp(max=0)
        )
        key, value = (
            layer(states).view(-1, HEADS, WIDTH // HEADS) for layer in (self.key, self.value)
        )

        def attention(side: Tensor, bias: nn.Embedding) -> Tensor:
            return torch.einsum(
                "mhd,whd->mhw", side.view(-1, HEADS, WIDTH // HEADS), key
            ) / 7 + bias(near).transpose(1, 2)

        # A pair's attention is the sum of its two mentions', so no product is made for each pair and word.
        inside = (near.sub(REACH).sign()[:, None] * near.sub(REACH).sign()[None] < 0)[
            :, :, None
        ] * self.between[:, None]
        weights = (
            attention(head, self.head_near)[:, None]
            + attention(tail, self.tail_near)[None]
            + inside
        ).softmax(-1)
        context = torch.einsum("abhw,whd->abhd", weights, value).flatten(2)
        names = [{w.lower() for w in words[a:b]} for (a, b), *_ in mentions]
        alike = torch.tensor([[(a == b) + (a <= b or b <= a) for b in names] for a in names])
        pair = (
            head[:, None]
            + tail[None]
            + self.mix(torch.cat([head[:, None] * tail[None], context], -1))
        )
        return self.out(
            pair + self.distance(bucket(start[None] - start[:, None])) + self.same_text(alike)
        )

    def loss(self, passage: Passage, states: Tensor, grouping: bool) -> Tensor:
        tags = torch.zeros(len(states), dtype=torch.long)
        for (start, end), kind, _ in passage.mentions:
            tags[start:end] = 2 + 2 * self.types.index(kind)
            tags[start] -= 1
        loss = nn.functional.cross_entropy(self.tagger(states), tags)
        if len(passage.mentions) < 2:
            return loss
        logits = self.pair_logits(passage.words, states, passage.mentions)
        owners = torch.tensor([owner for *_, owner in passage.mentions])
        bags = by_entity(logits[..., :-1], owners)
        gold = torch.zeros_like(bags, dtype=torch.bool)
        for head, tail, label in passage.facts:
            if max(head, tail) < len(gold):
                gold[head, tail, 1 + self.labels.index(label)] = True
        present = torch.zeros(len(bags), dtype=torch.bool).index_fill(0, owners, True)
        asked = present[:, None] & present[None] & ~torch.eye(len(bags), dtype=torch.bool)
        loss = loss + threshold_loss(bags[asked], gold[asked]) / len(bags)
        if grouping:
            same = (owners[:, None] == owners[None]).float()
            loss = loss + nn.functional.binary_cross_entropy_with_logits(
                logits[..., -1], same, reduction="sum"
            ) / len(owners)
        return loss


def by_entity(logits: Tensor, owners: Tensor) -> Tensor:
    """A bag's logits: the soft maximum over its mention pairs of each label's lead over the threshold."""
    member = nn.functional.one_hot(owners).float()
    lead = (logits - logits[..., :1]).clamp(-30, 30).exp()
    pooled = torch.einsum("ah,abr,bt->htr", member, lead, member).add(1e-20).log()
    return torch.cat([torch.zeros_like(pooled[..., :1]), pooled[..., 1:]], -1)


def threshold_loss(logits: Tensor, gold: Tensor) -> Tensor:
    """Every true label above label 0, and every false one below it."""
    above = nn.functional.softplus(-logits)[gold].sum()
    return above + logits.masked_fill(gold, -1e4).logsumexp(1).sum()


def epoch_seconds(encoder: str, path: str, batch: int) -> float:
    """One epoch in f32. Passages of like length share a batch, so that little is padded."""
    passages = sorted(read(path), key=lambda passage: len(passage.words))
    types = sorted({kind for passage in passages for _, kind, _ in passage.mentions})
    labels = sorted({label for passage in passages for *_, label in passage.facts})
    model = OnePass(encoder, types, [*labels, SAME]).train()
    optimiser = torch.optim.AdamW(model.parameters(), lr=2e-4, fused=True)
    grouping = any(len({own for *_, own in p.mentions}) < len(p.mentions) for p in passages)
    batches = [passages[at : at + batch] for at in range(0, len(passages), batch)]
    random.Random(1).shuffle(batches)
    began = time.perf_counter()
    for some in batches:
        pairs = zip(some, model.encode(some), strict=True)
        torch.stack([model.loss(one, states, grouping) for one, states in pairs]).mean().backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
    return time.perf_counter() - began
