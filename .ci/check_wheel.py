"""Fails unless the wheel holds every tracked module and asset, and no other package."""

import subprocess
import sys
from zipfile import ZipFile

tracked = subprocess.check_output(["git", "ls-files", "assets", "engine", "plugins", "tui"])
wanted = {f"rnnchat/{name}" for name in tracked.decode().splitlines()}
held = {name for name in ZipFile(sys.argv[1]).namelist() if ".dist-info/" not in name}
if missing := wanted - held:
    sys.exit(f"The wheel lacks {sorted(missing)}")
if strays := [name for name in held if not name.startswith("rnnchat/")]:
    sys.exit(f"The wheel also holds {strays}")
