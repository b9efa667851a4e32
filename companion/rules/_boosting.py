"""Boosting: search for rules, give them votes, reweight the objects, and search again."""

from dataclasses import dataclass
from math import ceil, exp, log

import numpy as np

from companion._progress import progress
from companion.rules._beam import Array, beam_search, ranked_rules

MAX_SEARCHES = 100_000
#: A round makes this many searches at once, since NumPy's cost is mostly per call.
SEARCHES_PER_ROUND = 8
_MIN_TERMS_DRAWN = 16
#: Whole numbers up to this add exactly in float32, so no order of summation changes a search.
_EXACT = 2**24


@dataclass
class Vote:
    """A rule's weight, and how many training objects it covers in its class and outside it."""

    weight: float
    n_right: int
    n_wrong: int


#: By each rule's class and terms.
Votes = dict[tuple[int, tuple[int, ...]], Vote]


def boost(
    cover: Array,
    feature_of: Array,
    labels: Array,
    rng: np.random.Generator,
    *,
    n_searches: int,
    max_terms: int,
    beam_width: int,
    learning_rate: float,
    row_share: float,
    term_share: float,
) -> Votes:
    """Lower the sum of exp(F_c(x) - F_y(x)) over objects (x, y) and wrong classes c.

    F_c is the total vote for class c. Each summand is the weight of a pair (class, object).
    """
    counts = np.bincount(labels)
    prior = np.log(counts / counts.min()) / 2
    n_objects = len(labels)
    votes: Votes = {
        (c, ()): Vote(prior[c], counts[c], n_objects - counts[c])
        for c in np.flatnonzero(prior).tolist()
    }
    if len(counts) == 1 or len(cover) == 0:
        return votes

    member = labels == np.arange(len(counts))[:, None]
    pairs = np.ascontiguousarray(np.exp(prior[:, None] - prior[labels]) * ~member)
    unit = _EXACT / n_objects
    n_drawn = max(ceil(term_share * len(cover)), _MIN_TERMS_DRAWN)
    # Features get equal chances in the draw, or one with many cuts would crowd out a yes-or-no.
    crowding = np.bincount(feature_of)[feature_of]

    def informativeness(own: Array, other: Array) -> Array:
        return np.sqrt(own + unit) - np.sqrt(other + unit)

    turns = np.tile(np.arange(len(counts)), n_searches)
    members = list(member)
    sides = np.empty((2, *pairs.shape), dtype=np.float32)  # The weights in a class, and outside it.
    row_starts = np.arange(0, pairs.size, n_objects)[:, None]
    starts = range(0, len(turns), SEARCHES_PER_ROUND)
    for start in progress(starts, total=len(starts), unit="round"):
        classes = turns[start : start + SEARCHES_PER_ROUND]
        pairs *= n_objects / pairs.sum()
        sides[1] = np.floor(pairs * unit)
        np.multiply(member, np.add.reduce(sides[1]), out=sides[0])
        weights = sides.take(classes, axis=1)
        weights *= rng.random((len(classes), n_objects), dtype=np.float32) < row_share
        drawn = (rng.standard_exponential(len(cover)) * crowding).argsort()[:n_drawn]
        levels = beam_search(
            cover.take(drawn, axis=0).astype(np.float32),
            feature_of[drawn],
            weights,
            informativeness,
            width=beam_width,
            max_terms=max_terms,
        )
        term_at = drawn.tolist()
        for c, best in zip(classes.tolist(), ranked_rules(list(levels), 1), strict=True):
            for rule in best:
                terms = sorted([term_at[place] for place in rule])
                covered = cover[terms[0]]
                for term in terms[1:]:
                    covered = covered & cover[term]
                inside = covered & members[c]
                (right,), (wrong,) = inside.nonzero(), (covered ^ inside).nonzero()
                if weight := _weigh(pairs, c, row_starts + right, wrong, learning_rate):
                    key = c, tuple(terms)
                    votes.setdefault(key, Vote(0.0, len(right), len(wrong))).weight += weight
    return votes


def _weigh(pairs: Array, c: int, helped: Array, wrong: Array, learning_rate: float) -> float:
    """Weigh a rule on all the objects and reweight them; a rule that does harm gets 0.

    `helped` holds the flat places of the pairs of those objects that the rule covers rightly.
    """
    flat, against = pairs.ravel(), pairs[c]
    own, other = flat[helped], against[wrong]
    # An imaginary object of mean weight on each side keeps a flawless rule's vote finite.
    odds = (float(np.add.reduce(own, None)) + 1) / (float(np.add.reduce(other)) + 1)
    vote = learning_rate * log(odds) / 2
    if vote <= 0:
        return 0.0
    flat[helped] = own * exp(-vote)
    against[wrong] = other * exp(vote)
    return vote
