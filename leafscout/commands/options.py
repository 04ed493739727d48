"""Options that several commands take."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON alone.")
encoding_option = click.option(
    "--encoding", help="Of names and tables that are not Unicode, such as gbk or cp1252."
)
host_option = click.option(
    "--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other devices in."
)
port_option = click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free one."
)
