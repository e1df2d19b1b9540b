"""Full-text search: the entities in which every word occurs."""

from collections.abc import Iterator

from pyroaring import BitMap

from ..ontology import facts
from ..ontology.text import plain, unspaced_runs, words
from .graph import Graph, Nodes, in_order, union


def matching(graph: Graph, text: str, nodes: Nodes) -> Nodes:
    """Case and accents do not count. `postgres*` matches every word that starts so."""
    for holders in _holders(graph, text):
        nodes = nodes & holders
    # The index holds pairs of characters, which a longer run could satisfy out of order.
    if runs := [run for run in unspaced_runs(text) if len(run) > 2]:
        texts = (
            (node, plain(facts.searched_text(doc.merged()))) for node, doc in in_order(graph, nodes)
        )
        return BitMap(node for node, found in texts if all(run in found for run in runs))
    return nodes


def with_word(graph: Graph, word: str) -> Nodes:
    """The entities that have a plain word, in their title or elsewhere."""
    return graph.postings(facts.WORD, word) | graph.postings(facts.WORD, word + facts.IN_TITLE)


def notes_on_absent(graph: Graph, text: str) -> list[str]:
    """A note for each word that occurs only as the start of a longer one."""
    notes = []
    for word in sorted(words(text)):
        absent = not with_word(graph, word) and f"{word}*" not in plain(text)
        if absent and (longer := graph.counts(facts.WORD, word)):
            example = max(sorted(longer), key=lambda other: longer[other]).removesuffix(
                facts.IN_TITLE
            )
            notes.append(f'Nothing has the word "{word}". "{word}*" would match "{example}".')
    return notes


def _holders(graph: Graph, text: str) -> Iterator[Nodes]:
    for part in plain(text).split():
        for word in words(part):
            if part.endswith(f"{word}*"):
                longer = graph.counts(facts.WORD, word)
                yield union(graph.postings(facts.WORD, other) for other in longer)
            else:
                yield with_word(graph, word)
