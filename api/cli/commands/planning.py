"""The `map`, `bundle` and `dossier` command groups."""

from types import ModuleType

import click

from ..options import Command
from . import bundles, dossiers, maps


def _group(name: str, module: ModuleType) -> click.Group:
    commands = [member for member in vars(module).values() if isinstance(member, Command)]
    return click.Group(name, commands, help=module.__doc__)


map_group = _group("map", maps)
bundle_group = _group("bundle", bundles)
dossier_group = _group("dossier", dossiers)
