import io
import zipfile

import pytest

from samehand.formats.storage.files import LocalStorage


@pytest.fixture
def storage():
    return LocalStorage()


@pytest.fixture
def write(tmp_path):
    """Writes ``{relative path: text or bytes}`` and gives the folder's path."""

    def write(files):
        for name, content in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(tmp_path)

    return write


@pytest.fixture(scope="session")
def zipped():
    """The bytes of an archive of ``{name: text or bytes}``."""

    def zipped(files, compression=zipfile.ZIP_DEFLATED):
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w", compression) as archive:
            for name, content in files.items():
                archive.writestr(zipfile.ZipInfo(name), content, compression)
        return stream.getvalue()

    return zipped
