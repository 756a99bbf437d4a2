"""Times one epoch of `relata train` beside the same in PyTorch: `make bench-training DATA=FILE`.

Both take the first 320 bags of an OpenNRE file, 16 to a step. relata's time includes loading the
encoder and writing the model; PyTorch's does not. The encoder must have BERT's uncased vocabulary.
"""

import json
import math
import random
import re
import subprocess
import sys
import tempfile
import time
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from transformers import AutoTokenizer, BertModel

CLS, SEP, HEAD, TAIL = 101, 102, 2, 4  # a marker is closed by the id after it
ALPHA, LEAVES, WINDOW, BATCH, BAGS = 0.5, 6, 128, 16, 320

Row = dict[str, Any]
Sentence = tuple[int, ...]


def marked(tokenizer: AutoTokenizer, row: Row) -> Sentence:
    (a, b, first), (c, d, second) = sorted([(*row["h"]["pos"], HEAD), (*row["t"]["pos"], TAIL)])
    before, one, between, other, after = (
        tokenizer.encode(row["text"][start:end], add_special_tokens=False)
        for start, end in ((0, a), (a, b), (b, c), (c, d), (d, None))
    )
    if len(between) > 90:
        between = between[:45] + between[-45:]
    core = [first, *one, first + 1, *between, second, *other, second + 1]
    room = max(0, WINDOW - 2 - len(core))
    kept = min(len(before), max(room // 2, room - len(after)))
    return (CLS, *before[len(before) - kept :], *core, *after[: room - kept], SEP)


class BatchedHfmre(torch.nn.Module):
    """HFMRE as someone would write it for speed: sorted by length, all trees a level at a time."""

    def __init__(self, encoder: str, labels: int) -> None:
        super().__init__()
        self.bert = BertModel.from_pretrained(encoder, dtype=torch.float32)
        width = self.bert.config.hidden_size
        self.project, self.merge = (torch.nn.Linear(2 * width, width) for _ in range(2))
        self.queries = torch.nn.Linear(width, labels)

    def encode(self, sentences: list[Sentence]) -> Tensor:
        ids = torch.tensor([one + (0,) * (len(sentences[-1]) - len(one)) for one in sentences])
        states = self.bert(ids, (ids > 0).long()).last_hidden_state
        return self.project(torch.cat([states[ids == marker] for marker in (HEAD, TAIL)], 1)).tanh()

    def fuse(self, nodes: Tensor, alive: Tensor) -> Tensor:
        leaves, bag = alive.double(), torch.arange(len(nodes))
        for _ in range(nodes.shape[1] - 1):
            units = F.normalize(nodes.detach().double(), dim=2) * alive[..., None]
            left = alive.sum(1, keepdim=True)
            weights = torch.where(left == 2, -leaves, (units * units.sum(1, keepdim=True)).sum(2))
            light, heavy = weights.masked_fill(~alive, math.inf).argsort(dim=1, stable=True).T[:2]
            pair = torch.cat([nodes[bag, heavy], ALPHA * nodes[bag, light]], 1)
            parent = F.linear(pair, self.merge.weight).tanh() + self.merge.bias
            is_heavy, is_light = (
                F.one_hot(at, nodes.shape[1]).bool() & (left > 1) for at in (heavy, light)
            )
            nodes = torch.where(is_heavy[..., None], parent[:, None], nodes)
            leaves, alive = leaves + is_heavy * leaves[bag, light, None], alive & ~is_light
        return (nodes * alive[..., None]).sum(1)

    def forward(self, bags: list[list[Sentence]]) -> Tensor:
        sentences = [sentence for bag in bags for sentence in bag]
        order = sorted(range(len(sentences)), key=lambda at: len(sentences[at]))
        # On a CPU, padding costs more than extra calls.
        groups = [
            [sentences[at] for at in order[start : start + 8]] for start in range(0, len(order), 8)
        ]
        vectors = torch.cat([self.encode(group) for group in groups])
        alive = torch.arange(max(map(len, bags))) < torch.tensor([[len(bag)] for bag in bags])
        nodes = vectors.new_zeros(*alive.shape, vectors.shape[1])
        nodes[alive] = vectors[torch.tensor(order).argsort()]
        return self.queries(self.fuse(nodes, alive))


def pytorch_speed(encoder: str, groups: list[list[Row]]) -> float:
    tokenizer = AutoTokenizer.from_pretrained(encoder)
    labels = sorted({row["relation"] for rows in groups for row in rows})
    bags = [sorted({marked(tokenizer, row) for row in rows})[:LEAVES] for rows in groups]
    gold = torch.tensor(
        [[any(row["relation"] == label for row in rows) for label in labels] for rows in groups]
    )
    model = BatchedHfmre(encoder, len(labels)).train()
    optimiser = torch.optim.AdamW(model.parameters(), lr=1e-4, fused=True)
    start = time.perf_counter()
    for at in range(0, len(bags), BATCH):
        optimiser.zero_grad()
        logits, targets = model(bags[at : at + BATCH]), gold[at : at + BATCH].float()
        F.binary_cross_entropy_with_logits(logits, targets, reduction="sum").div(BATCH).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
    return sum(map(len, bags)) / (time.perf_counter() - start)


def relata_speed(command: str, encoder: str, groups: list[list[Row]]) -> float:
    lines = "".join(json.dumps(row) + "\n" for rows in groups for row in rows)
    with tempfile.TemporaryDirectory() as out:
        train = [
            command,
            "train",
            "-",
            "--bags",
            "--epochs",
            "1",
            "--encoder",
            encoder,
            "--out",
            out,
        ]
        log = subprocess.run(train, input=lines, text=True, capture_output=True, check=True).stderr
    return float(re.findall(r"([\d.]+) sentences/s", log)[0])


def main() -> None:
    command, encoder, data = sys.argv[1:]
    pairs: dict[tuple[str, str], list[Row]] = {}
    with open(data, encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            pairs.setdefault((row["h"]["id"], row["t"]["id"]), []).append(row)
    groups = list(pairs.values())[:BAGS]
    random.Random(1).shuffle(groups)
    ours, theirs = relata_speed(command, encoder, groups), pytorch_speed(encoder, groups)
    print(f"relata {ours:.1f} sentences/s, PyTorch {theirs:.1f}: {ours / theirs:.2f}x")


if __name__ == "__main__":
    main()
