"""Puts entailment checkpoints beside the tokens and the log-odds that transformers gives for them.

python3 tests/reference/entailment.py OUT NAME   # a real one, for `make test-encoders`
python3 tests/reference/entailment.py            # the tiny ones of tests/fixtures/entailment
"""

import json
import sys
from pathlib import Path

import torch
from checkpoints import FILES, FIXTURES, link
from huggingface_hub import snapshot_download
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

PAIRS = [
    ("Ana founded Acme.", "Ana joined Acme."),
    ("Ana thanked Acme in 1", "Acme paid Ana."),
]
CLASSES = {0: "neutral", 1: "contradiction", 2: "ENTAILMENT"}


@torch.no_grad()
def write_expected(folder: Path) -> None:
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32).eval()
    entails = [name.lower() for _, name in sorted(model.config.id2label.items())].index(
        "entailment"
    )
    cases = []
    for pair in PAIRS:
        has_types = getattr(model.config, "type_vocab_size", 1) > 1
        tokens = tokenizer(*pair, return_tensors="pt", return_token_type_ids=has_types)
        odds = model(**tokens).logits[0].double().softmax(0)[entails].logit().item()
        cases.append({"pair": pair, "ids": tokens.input_ids[0].tolist(), "log_odds": odds})
    (folder / "entailment.json").write_text(json.dumps(cases) + "\n")


def tiny(family: str, like: str, **sizes: int) -> None:
    """Random weights, with the tokenizer and the sizes of another fixture."""
    torch.manual_seed(1)
    out, source = (
        FIXTURES.with_name("entailment") / family,
        AutoConfig.from_pretrained(FIXTURES / like),
    )
    config = AutoConfig.for_model(
        family,
        vocab_size=source.vocab_size,
        max_position_embeddings=130,
        num_hidden_layers=1,
        num_attention_heads=2,
        hidden_size=64,
        id2label=CLASSES,
        **sizes,
    )
    model = AutoModelForSequenceClassification.from_config(config)
    for parameter in model.parameters():
        parameter.data += 0.15 * torch.randn_like(parameter)
    model.half().save_pretrained(out)
    AutoTokenizer.from_pretrained(FIXTURES / like).save_pretrained(out)
    write_expected(out)


if __name__ == "__main__":
    if sys.argv[1:]:
        link(
            Path(snapshot_download(sys.argv[2], allow_patterns=FILES)), Path(sys.argv[1]), "entail"
        )
        write_expected(Path(sys.argv[1]))
    else:
        tiny("bert", "distilbert", intermediate_size=64)
        tiny("distilbert", "distilbert", hidden_dim=64)
        tiny("roberta", "roberta", intermediate_size=64, type_vocab_size=1)
