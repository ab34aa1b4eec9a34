import glob
from itertools import chain

from ...errors import UserError
from ...source import Input, Reading, Source
from .rows import cells, read_rows


class Parquet(Source):
    """Parquet files."""

    name = "parquet"

    @classmethod
    def claims(cls, item: Input) -> bool:
        return item.suffix == ".parquet" or item.starts_with(b"PAR1\x15")

    def read(self, item: Input) -> Reading:
        import duckdb

        offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
        try:
            with duckdb.connect(config=dict(offline)) as database:
                query = "select columns(*)::varchar from read_parquet(?, hive_partitioning = false)"
                result = database.execute(query, [glob.escape(str(item.path.absolute()))])
                header = [column[0] for column in result.description]
                rows = chain.from_iterable(iter(lambda: result.fetchmany(2048), []))
                yield from read_rows(item, map(cells, chain([header], rows)), has_header=True)
        except duckdb.Error:
            raise UserError(f"{item.name} is damaged, or not Parquet. Save it again.") from None
