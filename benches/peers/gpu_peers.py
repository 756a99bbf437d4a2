"""Times the ways to run bert-base on a GPU without relata, for `gpu_check.py`.

They leave out tokenising and host copies, which favours them. Weights are random: speed does not
depend on their values.
"""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from encoders import ENCODERS
from gpu_figures import FLOOR, GRAPH, SENTENCES, record
from torch import Tensor
from transformers import BertModel
from workload import Run, median_seconds, sentence_lengths

HIDDEN, HEADS, LAYERS, TOKEN_BUDGET = 768, 12, 12, 32768
FLOP_PER_TOKEN = 2 * 12 * HIDDEN * HIDDEN * LAYERS

Pair = tuple[Tensor, Tensor]
Packed = tuple[Tensor, Tensor, Tensor]


def seconds(run: Run, rounds: int) -> float:
    def finished() -> None:
        run()
        torch.cuda.synchronize()

    finished()
    return median_seconds({"": finished}, rounds)[""]


def throughput(name: str, lengths: list[int], run: Run) -> None:
    elapsed = seconds(run, 5)
    record("sentences", name, len(lengths) / elapsed)
    record("flops", name, sum(lengths) * FLOP_PER_TOKEN / elapsed)


def latency(name: str, run: Run) -> None:
    record("latency", name, seconds(run, 100))


def arithmetic_limit(side: int = 8192, repeats: int = 20) -> float:
    """The FLOP/s of cuBLAS on a large square product."""
    square = torch.randn(side, side, device="cuda").half()
    return repeats * 2 * side**3 / seconds(lambda: [square @ square for _ in range(repeats)], 5)


def padded(lengths: list[int], size: int, width: int | None = None) -> list[Pair]:
    """Each batch's ids and mask, as wide as `width` or else its longest sentence."""

    def batch(group: list[int]) -> Pair:
        columns = torch.arange(width or max(group))
        ids = torch.randint(1000, 30000, (len(group), len(columns)))
        return ids.cuda(), (columns < torch.tensor(group)[:, None]).long().cuda()

    return [batch(lengths[at : at + size]) for at in range(0, len(lengths), size)]


def packed(lengths: list[int]) -> list[Packed]:
    """Each batch's ids, positions and offsets."""
    groups: list[list[int]] = [[]]
    for length in lengths:
        if sum(groups[-1]) + length > TOKEN_BUDGET:
            groups.append([])
        groups[-1].append(length)
    return [
        (
            torch.randint(1000, 30000, (sum(group),), device="cuda"),
            torch.cat([torch.arange(length) for length in group]).cuda(),
            torch.tensor([0, *group]).cumsum(0).int().cuda(),
        )
        for group in groups
    ]


def layer_weights(layer: torch.nn.Module) -> list[Pair]:
    own, out, down = layer.attention.self, layer.attention.output, layer.output
    parts = (own.query, own.key, own.value)
    qkv = torch.cat([part.weight for part in parts]), torch.cat([part.bias for part in parts])
    rest = (out.dense, out.LayerNorm, layer.intermediate.dense, down.dense, down.LayerNorm)
    return [qkv, *((module.weight.data, module.bias.data) for module in rest)]


def after_attention(x: Tensor, context: Tensor, weights: list[Pair]) -> Tensor:
    out, first_norm, up, down, second_norm = weights
    x = F.layer_norm(x + F.linear(context, *out), (HIDDEN,), *first_norm, 1e-12)
    inner = torch._addmm_activation(up[1], x, up[0].t(), use_gelu=True)
    return F.layer_norm(x + F.linear(inner, *down), (HIDDEN,), *second_norm, 1e-12)


def graphed(run: Run) -> Run:
    for _ in range(3):
        run()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        run()
    return graph.replay


def time_packed(bert: BertModel, lengths: list[int]) -> None:
    from torch.nn.attention.varlen import varlen_attn  # recent, so the other rows do not wait on it

    layers, embed = [layer_weights(layer) for layer in bert.encoder.layer], bert.embeddings

    def forward(tail: Callable[..., Tensor], batches: list[Packed]) -> None:
        for ids, positions, offsets in batches:
            x = embed.LayerNorm(embed.word_embeddings(ids) + embed.position_embeddings(positions))
            for qkv, *rest in layers:
                q, k, v = F.linear(x, *qkv).view(-1, 3, HEADS, HIDDEN // HEADS).unbind(1)
                x = tail(
                    x, varlen_attn(q, k, v, offsets, offsets, 130, 130).reshape(-1, HIDDEN), rest
                )

    batches, one = packed(lengths), packed([45])
    narrow, wide = (
        torch.randn(TOKEN_BUDGET, width).half().cuda() for width in (HIDDEN, 4 * HIDDEN)
    )

    def products() -> None:
        for ids, _, _ in batches:
            for qkv, out, _, up, down, _ in layers:
                for x, (weight, _) in ((narrow, qkv), (narrow, out), (narrow, up), (wide, down)):
                    F.linear(x[: len(ids)], weight)

    compiled, name = (
        torch.compile(after_attention, dynamic=True),
        "packed, flash attention, cuBLASLt",
    )
    throughput(FLOOR, lengths, products)
    throughput(f"{name}, eager", lengths, lambda: forward(after_attention, batches))
    throughput(f"{name}, compiled", lengths, lambda: forward(compiled, batches))
    latency(GRAPH, graphed(lambda: forward(compiled, one)))


def time_transformers(bert: BertModel, lengths: list[int]) -> None:
    """Leaves `bert` in fp16."""
    some = lengths[:2048]
    fixed, by_length = padded(some, 64, 130), padded(sorted(lengths), 512)
    throughput("transformers fp32, batch 64, padded", some, lambda: [bert(*b) for b in fixed])
    bert.half()
    throughput(
        "transformers fp16, sorted, batch 512", lengths, lambda: [bert(*b) for b in by_length]
    )
    [one] = padded([45], 1)
    latency("transformers fp16", lambda: bert(*one))


@torch.no_grad()
def main() -> None:
    record(
        "limit", f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}", arithmetic_limit()
    )
    lengths = sentence_lengths(SENTENCES)
    bert = BertModel(ENCODERS["bert-base"], add_pooling_layer=False).cuda().eval()
    time_transformers(bert, lengths)
    time_packed(bert, lengths)


if __name__ == "__main__":
    main()
