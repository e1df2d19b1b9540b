"""Reads what was decided: the options, the chosen one, the statement and its reason."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ....ontology.keywords import slug
from ...markup.outline import HEADING, ITEM, PARAGRAPH, ROW, Block, single_spaced
from ..layout import Layout, Section
from ..phrases import key_of, words_of
from ..vocabulary import Vocabulary, is_placeholder, says_nothing

_MOST_OPTIONS = 50
_LONGEST_OPTION = 160
_LONGEST_PROSE = 600
_QUOTES = {'"': '"', "'": "'", "“": "”", "„": "“", "«": "»", "‘": "’", "「": "」"}
_OPTION_LABEL = re.compile(
    r"(?:([^\W\d]{1,12}) ?#?|\(?)(\d\d?|(?<![A-Za-z])[A-Za-z])(?:[:：.)] ?| [-–—] | (?=\()|$)"
)
_FINAL_REMARK = re.compile(r"[(（\[]([^()（）\[\]]{1,30})[)）\]]$")
_EXPLANATION = re.compile(r"[.:] |[。：]| [-–—] ")
_SENTENCE_END = re.compile(r"[.!?](?= )|。")
_NEAR_ENOUGH = 88


class RecordChoice(NamedTuple):
    options: list[str]
    chosen: str
    statement: str
    rationale: str
    options_line: int | None
    line: int | None


def read_choice(layout: Layout) -> RecordChoice:
    vocabulary = layout.vocabulary
    listed = list(islice(_options(layout), _MOST_OPTIONS))
    section = layout.section("decision", "chosen", "proposal")
    blocks = _decision_blocks(section, layout)
    chosen, rationale = _chosen(blocks, layout)
    options, marked = {}, []
    for block in listed:
        text, is_marked = _wording(block, vocabulary)
        if not says_nothing(text, vocabulary):
            options[text] = None
            if is_marked:
                marked.append(text)
    if not chosen and len(marked) == 1:
        chosen = marked[0]
    if not chosen and options:
        chosen = _named_in_prose(blocks, list(options), vocabulary)
    if not chosen and (summary := y_statement(layout)):
        block, chosen, rationale = summary
        blocks = blocks or [block]
    if not blocks and (summary := layout.section("summary")):
        blocks = summary.blocks
    if not blocks and not layout.sections:
        # The shortest records are a title and a paragraph.
        blocks = [b for b in layout.preamble[:10] if b.text[-1:] in ".。" and not layout.field(b)]
    if reasons := layout.section("rationale"):
        rationale = rationale or _prose(reasons.all_blocks())
    rationale = rationale or _prose(layout.values("rationale"))
    statement = _prose(block for block in blocks if not _is_unfilled(block, layout))
    rationale = rationale or _split_reason(statement, vocabulary)[1]
    first_lines = (listed[0].line if listed else None), (blocks[0].line if blocks else None)
    return RecordChoice(list(options), chosen, statement, rationale, *first_lines)


def _decision_blocks(section: Section | None, layout: Layout) -> list[Block]:
    if section is None:
        return list(layout.values("decision")) or list(layout.values("proposal"))
    field = layout.field(section.heading)
    blocks = [field[1]._replace(kind=PARAGRAPH)] if field and field[1].text else []
    blocks += section.blocks
    if not blocks:
        for child in section.children[:20]:
            if child.role in (None, "decision", "chosen", "proposal", "summary"):
                blocks += islice(child.all_blocks(), 20)
    return blocks


def _is_unfilled(block: Block, layout: Layout) -> bool:
    if ":" not in block.text[:40] or not (field := layout.field(block)):
        return False
    unfilled = field[0] == "chosen" and is_placeholder(_quoted(field[1].text)[0] or "x")
    return unfilled or field[0] in ("status", "decided", "date", "deciders")


def _prose(blocks: Iterable[Block]) -> str:
    """Returns the first blocks as one text, cut after a sentence."""
    texts, size = [], 0
    for block in blocks:
        if size > _LONGEST_PROSE:
            break
        if block.kind not in (ROW, HEADING) and not is_placeholder(block.text):
            text = single_spaced(block.text[: 2 * _LONGEST_PROSE]).replace("`", "")
            texts.append(text + ";" if block.kind == ITEM and text[-1:].isalnum() else text)
            size += len(text)
    text = " ".join(texts).removesuffix(";")
    if len(text) <= _LONGEST_PROSE:
        return text
    end = max(text.rfind(stop, 0, _LONGEST_PROSE) for stop in (". ", "! ", "? ", "。"))
    return text[: end + 1] if end >= 0 else text[: _LONGEST_PROSE - 1].rstrip() + "…"


def _options(layout: Layout) -> Iterator[Block]:
    for role in ("options", "comparison"):
        if (section := layout.section(role)) and (found := _listed_in(section, layout.vocabulary)):
            return iter(found)
    headings = (section.heading for section in layout.sections if section.role is None)
    labelled = [heading for heading in headings if _is_labelled(heading.text, layout.vocabulary)]
    return iter(labelled) if labelled else layout.values("options")


def _listed_in(section: Section, vocabulary: Vocabulary) -> list[Block]:
    headings = [child.heading for child in section.children if child.role is None]
    headings = [h for h in headings if _is_labelled(h.text, vocabulary)] or headings
    paragraphs = [b for b in section.blocks if b.kind == PARAGRAPH and not b.level]
    labelled = [block for block in paragraphs if _is_labelled(block.text, vocabulary)]
    if len(labelled) > 1:
        return labelled
    items = [
        block
        for block in section.blocks
        if block.kind == ITEM
        and block.level == 1
        and vocabulary.role(block.text[:30].partition(":")[0]) not in ("argument", "example")
    ]
    # A list that prose leads up to, above a heading for each option, is one of criteria.
    if items and not (len(headings) > 1 and paragraphs):
        return items
    rows = [next(block.cells()) for block in section.blocks if block.kind == ROW]
    bold = [block for block in paragraphs if block.bold and block.bold[0].start == 0]
    by_row = rows and key_of(rows[0].text) in vocabulary.option_words
    return headings or (rows[1:] if by_row else [b for b in bold if not vocabulary.role(b.text)])


def _is_labelled(text: str, vocabulary: Vocabulary) -> bool:
    label = _OPTION_LABEL.match(text)
    return bool(label and label[1] and key_of(label[1]) in vocabulary.option_words)


def _wording(block: Block, vocabulary: Vocabulary) -> tuple[str, bool]:
    """Returns an option without the explanation after it, and whether it is marked as chosen."""
    text = block.text[:_LONGEST_PROSE]
    if block.bold and block.bold[0].start == 0:
        lead, rest = text[: block.bold[0].end], text[block.bold[0].end :]
        label = _OPTION_LABEL.fullmatch(lead.strip())
        if not label and (lead[-1:] in ":.：" or rest.lstrip(" ")[:1] in ":：-–—\n"):
            text = lead
    text = single_spaced(text)
    if len(text) > _LONGEST_OPTION:
        cut = _EXPLANATION.search(text, 12, _LONGEST_OPTION)
        text = text[: cut.start()] if cut else text[: _LONGEST_OPTION - 1] + "…"
    text = text.rstrip(" :：")
    remark = _FINAL_REMARK.search(text) if text[-1:] in ")）]" else None
    if remark and key_of(remark[1]) in vocabulary.chosen_words:
        return text[: remark.start()].rstrip(), True
    return text, False


def _chosen(blocks: list[Block], layout: Layout) -> tuple[str, str]:
    """Returns the choice and the reason in `Chosen option: "X", because ...`."""
    text, following = "", []
    for index, block in enumerate(blocks[:10]):
        if (field := layout.field(block)) and field[0] == "chosen":
            text, following = field[1].text, blocks[index + 1 :]
            break
    else:
        stated = [layout.field(s.heading) for s in layout.by_role.get("chosen", ())[:1]]
        values = [field[1] for field in stated if field] + list(layout.values("chosen"))
        text = values[0].text if values else ""
    text = single_spaced(text[: 2 * _LONGEST_PROSE])
    chosen, rest = _quoted(text)
    before, reason = _split_reason(rest, layout.vocabulary)
    if not chosen:
        end = _SENTENCE_END.search(before)
        chosen = before[: end.start() if end else _LONGEST_OPTION].strip(" ,.;:、。")
    if says_nothing(chosen, layout.vocabulary):
        return "", ""
    if not reason and before != rest:
        reason = _prose(following)
    return chosen, reason


def _named_in_prose(blocks: list[Block], options: list[str], vocabulary: Vocabulary) -> str:
    """Returns the X of `We chose X` or `The chosen option is X`, if it is one of the options."""
    for block in blocks[:3]:
        text = single_spaced(block.text[:_LONGEST_PROSE])
        if decided := vocabulary.choices.find(text, "decided"):
            chosen = _up_to_the_reason(text[decided.end :], vocabulary).strip("\"'“”`: ")
            if chosen and match_option(chosen, options, vocabulary) is not None:
                return chosen
    return ""


def _up_to_the_reason(text: str, vocabulary: Vocabulary) -> str:
    ends = ("against", "because", "purpose", "comma", "stop")
    end = next((term.start for term in vocabulary.choices.scan(text) if term.meaning in ends), None)
    return text[:end].strip()[:_LONGEST_OPTION]


def _quoted(text: str) -> tuple[str, str]:
    """Returns the quotation that a text starts with, and the rest."""
    closing = _QUOTES.get(text[:1])
    if closing is None:
        return "", text
    ends = (text.find(closing + after, 1) for after in (",", ".", " ", ""))
    end = next((end for end in ends if end > 0 and text.count(closing, 1, end) % 2 == 0), -1)
    return (text[1:end].strip(), text[end + 1 :]) if end > 0 else ("", text)


def _split_reason(text: str, vocabulary: Vocabulary) -> tuple[str, str]:
    for because in vocabulary.choices.find_all(text, "because"):
        before, word = text[: because.start], text[because.start : because.end]
        # A short word such as "since" or "car" gives a reason only after a comma.
        if len(word) > 5 or not word.isascii() or before.rstrip()[-1:] in ",":
            reason = text[because.end :].strip(" ,:：、'’")
            return before, "" if is_placeholder(reason.rstrip(".")) else reason
    return text, ""


def y_statement(layout: Layout) -> tuple[Block, str, str] | None:
    """Reads X and Z from `..., we decided for X and neglected Y, to achieve Z`."""
    choices = layout.vocabulary.choices
    sections = [s for s in layout.sections[:12] if s.role in ("summary", "decision")]
    for blocks in (layout.preamble, *(section.blocks for section in sections)):
        for index, block in enumerate(blocks[:6]):
            if not choices.starts(block.text, "context"):
                continue
            text = single_spaced(
                " ".join(b.text[:_LONGEST_PROSE] for b in blocks[index : index + 7])
            )
            if decided := choices.find(text, "decided"):
                rest = text[decided.end :]
                chosen = _up_to_the_reason(rest, layout.vocabulary)
                if not is_placeholder(chosen):
                    aim = choices.find(rest, "purpose") or choices.find(rest, "because")
                    reason = rest[aim.start :][:_LONGEST_PROSE] if aim else ""
                    return block._replace(text=text), chosen, reason
    return None


def outcomes_of(options: Sequence[str]) -> list[str]:
    """Returns a distinct keyword for each option."""
    outcomes: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for option in options:
        keyword = base = f"option/{slug(option)[:80].rstrip('-')}"
        while keyword in outcomes:
            repeats[base] = repeats.get(base, 1) + 1
            keyword = f"{base}-{repeats[base]}"
        outcomes[keyword] = None
    return list(outcomes)


def match_option(chosen: str, options: Sequence[str], vocabulary: Vocabulary) -> int | None:
    """Returns the position of the one option that a choice means, if there is one."""
    if chosen in options:
        return options.index(chosen)
    label, name = _label_and_name(chosen, vocabulary)
    parsed = [_label_and_name(option, vocabulary) for option in options[:_MOST_OPTIONS]]
    labels, names = [pair[0] for pair in parsed], [pair[1] for pair in parsed]
    if name and name in names:
        return names.index(name)
    if label and label in labels:
        return labels.index(label)
    if label.isdecimal() and not name and not any(labels) and 0 < int(label) <= len(options):
        return int(label) - 1
    negated = vocabulary.choices.find(name, "not") is not None
    alike = [
        index
        for index, other in enumerate(names)
        if other and name and negated == (vocabulary.choices.find(other, "not") is not None)
    ]
    nested = [i for i in alike if f" {name} " in f" {names[i]} " or f" {names[i]} " in f" {name} "]
    if nested:
        longest = max(nested, key=lambda index: len(names[index]))
        covers = all(names[index] in names[longest] for index in nested) and names[longest] in name
        return longest if len(nested) == 1 or covers else None
    return _nearest(name, {index: names[index] for index in alike})


def _label_and_name(text: str, vocabulary: Vocabulary) -> tuple[str, str]:
    text = text[: 2 * _LONGEST_OPTION]
    label = _OPTION_LABEL.match(text)
    if label and (key_of(label[1]) in vocabulary.option_words if label[1] else text != label[2]):
        return label[2].lower(), key_of(text[label.end() :])
    return "", " ".join(words_of(text.replace("++", " plus plus").replace("#", " sharp")))


def _nearest(name: str, names: dict[int, str]) -> int | None:
    """Allows for a typo or another order of words, but not for another version number."""
    digits = re.findall(r"\d+", name)
    close = {
        index: other
        for index, other in names.items()
        if re.findall(r"\d+", other) == digits and abs(len(other) - len(name)) * 4 <= len(name)
    }
    if not close:
        return None
    from rapidfuzz import fuzz

    scores = {index: fuzz.token_sort_ratio(name, other) for index, other in close.items()}
    matches = [index for index, score in scores.items() if score >= _NEAR_ENOUGH]
    return matches[0] if len(matches) == 1 else None
