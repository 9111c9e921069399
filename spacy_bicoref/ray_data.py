"""The pipeline on Ray Data, loaded once for each worker. Needs the extra `ray`."""

import pickle
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from .documents.json_output import json_record, kept_names, result_fields
from .documents.local_ray import import_ray, local_ray
from .documents.pipeline import Options, load_pipeline
from .documents.reading import InputOptions, Item, read_items
from .documents.record import Record, Result, cause_of, encoded, record_from
from .documents.resolver import resolve_record
from .errors import BicorefError, BicorefWarning, FormatError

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
_ENTITY = pa.struct(
    {"name": pa.string(), "aliases": pa.list_(pa.string()), "gender": pa.string(), "number": pa.string()}
    | {"is_person": pa.bool_(), "mentions": pa.list_(_SPAN)}
)
_CHOICE = {"entity": pa.int64(), "score": pa.float64()}
_OMISSION = pa.struct({"at": pa.int64(), "role": pa.string(), "referent": _SPAN, **_CHOICE})
_QUOTATION = pa.struct({"span": _SPAN, "speaker": _SPAN, **_CHOICE})
_COREF = pa.struct({"entities": pa.list_(_ENTITY), "omitted": pa.list_(_OMISSION), "quotes": pa.list_(_QUOTATION)})
_FOUND = pa.schema(
    {"links": pa.list_(_LINK), "coref": _COREF, "resolved_text": pa.large_string(), "error": pa.string()}
)
_LINES = pa.schema({"line": pa.large_binary(), "error": pa.string(), "note": pa.string()})
_HINT_COLUMNS = ("translation", "speakers", "sentences")


class Report(NamedTuple):
    resolved: int
    failures: list[str]  # where each bad record is, and why


def resolve_dataset(
    dataset: Dataset, options: Options | None = None, *, workers: int | None = None, text_field: str = "text"
) -> Dataset:
    """Add `links` and `coref`, or else `error`, to rows with `text`, and optionally `translation` and `speakers`.

    By default there is a worker for every CPU of the cluster but one.
    """
    return _mapped(dataset, _RowWorker, workers, options or Options(), text_field)


def resolve_files(
    files: Sequence[str | Path],
    output: str | Path,
    options: Options | None = None,
    *,
    workers: int | None = None,
    encoding: str | None = None,
    input_format: str | None = None,
    text_field: str | None = None,
) -> Report:
    """Parquet files into a folder of Parquet, or any others into a folder of JSONL, in no fixed order."""
    paths = [str(Path(file).absolute()) for file in files]
    is_parquet, folder = check_files(files, output), str(Path(output).absolute())
    reading = InputOptions(encoding, input_format, text_field)
    if is_parquet:
        dataset = ray.data.read_parquet(paths, file_extensions=None, merge_schema=True)
        if (text_field := text_field or "text") not in (columns := dataset.columns()):
            raise BicorefError(
                f'{files[0]} has no column "{text_field}". Give --text-field one of: {", ".join(columns)}.'
            )
        done = resolve_dataset(dataset, options, workers=workers, text_field=text_field).materialize()
        done.write_parquet(folder, min_rows_per_file=_ROWS_IN_FILE)
        rows = done.select_columns(["id", "error"] if "id" in columns else ["error"]).iter_rows()
        failures = [f"id {row.get('id', 'missing')}: {row['error']}" for row in rows if row["error"]]
        return Report(done.count() - len(failures), sorted(failures))
    names = dict(zip(paths, map(str, files), strict=True))
    items = ray.data.read_binary_files(paths, include_paths=True).flat_map(_items, fn_args=(names, reading))
    done = _mapped(items, _LineWorker, workers, options or Options()).materialize()
    done.write_datasink(_LineSink(folder, min_rows_per_file=_ROWS_IN_FILE, file_format="jsonl"))
    messages = [row for row in done.select_columns(["error", "note"]).iter_rows() if row["error"] or row["note"]]
    for note in sorted(row["note"] for row in messages if row["note"]):
        warnings.warn(note, BicorefWarning, stacklevel=2)
    return Report(done.count() - len(messages), sorted(row["error"] for row in messages if row["error"]))


def check_files(files: Sequence[str | Path], output: str | Path) -> bool:
    """Whether the files are Parquet."""
    if missing := [file for file in files if not Path(file).is_file()]:
        raise FormatError(missing[0], None, "there is no such file; check the path")
    kinds = {Path(file).suffix.lower() == ".parquet" for file in files}
    if len(kinds) != 1:
        raise BicorefError("Give at least one file, and no Parquet beside files of other kinds.")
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
    def __init__(self, options: Options, text_field: str = "text") -> None:
        self.options, self.text_field, self.nlp = options, text_field, load_pipeline(options)

    def resolve(self, record: Record) -> Result:
        return resolve_record(self.nlp, record, self.options)


class _RowWorker(_Worker):
    def __call__(self, batch: pa.Table) -> pa.Table:
        inputs = [name for name in batch.column_names if name in (self.text_field, *_HINT_COLUMNS)]
        found = pa.Table.from_pylist(list(map(self._row, batch.select(inputs).to_pylist())), _FOUND)
        if not self.options.resolved_text:
            found = found.drop_columns("resolved_text")
        batch = batch.rename_columns(list(kept_names(batch.column_names, found.column_names).values()))
        for name in found.column_names:
            batch = batch.append_column(name, found[name])
        return batch

    def _row(self, row: dict[str, Any]) -> dict[str, Any]:
        try:
            record = record_from(row, None, self.text_field)
            return result_fields(record, self.resolve(record), self.options.resolved_text)
        except Exception as error:
            return {"error": _for_arrow(cause_of(error))}


def _items(file: dict[str, Any], names: dict[str, str], reading: InputOptions) -> Iterator[dict[str, Any]]:
    """Pickled, because Arrow holds neither half a surrogate pair nor a field whose type varies."""
    with warnings.catch_warnings(record=True, action="always", category=BicorefWarning) as notes:
        items = list(read_items(file["bytes"], names.get(file["path"], file["path"]), reading))
    for entry in [*(item._replace(write_back=None) for item in items), *(str(note.message) for note in notes or ())]:
        yield {"pickle": pickle.dumps(entry)}


class _LineWorker(_Worker):
    def __call__(self, batch: pa.Table) -> pa.Table:
        return pa.Table.from_pylist([self._line(pickle.loads(entry)) for entry in batch["pickle"].to_pylist()], _LINES)

    def _line(self, item: Item | str) -> dict[str, Any]:
        if isinstance(item, str):
            return {"note": _for_arrow(item)}
        try:
            if isinstance(item.record, str):
                raise BicorefError(item.record)
            line = json_record(item.record, self.resolve(item.record), self.options.resolved_text)
            return {"line": encoded(line + "\n")}
        except Exception as error:
            return {"error": _for_arrow(str(FormatError(item.where, item.line, cause_of(error))))}


def _for_arrow(message: str) -> str:
    return encoded(message).decode()


class _LineSink(BlockBasedFileDatasink):
    def write_block_to_file(self, block: Any, file: pa.NativeFile) -> None:
        file.write(b"".join(block.to_arrow()["line"].drop_null().to_pylist()))
