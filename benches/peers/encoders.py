"""The sizes of the encoders that the PyTorch benchmarks build."""

from transformers import BertConfig

ENCODERS = {
    "MiniLM": BertConfig.from_dict(
        {"hidden_size": 384, "num_hidden_layers": 6, "intermediate_size": 1536}
    ),
    "bert-base": BertConfig(),
}
