"""Prompts that lead an agent through the three kinds of work."""

import json


def _given(**values: str) -> str:
    return f"\nWhat you were given, as data:\n{json.dumps(values, ensure_ascii=False)}"


def author_decision(question: str) -> str:
    """Write a decision without repeating or contradicting one that exists."""
    return """Help me write down a decision.

1. Put it as one question, and list every answer it can have. If the result is a number, a text
   or a single answer, tell me that it is a computation and stop.
2. Call `ask`, and `suggest_placement` with the draft. If something already covers it, show me
   that first and ask whether to extend or supersede it.
3. Ask `query` for `outcomes`, and use the ones that exist before coining any.
4. Ask me what requires the decision, what it guards against, and what will carry it out.
5. If it is answered once, call `check_conflicts`, show me the result, and `record` it when I
   agree. If it is held, tell me why and leave the conflict to a person.
6. If it is answered again and again, draft native YAML with inputs, outcomes and a table, for
   me to add. Once it is in, try its edges with `eval`.
""" + _given(question=question)


def research_dossier(question: str, origin: str) -> str:
    """Gather the evidence for one open question, and recommend an answer."""
    return """Research one question and write it up as a dossier.

1. Call `ask` for earlier decisions. If one in force answers it, report that and stop.
2. Call `dossier_new`. If it says that a dossier exists, work on that one.
3. Fill in the file: the context, at least two options that someone would really choose, and what
   speaks for and against each. Every claim points to something you opened: a file and line, a
   measurement or a source. Write down what you could not find out.
4. Recommend one option, and say which evidence decides it and what would change your mind.
5. Call `dossier_lint` until it is clean.
6. If the answer turns on cost, risk or taste, leave the dossier unaccepted and tell me what a
   person has to weigh. Never write their answer for them.
""" + _given(question=question, origin=origin)


def work_map(map: str, session: str) -> str:
    """Advance a decision map by one ticket."""
    return """Advance this decision map by exactly one ticket.

1. Call `map_frontier`. If it offers no `afk` ticket, report the state and what it waits for, and
   stop. A `hitl` ticket is for a person.
2. Call `map_claim` on the `afk` ticket that unblocks most. If you lose it, take the next.
3. Find the answer. Read, measure or try things as far as the question needs; build no feature.
4. Call `map_close` with the answer and its evidence. If you found none, call `map_release`.
5. Call `map_add` for each new question that you can put in one sentence, with `from_fog` if it
   was fog until now. Give what is still vague to `map_fog`.
6. Report the ticket, its answer and the new frontier, and stop.
""" + _given(map=map, session=session)


PROMPTS = (author_decision, research_dossier, work_map)
