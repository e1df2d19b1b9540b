"""AsciiDoc's inline markup to HTML: emphasis, code, links, cross references and macros."""

import posixpath
import re
from html import escape

from ..markup.outline import BY_NAME

_BUILT_IN = {"nbsp": "\xa0", "sp": " ", "empty": "", "plus": "+", "vbar": "|", "zwsp": "\u200b"}
_LONGEST_ATTRIBUTE = 500
_ATTRIBUTE_USE = re.compile(r"(?<!\\)\{([\w-]{1,60})\}")
# Lengths are bounded, so that a mark which is never closed costs no scan to the end.
_INLINE = re.compile(
    r"\\(?P<escaped>https?|[^\w\s]|_)"
    r"|\+\+\+(?P<raw>.{1,2000}?)\+\+\+|pass:\w*\[(?P<passed>[^\]]{0,2000})\]"
    r"|``(?P<code2>.{1,500}?)``|(?<![\w\"'])`(?P<code>[^`]{1,500})`"
    r"|(?P<quote>[\"'])`(?P<quoted>[^`]{1,500})`(?P=quote)"
    r"|(?<![\w+])\+(?P<literal>[^\s+](?:[^+]{0,500}[^\s+])?)\+(?![\w+])"
    r"|(?P<macro>link|xref|image|mailto|footnote|kbd|btn|menu|anchor|icon):"
    r"(?P<target>[^\s\[]{0,500})\[(?P<text>(?:[^\[\]]|\[[^\[\]]{0,200}\]){0,1000})\]"
    r"|(?P<url>https?://[^\s\[\]<>]{1,2000})(?:\[(?P<label>[^\]]{0,500})\])?"
    r"|<<(?P<id>[^<>,]{1,300})(?:,(?P<caption>[^<>]{0,500}))?>>"
    r"|\[\[(?P<anchor>[\w:.-]{1,200})(?:,[^\]]{0,200})?\]\]"
    r"|\[(?P<role>[\w. -]{1,60})\]##?(?P<styled>[^#]{1,1000})##?"
    r"|(?P<double>\*\*|__)(?P<anywhere>.{1,1000}?)(?P=double)"
    r"|(?<![\w;:}])(?P<single>[*_#])(?P<word>\S|\S.{0,1000}?\S)(?P=single)(?!\w)"
    r"|(?P<shift>[\^~])(?P<shifted>[^\s^~]{1,60})(?P=shift)"
    r"|(?P<comment><!--[^<>]{0,1000}>)"
    r"|(?P<entity>&(?:\w{2,8}|#\d{2,6});)|(?P<line_break> \+$)",
    re.DOTALL | re.MULTILINE,
)
_EMPHASIS = {"*": "strong", "_": "em", "#": "mark", "^": "sup", "~": "sub"}
_ITEM = re.compile(r'\s*(?:([\w-]+)\s*=\s*)?("[^"]*"|[^,]*)\s*(?:,|$)')


def parse_attributes(text: str) -> dict[int | str, str]:
    """Reads `source,yaml,title="A"`. An item without a name is keyed by its position."""
    return {
        name or position: value.strip().strip('"')
        for position, (name, value) in enumerate(_ITEM.findall(text))
    }


class Inline:
    """Converts text, and keeps the document's attributes and footnotes."""

    def __init__(self) -> None:
        self.attributes = dict(_BUILT_IN)
        self.footnotes: list[str] = []

    def define(self, name: str, value: str) -> None:
        self.attributes[name.lower()] = self.expand(value)[:_LONGEST_ATTRIBUTE]

    def expand(self, text: str) -> str:
        return _ATTRIBUTE_USE.sub(lambda use: self.attributes.get(use[1].lower(), use[0]), text)

    def html(self, text: str) -> str:
        return self._convert(self.expand(text))

    def image(self, target: str, options: str) -> str:
        given = parse_attributes(options)
        if "://" not in target:
            target = posixpath.join(self.attributes.get("imagesdir", ""), target)
        description, width = (
            given.get("alt", given.get(0, "")),
            given.get("width", given.get(1, "")),
        )
        return f'<img src="{escape(target)}" alt="{escape(description)}" width="{escape(width)}">'

    def _convert(self, text: str) -> str:
        pieces, position = [], 0
        for match in _INLINE.finditer(text):
            pieces += escape(text[position : match.start()]), self._piece(match)
            position = match.end()
        return "".join(pieces) + escape(text[position:])

    def _piece(self, match: re.Match[str]) -> str:
        if match["macro"]:
            return self._macro(match["macro"], match["target"], match["text"])
        if match["url"] and match["label"] is not None:
            return self._link(match["url"], match["label"] or match["url"])
        if match["id"]:
            return self._link(BY_NAME + match["id"].strip(), match["caption"] or "")
        if match["anchor"]:
            return f'<span id="{match["anchor"]}"></span>'
        if code := match["code"] or match["code2"]:
            is_literal = len(code) > 2 and code[0] == code[-1] == "+"
            return f"<code>{escape(code[1:-1] if is_literal else code)}</code>"
        if match["line_break"] or match["comment"]:
            return "<br>" if match["line_break"] else ""
        if html := match["raw"] or match["passed"] or match["entity"]:
            return html
        return self._styled(match) or escape(match["escaped"] or match["literal"] or match[0])

    def _styled(self, match: re.Match[str]) -> str | None:
        if match["quoted"]:
            return f"<q>{self._convert(match['quoted'])}</q>"
        if match["role"]:
            tag = "del" if "line-through" in match["role"] else "span"
        elif mark := match["double"] or match["single"] or match["shift"]:
            tag = _EMPHASIS[mark[0]]
        else:
            return None
        inner = match["styled"] or match["anywhere"] or match["word"] or match["shifted"]
        return f"<{tag}>{self._convert(inner)}</{tag}>"

    def _link(self, target: str, text: str) -> str:
        text = re.sub(r",\s*(?:window|role|opts)=.*", "", text, flags=re.DOTALL).strip('"^ ')
        return f'<a href="{escape(target)}">{self._convert(text)}</a>'

    def _macro(self, name: str, target: str, text: str) -> str:
        match name:
            case "link":
                return self._link(target.strip("+"), text or target.strip("+"))
            case "mailto":
                return self._link(f"mailto:{target}", text or target)
            case "xref":
                return self._link(BY_NAME + target, text)
            case "image":
                return self.image(target, text)
            case "footnote":
                self.footnotes.append(self._convert(text))
                number = len(self.footnotes)
                return f'<sup><a href="#footnote-{number}">{number}</a></sup>'
            case "anchor":
                return f'<span id="{escape(target)}"></span>'
            case "icon":
                return ""
            case _:
                return f"<kbd>{escape(' › '.join(filter(None, (target, text))))}</kbd>"
