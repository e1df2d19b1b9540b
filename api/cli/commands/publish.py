"""The `publish` command."""

from pathlib import Path

import click

from ....engine import KnowledgeBase
from ....formats.display import counted
from ..options import command, reads
from ..output import answer, end_progress, print_lines, styled


@command("publish", "publish site --from docs/adr", "publish public")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@reads
def publish(base: KnowledgeBase, folder: Path) -> None:
    """Write the explorer's pages as a static site, with search.

    The site works from any path of a web server, and from disk. DIR must be new, empty, or an
    earlier site, of which only the files that this command wrote are replaced.
    """
    from ...web.publish import publish

    end_progress()
    pages = publish(base, folder)
    front_page = (folder / "index.html").as_posix()
    line = f"Wrote {counted(pages, 'page')}. The front page is {front_page}"
    answer({"pages": pages, "path": front_page}, lambda _: print_lines([styled(line, bold=True)]))
