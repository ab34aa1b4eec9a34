from collections.abc import Iterator
from typing import Any

from ...errors import UserError
from ...source import Input, Reading, Source
from .records import read_records

BATCH_ROWS = 2048


class Parquet(Source):
    """Parquet files."""

    name = "parquet"

    @classmethod
    def claims(cls, item: Input) -> bool:
        return item.suffix == ".parquet" or item.starts_with(b"PAR1\x15")

    def read(self, item: Input) -> Reading:
        return read_records(item, _records(item))


def _records(item: Input) -> Iterator[dict[str, Any]]:
    from arro3.io import read_parquet

    with item.path.open("rb") as file:
        try:
            for batch in read_parquet(file, batch_size=BATCH_ROWS):
                yield from batch.to_struct_array().to_pylist()
        except (KeyboardInterrupt, GeneratorExit):
            raise
        except BaseException:  # Its errors share no class, and a Rust panic is no Exception.
            raise UserError(f"{item.name} is damaged, or not Parquet. Save it again.") from None
