"""Every figure of docs/benchmarks.md, one benchmark after another."""

import subprocess
import sys
from pathlib import Path

for name in ("training", "generation", "classification", "reading", "chat", "starters", "recipes"):
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
