"""Packs the code that is running into a wheel, so that workers run the very same.

It needs no build tool, network or ``setup.py``, and so serves an installed copy as it does a
checkout. The compiled kernel goes along, and a worker that cannot load it does without.
"""

import base64
import contextlib
import hashlib
import zipfile
from collections.abc import Iterator
from importlib import import_module, metadata
from pathlib import Path

from apache_beam.options.pipeline_options import PipelineOptions, SetupOptions
from packaging.requirements import Requirement

from samehand.pipeline.version import VERSION

_FOLDERS = ("pipeline", "transforms", "formats", "stylometry", "configs")
_WHEEL = "Wheel-Version: 1.0\nGenerator: samehand\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
WHEEL_NAME = f"samehand-{VERSION}-py3-none-any.whl"


def stage_package(options: PipelineOptions, folder: str) -> None:
    """Has Beam send the wheel to workers, unless the user sends one of their own."""
    setup = options.view_as(SetupOptions)
    given = setup.extra_packages or []
    if setup.setup_file:
        setup.setup_file = str(Path(setup.setup_file).absolute())  # Beam crashes on a bare name.
    if not any(Path(each).name.startswith("samehand-") for each in given):
        setup.extra_packages = [str(build_wheel(folder)), *given]


def build_wheel(folder: str) -> Path:
    """Writes a wheel of the running code into ``folder``, and returns its path."""
    info = f"samehand-{VERSION}.dist-info"
    head = ["Metadata-Version: 2.1", "Name: samehand", f"Version: {VERSION}"]
    lines = [*head, *(f"Requires-Dist: {each}" for each in _pinned())]
    files = dict(_sources())
    files[f"{info}/METADATA"] = "".join(f"{line}\n" for line in lines).encode()
    files[f"{info}/WHEEL"] = _WHEEL.encode()
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    path = Path(folder, WHEEL_NAME)
    with zipfile.ZipFile(path, "w") as wheel:
        for name, data in files.items():
            wheel.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 1)
    return path


def _sources() -> Iterator[tuple[str, bytes]]:
    for name in _FOLDERS:
        root = Path(import_module(f"samehand.{name}").__path__[0])
        for path in sorted(root.rglob("*")):
            parts = path.relative_to(root).parts
            if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in parts):
                yield "/".join(("samehand", name, *parts)), path.read_bytes()


def _pinned() -> Iterator[str]:
    """Pins dependencies to the launcher's versions, so that pickles load and results agree."""
    wanted = map(Requirement, metadata.requires("samehand") or ())
    needed = [each for each in wanted if not each.marker or each.marker.evaluate({"extra": ""})]
    # Workers need the last for s3://, if the launcher does.
    for each in (*needed, Requirement("boto3")):
        extras = f"[{','.join(sorted(each.extras))}]" if each.extras else ""
        with contextlib.suppress(metadata.PackageNotFoundError):
            yield f"{each.name}{extras}=={metadata.version(each.name).partition('+')[0]}"


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
