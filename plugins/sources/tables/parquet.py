from collections.abc import Iterator
from typing import Any

from ...errors import UserError
from ...source import Input, Reading, Source
from .records import read_records

BATCH_ROWS = 2048
SIGNATURE = b"PAR1"


class Parquet(Source):
    """Parquet files."""

    name = "parquet"

    @classmethod
    def claims(cls, item: Input) -> bool:
        return item.suffix == ".parquet" or item.starts_with(b"PAR1\x15")

    def read(self, item: Input) -> Reading:
        return read_records(item, _records(item))


def _records(item: Input) -> Iterator[dict[str, Any]]:
    from arro3.core import DataType
    from arro3.io import read_parquet

    damaged = UserError(f"{item.name} is damaged, or not Parquet. Save it again.")
    with item.path.open("rb") as file:
        # The library would print a panic of its own for a file that was cut short.
        file.seek(max(0, item.path.stat().st_size - len(SIGNATURE)))
        if file.read() != SIGNATURE:
            raise damaged
        try:
            for batch in read_parquet(file, batch_size=BATCH_ROWS):
                # It cannot give an interval to Python, and no text or label is one.
                kinds = batch.schema.types
                kept = [at for at, kind in enumerate(kinds) if not DataType.is_interval(kind)]
                yield from batch.select(kept).to_struct_array().to_pylist()
        except (KeyboardInterrupt, GeneratorExit):
            raise
        except BaseException:  # Its errors share no class, and a Rust panic is no Exception.
            raise damaged from None
