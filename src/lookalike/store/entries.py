"""The store: one folder for each result, named by its step's code and arguments."""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from filelock import FileLock

from lookalike.progress import track
from lookalike.store.cluster import make_on_workers
from lookalike.store.keys import code_fingerprint, file_digest, fingerprint
from lookalike.store.values import read_value, write_value

P = ParamSpec("P")
T = TypeVar("T")
Job = tuple[Any, ...]

_MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Draft:
    """The folder that a step writes into. After a kill, it holds what it held at the last `keep`."""

    path: Path

    def keep(self, drop: Iterable[Path] = ()) -> None:
        """Make the folder's files, less `drop`, the point to resume from. Kept files must not change."""
        dropped = set(drop)
        kept = sorted(_files(self.path) - dropped)
        listing = {path.relative_to(self.path).as_posix(): file_digest(path) for path in kept}
        unfinished = self.path / f"{_MANIFEST}.part"
        unfinished.write_text(json.dumps({"files": listing, "digest": fingerprint(listing)}))
        unfinished.replace(self.path / _MANIFEST)
        for path in dropped:
            path.unlink()


class Entry:
    """One call of a step. If it `fills`, it takes a draft to write into; otherwise what it returns is written."""

    def __init__(self, root: Path, step: Callable[..., Any], args: Any, kwargs: Any, fills: bool) -> None:
        self._root, self._step, self._args, self._kwargs, self._fills = root, step, args, kwargs, fills
        self.folder = self.located()

    def located(self) -> Path:
        module, name = self._step.__module__, self._step.__name__
        return self._root / name / fingerprint([module, name, code_fingerprint(module), [self._args, self._kwargs]])

    def is_missing(self) -> bool:
        return _sound_files(self.folder) is None

    def made(self) -> Path:
        if not self.is_missing():
            return self.folder
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder.with_suffix(".lock")):
            if self.is_missing():  # Another build may have made it while this one waited.
                draft = _resume(self.folder.with_suffix(".draft"))
                if self._fills:
                    self._step(draft, *self._args, **self._kwargs)
                else:
                    write_value(draft.path, self._step(*self._args, **self._kwargs))
                draft.keep()
                shutil.rmtree(self.folder, ignore_errors=True)
                draft.path.rename(self.folder)
        return self.folder


@dataclass(frozen=True)
class Store:
    """A step is a module-level function whose result follows from its arguments and its code alone.

    `values` and `folders` take one tuple of arguments for each job. With a Dask `scheduler`, its workers do those jobs.
    """

    root: Path
    scheduler: str | None = None

    def value(self, step: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """What `step` returns: tables, arrays and JSON values, in any nesting of dicts and lists."""
        return read_value(Entry(self.root, step, args, kwargs, fills=False).made())

    def folder(self, step: Callable[Concatenate[Draft, P], None], *args: P.args, **kwargs: P.kwargs) -> Path:
        """The folder that `step` fills."""
        return Entry(self.root, step, args, kwargs, fills=True).made()

    def values(self, step: Callable[..., T], jobs: Iterable[Job], what: str) -> Iterator[T]:
        """They are computed at once, and read one by one as they are needed."""
        return map(read_value, self._made([Entry(self.root, step, job, {}, fills=False) for job in jobs], what))

    def folders(self, step: Callable[..., None], jobs: Iterable[Job], what: str) -> list[Path]:
        return self._made([Entry(self.root, step, job, {}, fills=True) for job in jobs], what)

    def _made(self, entries: list[Entry], what: str) -> list[Path]:
        missing = [entry for entry in entries if entry.is_missing()]
        if self.scheduler and missing:
            make_on_workers(self.scheduler, self.root, missing, what)
        for entry in track(missing, what):
            entry.made()
        return [entry.folder for entry in entries]


def _files(folder: Path) -> set[Path]:
    return {path for path in folder.rglob("*") if path.is_file()} - {folder / _MANIFEST}


def _sound_files(folder: Path) -> set[Path] | None:
    """The files in a folder's manifest, or None if any is missing or damaged."""
    try:
        manifest = json.loads((folder / _MANIFEST).read_text())
        found = {name: file_digest(folder / name) for name in manifest["files"]}
        return {folder / name for name in found} if fingerprint(found) == manifest["digest"] else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _resume(folder: Path) -> Draft:
    folder.mkdir(exist_ok=True)
    for path in _files(folder) - (_sound_files(folder) or set()):
        path.unlink()
    return Draft(folder)
