from pathlib import Path

import pytest


@pytest.fixture
def files():
    """Writes files, given as {path: text or bytes}, exactly as they are given."""

    def write(contents):
        for name, content in contents.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())

    return write
