"""Whole next words, found by a best-first search over tokens.

A word's probability is that of every token path that spells it and then ends it, given the prompt.
"""

import heapq
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ...plugins import softmax
from ...plugins.words import APOSTROPHES, REST_OF_WORD, WORD, has_word
from ..runtimes.protocol import State
from .core import Bookmark, Core
from .pieces import Pieces

LONGEST_WORD = 48
# Paths this much less likely than the word that they would add to are not followed.
NEGLIGIBLE = 1e-3
LEAST_PROBABILITY = 1e-9
# Remembered words are spelled with less care, and not at all if memory gives them less than this
# share of what the last of the best words has.
REMEMBERED_LENIENCE = 30
LEAST_REMEMBERED = 0.2
LOGITS_PER_ROUND = 100_000
LOGITS_PER_SEARCH = 30_000_000
NODES_PER_SEARCH = 20_000


@dataclass(frozen=True)
class Prediction:
    text: str
    """Exactly what to append to the prompt."""
    probability: float


@dataclass
class Node:
    """A token path that the model has read."""

    text: str
    probability: float
    state: State
    following: np.ndarray
    pieces: Pieces
    taken: set[int] = field(default_factory=set)


Step = tuple[Node, int]
"""A path, and a token to add to it."""


class Search:
    """From `bookmark`, spells `typed` again and then one word, or the rest of the typed one."""

    def __init__(self, core: Core, bookmark: Bookmark, typed: str, in_word: bool, k: int) -> None:
        self.core, self.typed, self.k = core, typed, k
        self.word = re.compile(rf"{REST_OF_WORD}|\s+{WORD}" if in_word else rf"\s*{WORD}")
        self.before_word = re.compile(r"['’]|\s*" if in_word else r"\s*")
        size = len(core.vocabulary)
        self.width = max(k + 2, min(4 * k, LOGITS_PER_ROUND // size))
        self.most_nodes = max(4 * k, min(NODES_PER_SEARCH, LOGITS_PER_SEARCH // size))
        self.nodes: list[Node] = []
        self.found: dict[str, float] = defaultdict(float)
        # Steps not yet taken, as rows of probability, node number and token.
        self.frontier = [np.zeros((0, 3))]
        self.total = 0.0 if typed else 1.0
        """The probability of the typed text, by which all others are divided."""
        self._whole = self._capitals = 0.0
        self._in_word = in_word

        logits, state = core.runtime.run(np.array([[bookmark.last]]), bookmark.state)
        self._add(Node("", 1, state, softmax(logits[0, 0]), core.pieces_after(bookmark.last_text)))
        self._spell(lambda: {typed[:-1]: self.total})

    @property
    def word_is_whole(self) -> float:
        """The probability that no letter follows the typed text."""
        return self._whole / self.total

    @property
    def capitals(self) -> float:
        """The probability that a word with a capital follows."""
        return min(1, self._capitals / self.total)

    @property
    def usual_gap(self) -> str:
        """The spaces before the likeliest word."""
        for word, _ in self._best(1):
            return word[: len(word) - len(word.lstrip())]
        return " "

    def explore(self) -> None:
        """Take the likeliest steps until none could lead to one of the best words."""
        while len(self.nodes) < self.most_nodes and (steps := self._likeliest_steps()):
            self._take(steps)

    def refine(self, remembered: dict[str, float]) -> None:
        """Subwords can spell a word in several ways, and for the best words the rarer ways count.

        So they do for `remembered` words, each with the probability that it has already.
        """
        floor = self._floor()
        targets = {
            self.typed + word: chance * self.total * REMEMBERED_LENIENCE
            for word, chance in remembered.items()
            if chance * self.total > floor * LEAST_REMEMBERED
        }
        targets |= {self.typed + word: mass for word, mass in self._best(self.k + 2)}
        self._spell(lambda: targets)

    def words(self) -> dict[str, float]:
        return {word: mass / self.total for word, mass in self.found.items()}

    def _best(self, count: int) -> list[tuple[str, float]]:
        return heapq.nlargest(count, self.found.items(), key=lambda entry: entry[1])

    def _floor(self) -> float:
        best = self._best(self.k)
        return best[-1][1] if len(best) == self.k else self.total * LEAST_PROBABILITY

    def _likeliest_steps(self) -> list[Step]:
        rows = np.concatenate(self.frontier)
        rows = rows[rows[:, 0] > self._floor()]
        order = np.argpartition(-rows[:, 0], min(self.width, len(rows)) - 1)
        self.frontier = [rows[order[self.width :]]]
        chosen = rows[order[: self.width], 1:].astype(int).tolist()
        return [(self.nodes[number], token) for number, token in chosen]

    def _spell(self, targets: Callable[[], dict[str, float]]) -> None:
        """Follow every path towards each target text that matters beside the mass given with it."""
        done = 0
        while done < len(self.nodes):
            fresh, done = self.nodes[done:], len(self.nodes)
            steps = {
                (id(node), token): (node, token)
                for text, mass in targets().items()
                for node in fresh
                if text.startswith(node.text)
                for token in node.pieces.spelling(text[len(node.text) :])
                if token not in node.taken and _probability((node, token)) > mass * NEGLIGIBLE
            }
            self._take(heapq.nlargest(8 * self.width, steps.values(), key=_probability))

    def _take(self, steps: list[Step]) -> None:
        """Run, as one batch, the steps that may still lead to a word."""
        alive = []
        for node, token in steps:
            node.taken.add(token)
            added = (node.text + node.pieces.texts[token])[len(self.typed) :]
            word = self.word.match(added)
            if word and added[word.end() :] not in ("", *APOSTROPHES):
                self.found[word.group()] += _probability((node, token))
            elif len(added) <= LONGEST_WORD and (word or self.before_word.fullmatch(added)):
                alive.append((node, token))
        if not alive:
            return
        states = zip(*(node.state for node, _ in alive), strict=True)
        logits, state = self.core.runtime.run(
            np.array([[token for _, token in alive]], np.int64),
            tuple(np.concatenate(parts, axis=1) for parts in states),
        )
        floor = self._floor()
        for row, following in enumerate(softmax(logits[0])):
            node, token = alive[row]
            child = Node(
                node.text + node.pieces.texts[token],
                _probability(alive[row]),
                tuple(part[:, row : row + 1] for part in state),
                following,
                self.core.pieces_after(self.core.vocabulary.tokens[token]),
            )
            self._add(child, floor)

    def _add(self, node: Node, floor: float = 0) -> None:
        if len(node.text) < len(self.typed):
            useful = node.pieces.starting_with(self.typed[len(node.text) :])
            self.total += _mass(node, useful)
            if not has_word(self.typed):
                self._capitals += _mass(node, useful & node.pieces.has_capital)
            floor = 0
        elif word := self.word.match(node.text[len(self.typed) :]):
            useful = node.pieces.extends_word
            ends = float(node.following @ node.pieces.ends_word)
            self.found[word.group()] += node.probability * ends
        else:
            useful = node.pieces.leads_to_word
            capitals = node.pieces.has_capital
            if node.text == self.typed:
                self._whole += node.probability * float(node.following @ node.pieces.ends_word)
                capitals = capitals & ~node.pieces.extends_word if self._in_word else capitals
            self._capitals += _mass(node, useful & capitals)
        tokens = (useful & (node.following > floor / node.probability)).nonzero()[0]
        rows = np.empty((len(tokens), 3))
        rows[:, 0], rows[:, 1], rows[:, 2] = node.following[tokens], len(self.nodes), tokens
        rows[:, 0] *= node.probability
        self.frontier.append(rows)
        self.nodes.append(node)


def _mass(node: Node, tokens: np.ndarray) -> float:
    """The probability of a path with any one of the marked tokens after it."""
    return node.probability * float(node.following[tokens].sum())


def _probability(step: Step) -> float:
    node, token = step
    return node.probability * float(node.following[token])
