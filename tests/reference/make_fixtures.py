"""Regenerates tests/fixtures/pytorch: two tiny models, and what PyTorch computes with them.

python3 tests/reference/make_fixtures.py
"""

import json
from pathlib import Path

import torch
from hfmre import Hfmre, Markers, Span
from safetensors.torch import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from transformers import BertConfig, BertModel

FIXTURES = Path(__file__).parent.parent / "fixtures/pytorch"
SPECIAL = ["[PAD]", "[UNK]", "[unused1]", "[unused2]", "[unused3]", "[unused4]", "[CLS]", "[SEP]"]
MARKERS = Markers(text=(6, 7), head=(2, 3), tail=(4, 5))
LABELS = ["NA", "founded", "works_at"]
TEMPLATES = [
    "{h} founded {t}.",
    "{t} was founded by {h}, who still runs it.",
    "{h} works at {t}",
    "Last year, {h} left {t}.",
    "{h} never heard of {t}, or so it was said last year.",
    "At {t}, {h} runs it all.",
    "{h}, {t}",
    "It was {h} who founded {t}.",
]
# A head, a tail, the true labels, and the bag's templates.
BAGS = [
    ("Ana", "Acme", ["founded"], [0]),
    ("Lee", "Bank of Peru", ["founded", "works_at"], [1, 2]),
    ("Zoe Lee", "Acme", ["NA"], [4, 6, 3]),
    ("Ana", "Bank of Peru", ["works_at"], [2, 3, 5, 6, 7, 0]),
]
# Larger than a tree and with a repeat, so it is scored but plays no part in the gradients.
LARGE_BAG = ("Zoe", "Acme", ["founded"], [0, 1, 2, 3, 4, 5, 6, 7, 2])


def sentence(template: int, head: str, tail: str) -> tuple[str, Span, Span]:
    text = TEMPLATES[template].format(h=head, t=tail)
    h, t = text.index(head), text.index(tail)
    return text, (h, h + len(head)), (t, t + len(tail))


def make_tokenizer() -> Tokenizer:
    split = pre_tokenizers.BertPreTokenizer()
    texts = [sentence(number, h, t)[0] for h, t, _, bag in [*BAGS, LARGE_BAG] for number in bag]
    words = sorted({word for word, _ in split.pre_tokenize_str(" ".join(texts).lower())})
    vocabulary = {token: number for number, token in enumerate(SPECIAL + words)}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=True)
    tokenizer.pre_tokenizer = split
    tokenizer.add_special_tokens(["[PAD]", "[UNK]", "[CLS]", "[SEP]"])
    return tokenizer


def make_model(vocabulary: int, pooling: str) -> Hfmre:
    torch.manual_seed(1)
    config = BertConfig.from_dict(
        {
            "vocab_size": vocabulary,
            "hidden_size": 12,
            "num_hidden_layers": 2,
            "num_attention_heads": 2,
            "intermediate_size": 20,
            "max_position_embeddings": 32,
        }
    )
    model = Hfmre(BertModel(config, add_pooling_layer=False), MARKERS, LABELS, pooling).eval()
    # BERT's own start leaves attention flat and every bias zero, which would hide mistakes.
    for parameter in model.parameters():
        parameter.data += 0.2 * torch.randn_like(parameter)
    return model


def write(pooling: str, tokenizer: Tokenizer) -> None:
    model = make_model(tokenizer.get_vocab_size(), pooling)
    model.save(FIXTURES / pooling, tokenizer, negative="NA")
    expected, losses = {}, []
    for number, (head, tail, labels, templates) in enumerate([*BAGS, LARGE_BAG]):
        bag = [MARKERS.mark(tokenizer, *sentence(template, head, tail)) for template in templates]
        logits = model(bag)
        expected[f"states.{number}"] = torch.cat([model.states(ids) for ids in bag])
        expected[f"scores.{number}"] = logits.sigmoid()
        gold = torch.tensor([float(label in labels) for label in LABELS])
        losses.append(torch.nn.BCEWithLogitsLoss(reduction="sum")(logits, gold))
    loss = torch.stack(losses[: len(BAGS)]).mean()
    loss.backward()
    expected["loss"] = loss[None]
    for name, parameter in model.named_parameters():
        assert parameter.grad is not None
        expected[f"gradient.{name}"] = parameter.grad
    tensors = {name: tensor.detach() for name, tensor in expected.items()}
    save_file(tensors, FIXTURES / f"{pooling}.safetensors")


def main() -> None:
    tokenizer = make_tokenizer()
    for pooling in ("entities", "cls"):
        write(pooling, tokenizer)
    with open(FIXTURES / "bags.jsonl", "w") as out:
        for head, tail, labels, templates in [*BAGS, LARGE_BAG]:
            for text, h, t in (sentence(template, head, tail) for template in templates):
                row = {"text": text, "h": {"pos": h}, "t": {"pos": t}, "relation": labels}
                print(json.dumps(row), file=out)


if __name__ == "__main__":
    main()
