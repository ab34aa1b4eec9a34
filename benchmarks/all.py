"""Every figure of docs/benchmarks.md, one benchmark after another."""

import subprocess
import sys
from pathlib import Path

NAMES = [
    *("training", "processors", "generation", "classification", "few_rows", "reading"),
    *("chat", "starters", "tuning", "server", "commands", "recipes"),
]

for name in NAMES:
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
