"""The pipeline on Ray Data, loaded once for each worker. Needs the extra `ray`."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from .documents.local_ray import import_ray, local_ray
from .documents.pipeline import Options, load_pipeline
from .documents.reading import check_encoding, decode, numbered_lines, parse_line
from .documents.record import Record, Result, cause_of, encoded, jsonl_line, link_fields, record_from
from .documents.resolver import resolve_record
from .errors import BicorefError, FormatError

ray = import_ray()

import pyarrow as pa  # noqa: E402 (it comes with the extra, whose absence is reported above)
from ray.data import ActorPoolStrategy, Dataset  # noqa: E402
from ray.data.datasource import BlockBasedFileDatasink  # noqa: E402

__all__ = ["Options", "Report", "local_ray", "resolve_dataset", "resolve_files"]

_BATCH = 32  # records; the most that a dying worker loses, to be done again
_ROWS_IN_FILE = 10_000
_SPAN = pa.list_(pa.int64())
_LINK = pa.struct(
    {"pronoun": _SPAN, "antecedent": _SPAN, "referent": _SPAN, "referents": pa.list_(_SPAN), "score": pa.float64()}
)


class Report(NamedTuple):
    resolved: int
    failures: list[str]  # where each bad record is, and why


def resolve_dataset(dataset: Dataset, options: Options | None = None, *, workers: int | None = None) -> Dataset:
    """Add `links` and `error` to rows with `text`, and optionally `translation` and `speakers`. One of them is null.

    By default there is a worker for every CPU of the cluster but one.
    """
    return _mapped(dataset, _RowWorker, workers, options or Options())


def resolve_files(
    files: Sequence[str | Path],
    output: str | Path,
    options: Options | None = None,
    *,
    workers: int | None = None,
    encoding: str | None = None,
) -> Report:
    """JSONL files into a folder of JSONL, or Parquet files into a folder of Parquet, in no fixed order."""
    paths = [str(Path(file).absolute()) for file in files]
    is_parquet, folder = check_files(files, output), str(Path(output).absolute())
    check_encoding(encoding)
    if is_parquet:
        dataset = ray.data.read_parquet(paths, file_extensions=None)
        if "text" not in (columns := dataset.columns()):
            raise BicorefError(f'{files[0]} has no column "text", only {columns}. Rename the one with the text.')
        done = resolve_dataset(dataset, options, workers=workers).materialize()
        done.write_parquet(folder, min_rows_per_file=_ROWS_IN_FILE)
        rows = done.select_columns(["id", "error"] if "id" in columns else ["error"]).iter_rows()
        failures = [f"id {row.get('id', 'missing')}: {row['error']}" for row in rows if row["error"]]
    else:
        names = dict(zip(paths, map(str, files), strict=True))
        whole = ray.data.read_binary_files(paths, include_paths=True)
        lines = whole.flat_map(_lines, fn_args=(names, encoding))
        done = _mapped(lines, _LineWorker, workers, options or Options(), encoding).materialize()
        done.write_datasink(_LineSink(folder, min_rows_per_file=_ROWS_IN_FILE, file_format="jsonl"))
        failures = [row["error"] for row in done.select_columns(["error"]).iter_rows() if row["error"]]
    return Report(done.count() - len(failures), sorted(failures))


def check_files(files: Sequence[str | Path], output: str | Path) -> bool:
    """Whether the files are Parquet."""
    if missing := [file for file in files if not Path(file).is_file()]:
        raise FormatError(missing[0], None, "there is no such file; check the path")
    kinds = {Path(file).suffix.lower() == ".parquet" for file in files}
    if len(kinds) != 1:
        raise BicorefError("Give JSONL files or Parquet files, at least one, and not both kinds in one run.")
    if Path(output).exists() and (not Path(output).is_dir() or any(Path(output).iterdir())):
        raise BicorefError(f"The output {output} already holds something. Name a new or empty folder.")
    return kinds.pop()


def _mapped(dataset: Dataset, worker: type, workers: int | None, *arguments: Any) -> Dataset:
    if not ray.is_initialized():
        raise BicorefError("Ray is not running. Call ray.init first, or work inside `with local_ray(workers)`.")
    spare = max(int(ray.cluster_resources().get("CPU", 0)) - 1, 1)
    if not 1 <= (workers := spare if workers is None else workers) <= spare:
        raise BicorefError(f"Use 1 to {spare} workers, not {workers}: one CPU of the cluster must be left for reading.")
    return dataset.repartition(target_num_rows_per_block=_BATCH).map_batches(
        worker,
        fn_constructor_args=arguments,
        batch_format="pyarrow",
        batch_size=_BATCH,
        compute=ActorPoolStrategy(size=workers),
        num_cpus=1 if ray.cluster_resources().get("CPU", 0) > 1 else 0,
    )


class _Worker:
    def __init__(self, options: Options, encoding: str | None = None) -> None:
        self.options, self.encoding, self.nlp = options, encoding, load_pipeline(options)

    def resolve(self, record: Record) -> Result:
        return resolve_record(self.nlp, record, self.options)


class _RowWorker(_Worker):
    def __call__(self, batch: pa.Table) -> pa.Table:
        links: list[list[dict[str, Any]] | None] = [None] * len(batch)
        errors: list[str | None] = [None] * len(batch)
        inputs = [name for name in batch.column_names if name in ("text", "translation", "speakers", "sentences")]
        for i, row in enumerate(batch.select(inputs).to_pylist()):
            try:
                links[i] = [link_fields(link) for link in self.resolve(record_from(row, i)).links]
            except Exception as error:
                errors[i] = cause_of(error)
        batch = batch.drop_columns([name for name in ("links", "error") if name in batch.column_names])
        batch = batch.append_column("links", pa.array(links, pa.list_(_LINK)))
        return batch.append_column("error", pa.array(errors, pa.string()))


def _lines(file: dict[str, Any], names: dict[str, str], encoding: str | None) -> Iterator[dict[str, Any]]:
    """Lines travel whole, because Arrow holds neither a broken one nor a field whose type varies."""
    name = names.get(file["path"], file["path"])
    try:
        for number, line in numbered_lines(decode(file["bytes"], name, encoding)):
            yield {"file": name, "number": number, "line": json.dumps(line), "error": ""}
    except FormatError as error:
        yield {"file": name, "number": 0, "line": "", "error": str(error)}


class _LineWorker(_Worker):
    def __call__(self, batch: pa.Table) -> pa.Table:
        lines, errors = zip(*(self._line(**row) for row in batch.to_pylist()), strict=True)
        return pa.table({"line": pa.array(lines, pa.large_binary()), "error": pa.array(errors, pa.string())})

    def _line(self, file: str, number: int, line: str, error: str) -> tuple[bytes, str]:
        if error:
            return b"", error
        try:
            record = parse_line(json.loads(line), f"{file}:{number}", self.encoding)
            return encoded(jsonl_line(record, self.resolve(record))), ""
        except Exception as failure:
            return b"", str(FormatError(file, number, cause_of(failure)))


class _LineSink(BlockBasedFileDatasink):
    def write_block_to_file(self, block: Any, file: pa.NativeFile) -> None:
        file.write(b"".join(block.to_arrow()["line"].to_pylist()))
