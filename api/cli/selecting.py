import click

select_option = click.option(
    "--select", metavar="FIELDS", multiple=True, help="Show only these fields, as in id,title."
)
