"""A posted form, accepted only if it came from one of this server's own pages."""

import hmac
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import Depends, Request

from ...engine import RefusedError
from ..http.access import cookie_name


def _posted(request: Request) -> dict[str, str]:
    fields = dict(parse_qsl(request.state.body.decode(errors="replace")))
    expected, given = request.cookies.get(cookie_name(request, "csrf"), ""), fields.pop("csrf", "")
    if not expected or not hmac.compare_digest(expected.encode(), given.encode()):
        message = "This form did not come from this server's own page."
        raise RefusedError("forbidden", message, "Go back, reload the page and send it again.")
    return fields


Form = Annotated[dict[str, str], Depends(_posted)]
