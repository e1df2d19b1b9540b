"""Hiding the password of a PostgreSQL URL that was typed where no URL belongs."""

import re

# A path keeps only one of the slashes, and a long value is cut short before its @.
_IN_USER = re.compile(r"(postgres[\w+]*:/+[^\s:/@]*:)(?!PASSWORD@)\S*(?=@|\.\.\.)")
_IN_OPTION = re.compile(r"([?&]\w*password=)[^&\s]+")


def masked(text: str) -> str:
    return _IN_OPTION.sub(r"\1***", _IN_USER.sub(r"\1***", text))
