"""Feeds each document reader damaged files, and lists those that crash it or keep it long.

    python benchmarks/fuzz_readers.py [--seconds N] [--seed N] [--keep DIR] [KIND ...]

It needs pandoc and LibreOffice, which write the sound files. A refusal is a right answer.
"""

import argparse
import io
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
import traceback
import zipfile
from collections import Counter
from email.message import EmailMessage
from pathlib import Path

from samehand.formats.documents import decode_document
from samehand.stylometry.core.errors import InputError

DEMO = Path(__file__).resolve().parents[1] / "configs/demo"
PANDOC_FORMATS = {"md": "commonmark_x", "tex": "latex"} | {
    kind: kind for kind in ("docx", "odt", "html", "epub", "rtf", "tei")
}
OFFICE_FORMATS = ("docx", "odt", "fodt", "html", "epub", "rtf", "pdf")
KINDS = sorted({*PANDOC_FORMATS, *OFFICE_FORMATS, "eml", "txt"})
HANG_SECONDS = 5
ODD_NUMBERS = (b"", b"0", b"-1", b"55296", b"65536", b"2147483648", b"1e999", b"nan", b"9" * 5000)
# A tag, an attribute's value, a control word of RTF, or a line.
UNIT = re.compile(rb'<[^<>]*>|"[^"<>]*"|\\[a-z]+-?\d*|^[^<"\\\n]+\n', re.MULTILINE)
STRUCTURE = """
# A heading

Café “naïve” τέλος, a *stressed* word and a [link](#a-heading).^[A note at the foot.]

> Someone else's words.

1. An item
   - within an item

| One | Two |
| --- | --- |
| a cell | `code` |
"""


class Hang(BaseException):
    """Not an Exception, so that no reader takes it for a damaged file."""


def write_sound_files(folder: Path) -> None:
    folder.mkdir()
    text = STRUCTURE + "\n" + (DEMO / "writer-a_bridge.txt").read_text("utf-8")
    (folder / "plain.txt").write_text(text, "utf-8")
    for kind, writer in PANDOC_FORMATS.items():
        options = ["-s", "-M", "title=Essay", "-f", "markdown", "-t", writer]
        _run(["pandoc", "plain.txt", *options, "-o", f"pandoc.{kind}"], folder)
    profile = (folder.parent / "profile").as_uri()
    office = ["soffice", f"-env:UserInstallation={profile}", "--headless"]
    for kind in OFFICE_FORMATS:
        _run([*office, "--convert-to", kind, "--outdir", "office", "pandoc.odt"], folder)
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "Café <writer@example.org>", "Re: τέλος"
    mail.set_content(text, cte="quoted-printable", params={"format": "flowed"})
    (folder / "plain.eml").write_bytes(bytes(mail))
    mail.add_alternative((folder / "pandoc.html").read_text("utf-8"), subtype="html")
    mail.add_attachment(b"\0\1", maintype="image", subtype="png", filename="a.png")
    (folder / "parts.eml").write_bytes(bytes(mail))


def _run(command: list[str], folder: Path) -> None:
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def damaged_file(data: bytes, chance: random.Random) -> bytes:
    """Most damage to a zip file only breaks a checksum, so a part is damaged and packed again."""
    if not zipfile.is_zipfile(io.BytesIO(data)) or chance.random() < 0.1:
        return damaged(data, chance)
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as sound, zipfile.ZipFile(packed, "w") as copy:
        victim = chance.choice(sound.namelist())
        for name in sound.namelist():
            part = sound.read(name)
            copy.writestr(name, damaged(part, chance) if name == victim else part)
    return packed.getvalue()


def damaged(data: bytes, chance: random.Random) -> bytes:
    for _ in range(chance.choice((1, 1, 2, 5, 20))):
        units = [match.span() for match in UNIT.finditer(data)] or [(0, 0)]
        numbers = [match.span() for match in re.finditer(rb"\d+", data)] or [(0, 0)]
        at = chance.randint(0, len(data))
        unit, other = chance.choice(units), data[slice(*chance.choice(units))]
        (start, end), replacement = chance.choice(
            [
                ((at, at + 1), chance.randbytes(1)),
                ((at, at + chance.choice((1, 50, len(data)))), b""),
                (chance.choice(numbers), chance.choice(ODD_NUMBERS)),
                (unit, b""),
                (unit, other),
                (unit, data[slice(*unit)][:200] * chance.choice((2, 2, 2, 1200))),
            ]
        )
        data = data[:start] + replacement + data[end:]
    return data


def outcome(data: bytes, name: str) -> str:
    signal.alarm(HANG_SECONDS)
    try:
        decode_document(data, name).text.encode()
    except InputError:
        return "refused"
    except (Exception, Hang) as error:
        place = traceback.extract_tb(error.__traceback__)[-2 if isinstance(error, Hang) else -1]
        return f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
    finally:
        signal.alarm(0)
    return "read"


def _hang(*_: object) -> None:
    raise Hang


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", help=f"of {', '.join(KINDS)}; default all")
    parser.add_argument("--seconds", type=float, default=120, help="for each kind")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="saves one file for each fault")
    args = parser.parse_args()
    signal.signal(signal.SIGALRM, _hang)
    with tempfile.TemporaryDirectory() as folder:
        write_sound_files(Path(folder, "sound"))
        sound = {
            kind: [path.read_bytes() for path in sorted(Path(folder, "sound").rglob(f"*.{kind}"))]
            for kind in args.kinds or KINDS
        }
    faults = 0
    for kind, files in sound.items():
        chance, counts = random.Random(args.seed), Counter[str]()
        deadline = time.monotonic() + args.seconds
        while time.monotonic() < deadline:
            data = damaged_file(chance.choice(files), chance)
            found = outcome(data, f"damaged.{kind}")
            if found not in ("read", "refused", *counts):
                faults += 1
                if args.keep:
                    (args.keep / f"{found}.{kind}").write_bytes(data)
            counts[found] += 1
        print(kind, dict(counts), flush=True)
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
