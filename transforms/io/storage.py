"""The storage that pipelines use: local paths, and buckets through Beam's file systems."""

import contextlib
import errno
import io
import os
import threading
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

from apache_beam.io.filesystem import CompressionTypes
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions

from samehand.formats.storage.archives import GuardedStream, ResumingStream
from samehand.formats.storage.files import FileInfo, LocalStorage, is_remote, join, with_retries
from samehand.formats.storage.limits import one_line
from samehand.stylometry.core.errors import InputError
from samehand.transforms.beam_internals import (
    file_system_options,
    list_prefix,
    options_of,
    preserve_logging,
    s3_part_writer,
    suppress_duplicate_errors,
)

_EXTRAS = {"gs": "gcp", "s3": "aws"}
_BINARY = "application/octet-stream"
_LOCAL = LocalStorage()
_NOT_FOUND, _REFUSED = 404, (401, 403)
_given: tuple[PipelineOptions, Any] | None = None
"""What `use_bucket_options` was given, and the options that Beam had at that time."""


def use_bucket_options(options: PipelineOptions) -> None:
    """Takes buckets' endpoints and keys from ``options``, until a pipeline gives Beam its own."""
    global _given
    _given = options, file_system_options()


class BeamStorage:
    """A ``Storage`` for local paths, ``gs://`` and ``s3://``.

    Paths are literal and nothing is decompressed, both unlike Beam's defaults. Local paths go
    straight to the disk: Beam's local listing is slow and takes them as patterns.
    """

    def __init__(self) -> None:
        self._clients: dict[tuple[str, int, int], Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return BeamStorage, ()

    def is_file(self, path: str) -> bool:
        """Whether a file, and not a folder, is at ``path``."""
        if not is_remote(path):
            return _LOCAL.is_file(path)
        if not path.partition("://")[2].partition("/")[2] or path.endswith("/"):
            return False
        return bool(self._ask(path, lambda client: client.exists(path)))

    def size(self, path: str) -> int:
        """The file's length in bytes."""
        if not is_remote(path):
            return _LOCAL.size(path)
        return int(self._ask(path, lambda client: client.size(path)))

    def modified(self, path: str) -> float:
        """When the file was last written, in seconds since the epoch."""
        if not is_remote(path):
            return _LOCAL.modified(path)
        return float(self._ask(path, lambda client: client.last_updated(path)))

    def list_files(self, folder: str) -> Iterator[FileInfo]:
        """Every file in ``folder`` and in the folders below it."""
        if not is_remote(folder):
            yield from _LOCAL.list_files(folder)
            return
        found: Iterator[tuple[str, int]] | None = None
        seen: set[str] = set()

        def next_file() -> tuple[str, int] | None:
            nonlocal found
            # A listing that fails starts again, and passes over what it has given.
            listing, found = found or self._listing(folder), None
            file = next((each for each in listing if each[0] not in seen), None)
            found = listing
            return file

        while file := with_retries(next_file):
            seen.add(file[0])
            if not file[0].endswith("/"):  # Consoles make such objects to show a folder.
                yield FileInfo(*file)

    def _listing(self, folder: str) -> Iterator[tuple[str, int]]:
        with _file_system(folder) as system:
            client = self._client(system)
            if system.scheme() == "s3" and hasattr(client.client, "client"):
                yield from _s3_listing(client.client.client, join(folder, ""))
            elif client:
                yield from client.list_files(join(folder, ""))
            else:
                yield from list_prefix(system, join(folder, ""))

    def open(self, path: str) -> BinaryIO:
        """A stream that reads the file. A bucket that goes on failing raises `RunError`."""
        if not is_remote(path):
            return _LOCAL.open(path)
        return io.BufferedReader(ResumingStream(path, lambda: self._download(path)))

    def _download(self, path: str) -> GuardedStream:
        with _file_system(path) as system:
            if client := self._client(system):
                stream = client.open(path, "rb")
            else:
                stream = system.open(path, _BINARY, CompressionTypes.UNCOMPRESSED)
        return GuardedStream(stream, lambda: _as_os_error(path))

    def _ask(self, path: str, question: Callable[[Any], Any]) -> Any:
        def ask() -> Any:
            with _file_system(path) as system:
                return question(self._client(system) or system)

        return with_retries(ask)

    def create(self, path: str) -> BinaryIO:
        """A stream that writes the file, in place of any that is there."""
        if not is_remote(path):
            return _LOCAL.create(path)
        # So that a browser shows a report, where it would download plain bytes.
        kind = "text/html" if path.endswith(".html") else _BINARY
        with _file_system(path) as system:
            if client := self._client(system):
                stream = client.open(path, "wb", mime_type=kind)
            else:
                stream = system.create(path, kind, CompressionTypes.UNCOMPRESSED)
        return io.BufferedWriter(_Upload(stream, path))

    def rename(self, source: str, target: str) -> None:
        """Moves a file within one disk or bucket."""
        if not is_remote(source):
            return _LOCAL.rename(source, target)
        with _file_system(source) as system:
            if client := self._client(system):
                client.rename(source, target)
            else:
                system.rename([source], [target])

    def delete(self, path: str) -> None:
        """Removes a file, or a folder with all that is in it."""
        if not is_remote(path):
            return _LOCAL.delete(path)
        paths = [path] if self.is_file(path) else [file.path for file in self.list_files(path)]
        with _file_system(path) as system:
            client = self._client(system)
            for each in paths:
                if client:
                    client.delete(each)
                else:
                    system.delete([each])

    def _client(self, system: Any) -> Any:
        """Returns a cached client. Beam makes one for each call, which is slower than a read."""
        # Neither a thread nor a forked worker may share another's connections.
        key = (system.scheme(), os.getpid(), threading.get_ident())
        if key not in self._clients:
            if key[0] == "s3":
                from apache_beam.io.aws.s3io import S3IO

                self._clients[key] = S3IO(options=options_of(system))
            elif key[0] == "gs":
                self._clients[key] = _gcs_client(system)
        return self._clients.get(key)


def _s3_listing(boto: Any, folder: str) -> Iterator[tuple[str, int]]:
    """Lists a folder in S3. Beam's own listing stops early at an empty page."""
    bucket, _, prefix = folder.removeprefix("s3://").partition("/")
    asked = {"Bucket": bucket, "Prefix": prefix}
    while True:
        try:
            page = boto.list_objects_v2(**asked)
        except Exception as error:
            # A missing bucket holds no files, but a listing that has begun must not end early.
            if _http_status(error) == _NOT_FOUND and "ContinuationToken" not in asked:
                return
            raise
        yield from ((f"s3://{bucket}/{x['Key']}", x["Size"]) for x in page.get("Contents", ()))
        if not page.get("NextContinuationToken"):
            return
        asked["ContinuationToken"] = page["NextContinuationToken"]


def _gcs_client(system: Any) -> Any:
    from apache_beam.io.gcp import gcsio

    options = options_of(system) or PipelineOptions([])
    # An emulator must not be sent real credentials, and a search for none takes 20 seconds.
    if gcsio.GCS_INSTALLED and os.environ.get("STORAGE_EMULATOR_HOST"):
        return gcsio.GcsIO(gcsio.create_storage_client(options, use_credentials=False), options)
    return gcsio.GcsIO(pipeline_options=options)


class _Upload(GuardedStream):
    """An upload that may be empty. Beam would send S3 no parts, which S3 refuses."""

    def __init__(self, stream: Any, path: str) -> None:
        super().__init__(stream, lambda: _as_os_error(path))
        self._write_part = s3_part_writer(stream) if path.startswith("s3://") else None

    def write(self, data: Any) -> int:
        self._write_part = None
        return super().write(data)

    def close(self) -> None:
        write_part, self._write_part = self._write_part, None
        if write_part:
            with self._guard():
                write_part(b"")
        super().close()


@contextlib.contextmanager
def _file_system(path: str) -> Iterator[Any]:
    try:
        system = FileSystems.get_filesystem(path)
    except ValueError as error:
        raise _unsupported(path) from error
    with _as_os_error(path):
        if _given and _given[1] is file_system_options():
            system = type(system)(_given[0])
        elif file_system_options() is None:  # S3's fails without options.
            system = type(system)(PipelineOptions([]))
        yield system


@contextlib.contextmanager
def _as_os_error(path: str) -> Iterator[None]:
    """Translates a cloud client's errors to ``OSError``."""
    try:
        with preserve_logging(), suppress_duplicate_errors():
            yield
    except ImportError as error:
        raise _unsupported(path) from error
    except Exception as error:
        if "dependencies are not installed" in str(error):
            raise _unsupported(path) from error
        causes = [error, *(getattr(error, "exception_details", None) or {}).values()]
        if isinstance(error, FileNotFoundError) or _NOT_FOUND in map(_http_status, causes):
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path) from error
        is_refused = any(_http_status(cause) in _REFUSED for cause in causes)
        raise OSError(errno.EACCES if is_refused else errno.EIO, one_line(error), path) from error


def _http_status(error: Exception) -> object:
    response = getattr(error, "response", None)
    if isinstance(response, dict):  # From boto3.
        return response.get("ResponseMetadata", {}).get("HTTPStatusCode")
    return getattr(error, "code", None) or getattr(response, "status_code", None)


def _unsupported(path: str) -> InputError:
    scheme = path.partition("://")[0]
    if scheme in _EXTRAS:
        return InputError(
            f"{path}: {scheme}:// needs an extra; install samehand[{_EXTRAS[scheme]}]"
        )
    return InputError(f"{path}: cannot read {scheme}://; give a local path, gs:// or s3://")
