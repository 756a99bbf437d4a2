"""The figures of docs/accuracy.md: `make accuracy SPLITS=DIR CONLL04=DIR ...`.

Arguments: the command, the two data folders, a folder to work in, and any of the checks' names.
Models in the work folder are used again.
"""

import sys

from ablation import ablation, average
from aggregators import aggregators
from described import described_conll04, described_core
from distant import distant
from engines import bert_base, cascade, gids, nyt10, sanwen, semeval, wiki80
from english import (
    english_adapted,
    english_knowledgenet,
    english_news,
    english_no_facts,
    english_redocred,
)
from extraction import conll04, gids_loop, scaling
from joint import joint_conll04, joint_redocred, joint_scaling, joint_speed
from runs import WORK

CHECKS = (
    semeval,
    gids,
    nyt10,
    wiki80,
    sanwen,
    bert_base,
    cascade,
    aggregators,
    ablation,
    average,
    gids_loop,
    distant,
    conll04,
    scaling,
    joint_conll04,
    joint_redocred,
    joint_speed,
    joint_scaling,
    english_knowledgenet,
    english_news,
    english_no_facts,
    english_redocred,
    english_adapted,
    described_conll04,
    described_core,
)
BY_NAME = {check.__name__: check for check in CHECKS}

if unknown := set(sys.argv[5:]) - set(BY_NAME):
    sys.exit(f"no check is called {', '.join(unknown)}; there are {', '.join(BY_NAME)}")
WORK.mkdir(parents=True, exist_ok=True)
for name in sys.argv[5:] or BY_NAME:
    BY_NAME[name]()
