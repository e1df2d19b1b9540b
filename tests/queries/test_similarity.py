"""The bound that lets most texts go unscored."""

import random

from decisis.queries.search.similarity import SIMILAR, Stems, Weights, needed_stems, score


def test_a_text_without_a_needed_stem_is_never_similar():
    rng = random.Random(1)

    def words(count):
        return [f"w{int(rng.paretovariate(0.7))}" for _ in range(count)]

    titles = [words(rng.randint(1, 5)) for _ in range(120)]
    wordings = [Stems(title, title + words(rng.choice([0, 10, 120]))) for title in titles]
    weights = Weights.among(wordings)
    profiles = [weights.profile(wording) for wording in wordings]
    passed_over = [
        score(ours, theirs)
        for ours in profiles
        for needed in [needed_stems(ours, SIMILAR)]
        for theirs, wording in zip(profiles, wordings, strict=True)
        if needed.isdisjoint(wording.text)
    ]
    assert 0 < max(passed_over) < SIMILAR
