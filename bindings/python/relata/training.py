"""Fine-tuning an encoder into a model."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from . import opening
from ._corpus import Corpus, Data
from ._library import CData, StrPath, default_options, ffi, lib, path_arguments
from ._options import set_device
from ._packing import Packer
from .cancelling import Cancel, run
from .command import download
from .engine import Engine
from .errors import RelataWarning

ProgressKind = Literal["step", "epoch", "resumed", "skipped", "encoder_frozen", "overflowed"]

_KINDS: dict[int, ProgressKind] = {
    lib.RELATA_PROGRESS_KIND_STEP: "step",
    lib.RELATA_PROGRESS_KIND_EPOCH: "epoch",
    lib.RELATA_PROGRESS_KIND_RESUMED: "resumed",
    lib.RELATA_PROGRESS_KIND_SKIPPED: "skipped",
    lib.RELATA_PROGRESS_KIND_ENCODER_FROZEN: "encoder_frozen",
    lib.RELATA_PROGRESS_KIND_OVERFLOWED: "overflowed",
}


@dataclass(frozen=True, slots=True)
class Progress:
    """News from a training run."""

    kind: ProgressKind
    """A step or an epoch has ended; the run goes on from a checkpoint; `count` rows are left out
    for not fitting the window; the encoder is kept, as `count` relations have too few rows; or
    `count` held-out bags overflowed."""
    step: int
    """The steps taken so far."""
    steps: int
    """The steps of the whole run; 0 until one has been taken."""
    epoch: int | None
    """The epoch that has ended, from 1."""
    count: int
    """For a step, its sentences."""
    loss: float | None
    validation_auc: float | None
    """An epoch's AUC on the held-out data, as a percentage."""


class _Listener:
    """Hears a run's news in C's callback, through which no exception can pass."""

    def __init__(self, progress: Callable[[Progress], object] | None) -> None:
        self._progress = progress
        self.skipped = 0
        self.error: BaseException | None = None

    def __call__(self, _context: CData, news: CData) -> bool:
        kind = _KINDS[news.kind]
        if kind == "skipped":
            self.skipped += news.count
        loss, auc = (None if math.isnan(x) else x for x in (news.loss, news.validation_auc))
        try:
            if self._progress:
                self._progress(
                    Progress(kind, news.step, news.steps, news.epoch or None, news.count, loss, auc)
                )
        except BaseException as error:  # noqa: BLE001
            self.error = error
        return self.error is None


def train(
    data: Data,
    out: StrPath,
    *,
    encoder: StrPath | None = None,
    from_model: StrPath | None = None,
    joint: bool = False,
    bags: bool = False,
    skip_bad_rows: bool = False,
    train_encoder: bool | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    negative: str | None = None,
    validation: float | None = None,
    rate: float | None = None,
    batch: int | None = None,
    dropout: float | None = None,
    window: int | None = None,
    pooling: str | None = None,
    markers: str | None = None,
    aggregator: str | None = None,
    classifier: str | None = None,
    alpha: float | None = None,
    leaves: int | None = None,
    checkpoint_every: int | None = None,
    device: str = "auto",
    progress: Callable[[Progress], object] | None = None,
    cancel: Cancel | None = None,
) -> Engine:
    """Trains a model, writes its folder at `out`, and opens it.

    The arguments are the options of `relata train`, and None is an option's default. A run that
    is stopped leaves a checkpoint, from which the same call resumes.

    Args:
        encoder: A pretrained encoder: a folder, or a name on Hugging Face.
        from_model: In its place, a model to train further.
        progress: Called on another thread after each step and each epoch, while the run waits.
            If it raises, the run stops and `train` raises the same.
    """
    corpus, listener = Corpus(data), _Listener(progress)
    if isinstance(encoder, str):
        encoder = download(encoder)
    packer, options = Packer(), default_options(lib.relata_train_options_init)
    set_device(options, device)
    fields = {
        "encoder": None if encoder is None else packer.path(encoder),
        "from_model": None if from_model is None else packer.path(from_model),
        "joint": joint,
        "bags": bags,
        "skip_bad_rows": skip_bad_rows,
        "train_encoder": train_encoder,
        "epochs": epochs,
        "seed": seed,
        "negative": negative,
        "validation": validation,
        "rate": rate,
        "batch": batch,
        "dropout": dropout,
        "window": window,
        "pooling": pooling,
        "markers": markers,
        "aggregator": aggregator,
        "classifier": classifier,
        "alpha": alpha,
        "leaves": leaves,
        "checkpoint_every": checkpoint_every,
    }

    def work(flag: CData) -> CData:
        for name, value in fields.items():
            if value is not None:
                setattr(options, name, packer.word(value) if isinstance(value, str) else value)
        callback = ffi.callback("RelataProgressCallback", listener)
        arguments = corpus.pointer, *path_arguments(out), options, callback, ffi.NULL, flag
        try:
            return corpus.report(lib.relata_train, *arguments)
        finally:
            if listener.error:
                raise listener.error from None

    corpus.read(run(work, cancel))
    if listener.skipped:
        message = f"rows were left out, as their entities do not fit the window: {listener.skipped}"
        warnings.warn(message, RelataWarning, stacklevel=2)
    return opening.open(out, device=device)
