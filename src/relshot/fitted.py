"""Everything that `fit` learns."""

from dataclasses import dataclass

from relshot.entities.finder import Finder
from relshot.relations.decision import Decision
from relshot.relations.space import PairSpace


@dataclass(frozen=True)
class Fitted:
    finder: Finder
    space: PairSpace
    decision: Decision
