"""What fitting asks of the network. Only the first task is used afterwards: the others have many more examples."""

from typing import Any

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from kugiri.arrays import Flags, Floats
from kugiri.training.network.datasets import UNGRADED, Answers

Tensor = Any

GAP_TASKS, ROLE_TASKS = 4, 4
_OPINION_WEIGHT = 3
_GRADES_SAY = 0.6  # against the post's other labelling
# By grade: the chance that a reader is sure of a cut, and that a reader marks one at all.
_SURE = np.array([0, 0, 0, 0.02, 0.08, 0.25, 0.55, 0.85, 0.97, 1])
_MARKED = np.array([0, 0.02, 0.1, 0.3, 0.6, 0.85, 0.97, 1, 1, 1])


def gap_loss(odds: Tensor, answers: Answers, weights: Floats) -> Tensor:
    """Is there a cut, where doubt counts neither way? Would any reader cut? Is there a slight turn? At what grade?"""
    graded, grades = answers.grades != UNGRADED, answers.grades.clip(0)
    sure, marked = _chances(answers)
    decided = sure + 1 - marked
    truth = np.column_stack([sure / (decided + 1e-6), marked, np.minimum(grades / 4, 1), grades / 9])
    judged = np.column_stack([decided, np.ones_like(sure), graded, graded])
    return _cross_entropy(odds, truth, judged * weights[:, None])


def opinion_loss(odds: Tensor, answers: Answers, weights: Floats) -> Tensor:
    return _cross_entropy(odds, answers.opinions.clip(0), weights * (answers.opinions != UNGRADED) * _OPINION_WEIGHT)


def role_loss(odds: Tensor, answers: Answers, opens_post: Flags, weights: Floats) -> Tensor:
    """By its wording alone: does the sentence open a topic, or a paragraph? Does it close one?"""
    topic = np.maximum(_chances(answers)[1], opens_post)
    opens = np.column_stack([topic, np.maximum(topic, answers.strong_breaks | (answers.grades > 0))])
    return _cross_entropy(odds, np.column_stack([opens, np.roll(opens, -1, axis=0)]), weights[:, None])


def subject_loss(scores: Tensor, answers: Answers, weights: Floats) -> Tensor:
    each = cross_entropy(scores, torch.tensor(answers.subjects).long(), ignore_index=UNGRADED, reduction="none")
    return each @ torch.tensor(weights, dtype=torch.float32)


def _chances(answers: Answers) -> tuple[Floats, Floats]:
    say, grades = (answers.grades != UNGRADED) * _GRADES_SAY, answers.grades.clip(0)
    sure = say * _SURE[grades] + (1 - say) * answers.cuts
    return sure, say * _MARKED[grades] + (1 - say) * (answers.cuts | answers.doubtful)


def _cross_entropy(odds: Tensor, truth: Floats, weights: Floats) -> Tensor:
    targets, scales = (torch.tensor(each, dtype=torch.float32) for each in (truth, weights))
    return binary_cross_entropy_with_logits(odds, targets, scales, reduction="sum")
