"""Puts checkpoints beside the tokens and hidden states that transformers gives for them.

python3 tests/reference/checkpoints.py OUT NAME...   # real ones, for `make test-encoders`
python3 tests/reference/checkpoints.py               # the tiny ones of tests/fixtures/families
"""

import json
import re
import sys
from pathlib import Path

import torch
import transformers
from huggingface_hub import snapshot_download
from safetensors.torch import load_file, save_file
from tokenizers import ByteLevelBPETokenizer
from transformers import AutoModel, AutoModelForTokenClassification, AutoTokenizer

FIXTURES = Path(__file__).parent.parent / "fixtures/families"
FILES = ["*.json", "vocab.txt", "merges.txt", "model.safetensors"]
SHORT = [
    ("Ana founded Acme.", "Ana", "Acme"),
    ("Zoë (of  the Bank) paid $5 at Acme's café.", "Bank", "Acme"),
]
LONG = [
    ("😀 Zoë joined 東京大学 in 2019, after leaving Müller & Söhne.", "Zoë", "東京大学"),
    ("Ana paid $5 for #1 [SEP] [unused1] at Acme", "Ana", "Acme"),
    ("北京是中国的首都，Москва — столица России.", "北京", "中国"),
    (
        "The Bank of Peru, " + "which nobody had expected to last, " * 10 + "hired Lee.",
        "Lee",
        "Peru",
    ),
]
TAGS = dict(enumerate(["O", "B-PER", "I-PER", "B-ORG", "I-ORG"]))


@torch.no_grad()
def write_expected(folder: Path, texts: list[tuple[str, str, str]]) -> None:
    tokenizer = AutoTokenizer.from_pretrained(folder, split_special_tokens=True)
    encoder = AutoModel.from_pretrained(folder, dtype=torch.float32).eval()
    cases = []
    for text, *names in texts:
        ids = tokenizer(text).input_ids
        states = encoder(torch.tensor([ids])).last_hidden_state.flatten().tolist()
        states = [round(value, 6) for value in states]
        cases.append({"text": text, "names": names, "ids": ids, "states": states})
    (folder / "expected.json").write_text(json.dumps(cases, separators=(",", ":")) + "\n")


def link(source: Path, out: Path, left_out: str) -> None:
    out.mkdir(parents=True)
    for file in source.iterdir():
        if not re.match(left_out, file.name):
            (out / file.name).symlink_to(file)


def real(name: str, out: Path) -> None:
    link(Path(snapshot_download(name, allow_patterns=FILES)), out, "expected")
    write_expected(out, SHORT + LONG)
    if name.endswith("/roberta-base"):
        link(out, out.with_name("bare-byte-pair"), "tokenizer")
    if name.endswith("/bert-base-cased"):
        # As SpanBERT is laid out: a bare word list, and no pooler.
        spanbert = out.with_name("spanbert-layout")
        link(out, spanbert, "tokenizer|model")
        tensors = load_file(out / "model.safetensors")
        kept = {key: one for key, one in tensors.items() if not re.search(r"pooler|^cls\.", key)}
        save_file(kept, spanbert / "model.safetensors")


def tiny(family: str, tokenizer: transformers.PreTrainedTokenizerBase, **sizes: int) -> None:
    """A token classifier with random weights, as narrow as the CUDA kernels allow."""
    torch.manual_seed(1)
    config = transformers.AutoConfig.for_model(
        family, vocab_size=len(tokenizer), max_position_embeddings=50, id2label=TAGS, **sizes
    )
    model = AutoModelForTokenClassification.from_config(config)
    for parameter in model.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    model.half().save_pretrained(FIXTURES / family)
    tokenizer.save_pretrained(FIXTURES / family)
    write_expected(FIXTURES / family, SHORT)


def fixtures() -> None:
    texts = [text for text, _, _ in SHORT] + ["Ana joined Acme in 1", "Ana thanked Acme"]
    words = sorted(set(re.findall(r"\w+|\S", " ".join(texts))))
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    sizes = {"num_hidden_layers": 1, "num_attention_heads": 2, "hidden_size": 64}

    pairs = ByteLevelBPETokenizer()
    pairs.train_from_iterator(texts, vocab_size=330, min_frequency=1, special_tokens=special)
    learnt = json.loads(pairs.to_str())["model"]
    merges = [tuple(pair) for pair in learnt["merges"]]
    roberta = transformers.RobertaTokenizer(learnt["vocab"], merges)
    tiny("roberta", roberta, intermediate_size=64, type_vocab_size=1, **sizes)

    pieces = [f"▁{word}" for word in words] + sorted(set("".join(words) + "▁"))
    unigram = [(piece, -1.0) for piece in special[:4] + pieces + special[4:]]
    xlm = transformers.XLMRobertaTokenizer(unigram)
    tiny("xlm-roberta", xlm, intermediate_size=64, type_vocab_size=1, **sizes)

    listed = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, "ana", "acme"]
    cased = {word: number for number, word in enumerate(listed)}
    distilbert = transformers.DistilBertTokenizer(vocab=cased, do_lower_case=False)
    tiny("distilbert", distilbert, hidden_dim=64, **sizes)


if __name__ == "__main__":
    for checkpoint in sys.argv[2:]:
        real(checkpoint, Path(sys.argv[1], checkpoint.replace("/", "--")).absolute())
    if not sys.argv[1:]:
        fixtures()
