"""Writes the admonitions of every markup as the same HTML."""

from html import escape

ALERTS = ("note", "tip", "important", "warning", "caution")


def alert(kind: str, html: str, title: str = "") -> str:
    """Wraps HTML as an admonition. Each markup's kinds are mapped to GitHub's five."""
    return f"{open_alert(kind, title)}{html}</blockquote>"


def open_alert(kind: str, title: str = "") -> str:
    kind = kind.lower()
    synonyms = {"danger": "caution", "error": "caution", "attention": "warning", "hint": "tip"}
    style = kind if kind in ALERTS else synonyms.get(kind, "note")
    heading = f'<p class="block-title">{escape(title or kind.capitalize())}</p>'
    return f'<blockquote class="markdown-alert-{style}">{heading}'
