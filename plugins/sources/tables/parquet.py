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
    from carquet import CarquetError, ParquetFile

    try:
        with ParquetFile(item.path, memory_map=False, num_threads=1) as file:
            for batch in file.iter_batches(BATCH_ROWS):
                yield from batch.to_pylist()
    except (CarquetError, UnicodeError):
        raise UserError(f"{item.name} is damaged, or not Parquet. Save it again.") from None
