import csv
import io
import json
import zipfile

import openpyxl
import pyarrow.parquet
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


@pytest.fixture(scope="session")
def xlsx():
    """The bytes of a workbook of ``name=rows``. ``edit`` may change it before it is saved."""

    def xlsx(edit=lambda workbook: None, **sheets):
        workbook, stream = openpyxl.Workbook(), io.BytesIO()
        workbook.remove(workbook.active)
        for name, rows in sheets.items():
            sheet = workbook.create_sheet(name)
            for row in rows:
                sheet.append(row)
        edit(workbook)
        workbook.save(stream)
        return stream.getvalue()

    return xlsx


@pytest.fixture(scope="session")
def table(xlsx):
    """The bytes of a list of dictionaries as ``jsonl``, ``csv``, ``xlsx`` or ``parquet``."""

    def table(records, kind, **options):
        if kind == "jsonl":
            return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in records).encode()
        if kind == "xlsx":
            return xlsx(Sheet1=[list(records[0]), *(list(each.values()) for each in records)])
        if kind == "csv":
            text = io.StringIO()
            writer = csv.DictWriter(text, list(records[0]), **options)
            writer.writeheader()
            writer.writerows(records)
            return text.getvalue().encode()
        stream = io.BytesIO()
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), stream, **options)
        return stream.getvalue()

    return table
