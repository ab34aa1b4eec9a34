"""Writes a new plugin package from the templates in `assets/plugin`."""

import re
from pathlib import Path
from string import Template

from ...plugins import UserError
from ...plugins.registry import registry
from ..models.store import assets


def write_plugin(folder: Path) -> None:
    """The folder's own name, without any `rnnchat-` in front, names what the plugin adds."""
    name = folder.name.lower().replace("_", "-").removeprefix("rnnchat-")
    if not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", name):
        raise UserError(f"'{folder.name}' cannot name a plugin. Use a to z, digits and hyphens.")
    if owner := next((entry.package for entry in registry().entries if entry.name == name), None):
        raise UserError(f"The name {name} is taken by {owner}. Choose another.")
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise UserError(f"{folder} exists. Choose another name.")
    identifier = name.replace("-", "_")
    targets = {"module.py": f"rnnchat_{identifier}.py", "test.py": f"tests/test_{identifier}.py"}
    (folder / "tests").mkdir(parents=True)
    for template in (assets() / "plugin").glob("*.in"):
        text = Template(template.read_text("utf-8")).substitute(name=name, identifier=identifier)
        (folder / targets.get(template.stem, template.stem)).write_text(text, "utf-8")
