"""The command group, and turning every failure into a message and an exit code."""

import gc
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

import click

from ...ontology.errors import DecisisError, InputError, RefusedError, did_you_mean, quote
from .contents import CONTENTS, MODULES
from .output import UNWRITABLE, echo_error, prepare_streams, print_json, tell, write

# A path keeps only one of the slashes, and a long value is cut short before its @.
_IN_USER = re.compile(r"(postgres[\w+]*:/+[^\s:/@]*:)(?!PASSWORD@)\S*(?=@|\.\.\.)")
_IN_OPTION = re.compile(r"([?&]\w*password=)[^&\s]+")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in MODULES:
            if ctx.resilient_parsing:
                return None
            hint = did_you_mean(cmd_name, MODULES, "`decisis --help` lists them.")
            raise InputError("usage", f"There is no command {quote(cmd_name)}.", hint)
        members = vars(import_module(f".commands.{MODULES[cmd_name]}", __package__)).values()
        return next(m for m in members if isinstance(m, click.Command) and m.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(len(line.commands) for lines in CONTENTS.values() for line in lines)
        for heading, lines in CONTENTS.items():
            with formatter.section(heading):
                formatter.write_dl([(line.commands.ljust(width), line.purpose) for line in lines])


@click.group(
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="`decisis COMMAND --help` shows a command's options and examples.",
)
@click.version_option(package_name="decisis", prog_name="decisis")
def decisis() -> None:
    """A knowledge base of decisions: read them, link them, check them, ask them.

    Try it in a repository of your own, which it only reads:  decisis check .
    """


def main() -> None:
    if not prepare_streams():
        hint = "To discard the output, send it to /dev/null."
        _report(InputError(UNWRITABLE, "Standard output is closed.", hint), as_json=False)
        sys.exit(2)
    code = run(sys.argv[1:])
    gc.freeze()  # what is alive need not be walked on the way out
    sys.exit(code)


def run(arguments: Sequence[str]) -> int:
    """Runs one command line and gives its exit code."""
    try:
        code = decisis.main(list(arguments) or ["--help"], "decisis", standalone_mode=False)
    except click.Abort:
        return 130
    except Exception as failure:
        error = _as_decisis_error(failure)
        if error.code == "internal" and os.environ.get("DECISIS_DEBUG"):
            raise
        _report(error, as_json=_wants_json(arguments))
        return 1 if isinstance(error, RefusedError) else 2
    return code if isinstance(code, int) else 0


def _wants_json(arguments: Sequence[str]) -> bool:
    """Judged from the raw words, since the failure may be that they could not be parsed."""
    line = f" {' '.join(arguments)} ".partition(" -- ")[0] + " "
    return any(f" {words} " in line for words in ("--json", "--format json", "--format=json"))


def _as_decisis_error(failure: Exception) -> DecisisError:
    if isinstance(failure, DecisisError):
        return failure
    if isinstance(failure, click.ClickException):
        context = getattr(failure, "ctx", None)
        hint = f"See `{context.command_path if context else 'decisis'} --help`."
        return InputError("usage", failure.format_message(), hint)
    if isinstance(failure, OSError):
        return InputError("system", f"{failure}.", "Check the path, its permissions and the disk.")
    hint = "This is a fault in decisis. Run it with DECISIS_DEBUG=1 and report what that prints."
    return DecisisError("internal", f"{type(failure).__name__}: {failure}", hint)


def _report(error: DecisisError, as_json: bool) -> None:
    error.message, error.hint = _without_passwords(error.message), _without_passwords(error.hint)
    # If standard output has failed, this says what is wrong on standard error instead.
    with suppress(InputError):
        write("")
        if as_json and error.code != UNWRITABLE:
            print_json(error.to_json())
            return
    if findings := error.details.get("findings"):
        from .views.check import finding_lines

        for line in finding_lines(findings, verbose=False):
            echo_error(line)
    tell(error.message, label=f"error[{error.code}]", colour="red")
    tell(error.hint, label="hint")


def _without_passwords(text: str) -> str:
    """Hides the password of a PostgreSQL URL that was typed where no URL belongs."""
    return _IN_OPTION.sub(r"\1***", _IN_USER.sub(r"\1***", text))
