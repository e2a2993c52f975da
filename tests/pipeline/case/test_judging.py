"""How a file was saved is not style."""

import html
import shutil
import subprocess
import textwrap
import unicodedata
from importlib.resources import files

import pytest

from samehand.pipeline import verify_case

WESTERN = "“The café’s first office,” said the naïve señora—and she left… It cost £5."
SENTENCES = {
    "en": WESTERN,
    "el": "Το πλοίο έφυγε αργά το βράδυ, και κανείς δεν ρώτησε γιατί. Άλλη μέρα θα έρθει ξανά. ",
    "pl": "Śnieg padał całą noc, więc łódź została w porcie. Żaden z nas nie mógł już zasnąć. ",
    "ru": "Поезд ушёл поздно вечером, и никто не спросил почему. Утром мы снова пришли к реке. ",
}


def prose(*names):
    folder = files("samehand.configs") / "demo"
    return "\n".join((folder / f"writer-{name}.txt").read_text("utf-8") for name in names)


KNOWN = [prose("f_quiz"), prose("i_buses")]
QUESTIONED = f"{prose('f_choir', 'g_phone', 'a_limes', 'e_canal')}\n{WESTERN}\n"


def wrapped(text, width):
    return "\n\n".join(textwrap.fill(paragraph, width) for paragraph in text.split("\n\n"))


FORMS = {
    **{
        name: QUESTIONED.encode(name)
        for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
    },
    "CRLF": QUESTIONED.replace("\n", "\r\n").encode(),
    "CR": QUESTIONED.replace("\n", "\r").encode(),
    "wrapped at 40": wrapped(QUESTIONED, 40).encode(),
    "wrapped at 72": wrapped(QUESTIONED, 72).encode(),
    "NFD": unicodedata.normalize("NFD", QUESTIONED).encode(),
    "curly": QUESTIONED.replace("'", "’").encode(),
    "straight": QUESTIONED.translate(str.maketrans("“”’", '""\'')).encode(),
    "ligatures": QUESTIONED.replace("fi", "ﬁ").replace("fl", "ﬂ").encode(),
    "no-break spaces": QUESTIONED.replace(" a ", " a\u00a0").encode(),
    "soft hyphens": QUESTIONED.replace("ing", "\u00ading").encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_form_of_a_text_file_moves_no_figure(tmp_path, form):
    (tmp_path / "saved.txt").write_bytes(FORMS[form])
    saved, plain = (verify_case(KNOWN, each) for each in (tmp_path / "saved.txt", QUESTIONED))
    assert (saved.methods, saved.score) == (plain.methods, plain.score)


@pytest.mark.parametrize(
    ("code", "encoding"),
    [
        *(("en", "iso8859-1"), ("en", "iso8859-15"), ("el", "cp1253"), ("el", "iso8859-7")),
        *(("pl", "cp1250"), ("pl", "iso8859-2"), ("ru", "cp1251"), ("ru", "iso8859-5")),
    ],
)
def test_a_legacy_encoding_moves_no_figure(tmp_path, code, encoding):
    sentence = SENTENCES[code].encode(encoding, "ignore").decode(encoding)
    known, questioned = " ".join(sorted(sentence.split()) * 6), f"{sentence} " * 5
    (tmp_path / "saved.txt").write_bytes(questioned.encode(encoding))
    saved, plain = (verify_case(known, each) for each in (tmp_path / "saved.txt", questioned))
    assert saved.documents[-1]["encoding_guessed"]
    assert (saved.methods, saved.score) == (plain.methods, plain.score)


@pytest.mark.external
@pytest.mark.parametrize("kind", ["docx", "odt", "html", "pdf"])
def test_a_word_processors_file_scores_within_two_hundredths(tmp_path_factory, tmp_path, kind):
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    body = "".join(f"<p>{html.escape(each)}</p>" for each in QUESTIONED.split("\n\n"))
    (tmp_path / "letter.htm").write_text(f'<html><meta charset="utf-8">{body}', "utf-8")
    profile = f"-env:UserInstallation={(tmp_path_factory.getbasetemp() / 'office').as_uri()}"
    command = ["soffice", profile, "--headless", "--infilter=HTML (StarWriter)", "--convert-to"]
    subprocess.run([*command, kind, "letter.htm"], cwd=tmp_path, check=True, timeout=180)
    saved, plain = (verify_case(KNOWN, each) for each in (tmp_path / f"letter.{kind}", QUESTIONED))
    assert saved.score == pytest.approx(plain.score, abs=0.02)
    # An undecided or near-certain score would hide a change.
    assert saved.log10_lr == pytest.approx(plain.log10_lr, abs=0.03)
