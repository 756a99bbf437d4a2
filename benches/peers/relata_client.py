"""relata from text to scores, with the weights of a PyTorch encoder."""

import itertools
import json
import random
import string
import tempfile
from pathlib import Path

from hfmre import Hfmre, Markers
from relata_abi import Engine, Sentence
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from transformers import BertModel
from workload import Run

RESERVED, MARKERS = 8, 6


def words(count: int) -> list[str]:
    spellings = map("".join, itertools.product(string.ascii_lowercase, repeat=5))
    return list(itertools.islice(spellings, count))


def write_model(bert: BertModel, folder: Path, checked: bool = False) -> None:
    """`checked` records a passed int8 check, which random weights cannot earn or fail."""
    vocabulary = {word: n for n, word in enumerate(words(bert.config.vocab_size))}
    tokenizer = Tokenizer(models.WordPiece(vocabulary))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    model = Hfmre(bert, Markers((6, 7), (2, 3), (4, 5)), [f"r{n}" for n in range(25)])
    model.save(folder, tokenizer, negative=None)
    manifest = folder / "manifest.json"
    check = {"int8": {"passed": True, "changed": 0.0}} if checked else {}
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"window": 130} | check))


class Relata:
    def __init__(self, library: str, bert: BertModel, device: int, precision: str = "f32") -> None:
        """`precision` is "f32", "int8", or "default": what a model from `relata train` gets."""
        self.words = words(bert.config.vocab_size)
        with tempfile.TemporaryDirectory() as folder:
            write_model(bert, Path(folder), checked=precision == "default")
            self.engine = Engine(library, folder, device, precision == "int8")

    def scorer(self, lengths: list[int], bag: int = 1) -> Run:
        """Scores sentences that make exactly `lengths` tokens, markers included, `bag` to a bag."""
        draw, plain = random.Random(0), self.words[RESERVED:]
        texts = [" ".join(draw.choices(plain, k=length - MARKERS)) for length in lengths]
        return self.engine.scorer([Sentence(text, (0, 5), (24, 29)) for text in texts], bag)
