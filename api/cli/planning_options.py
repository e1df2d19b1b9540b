"""The options that the planning commands share."""

import click

from .options import db_option, from_option, together

WAITING = 3
"""The exit code while a person's answer is awaited."""

path = click.Path(readable=False)
remote_options = together(
    click.option(
        "--repo",
        metavar="OWNER/NAME",
        help="The GitHub repository. Default: GH_REPO, else `origin`.",
    ),
    click.option("--api-url", metavar="URL", help="GitHub's API. Default: GITHUB_API_URL."),
)
issue_option = click.option(
    "--map", "issue", type=click.IntRange(1), metavar="N", help="The map's issue on GitHub."
)
place_options = together(
    click.option(
        "--local", type=path, metavar="DIR", help="The map's folder. Default: the only one."
    ),
    issue_option,
    remote_options,
)
precedent_options = together(db_option, from_option)
