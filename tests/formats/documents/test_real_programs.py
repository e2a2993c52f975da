"""One text, saved by real programs in each format, gives the same words and the same ratio."""

import random
import shutil
import subprocess
from pathlib import Path

import pytest

from samehand.formats.documents import decode_document
from samehand.pipeline import verify_case

pytestmark = pytest.mark.external

SENTENCES = [
    "The well-known ferry didn’t leave at 9:15, and nobody’s surprise was feigned.",
    "“Is it far?” asked the ticket-collector’s half-asleep daughter.",
    "Fifty official files (some naïve, some difficult) lay on the café floor; we left them.",
    "Rain came—slowly at first—over the salt-marsh & the long-abandoned sea-wall.",
    "Το πλοίο έφυγε αργά, και κανείς δεν ρώτησε γιατί.",
]
QUOTATION = "Whoever keeps a harbour light must trim it nightly, whether or not a ship is due. " * 4


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    chance = random.Random(1)
    paragraphs = [" ".join(chance.choices(SENTENCES, k=chance.randint(1, 9))) for _ in range(40)]
    body = [f"<p>{text.replace('&', '&amp;')}</p>" for text in paragraphs]
    body.insert(3, f"<blockquote>{QUOTATION}</blockquote>")
    paragraphs.insert(3, f"> {QUOTATION}")
    folder = tmp_path_factory.mktemp("office")
    (folder / "source.html").write_text(
        '<html><meta charset="utf-8"><body><div title="header"><p>A Running Head</p></div>'
        f'{"".join(body)}<div title="footer"><p><sdfield type="PAGE">1</sdfield></p></div>',
        encoding="utf-8",
    )
    convert(folder / "source.html", "odt", folder, "--infilter=HTML (StarWriter)")
    return folder / "source.odt", " ".join(paragraphs).split()


def convert(path, kind, folder, *options):
    profile = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", *options, "--convert-to", kind, "--outdir", folder]
    subprocess.run([*command, path], check=True, capture_output=True, timeout=180)


@pytest.mark.parametrize("kind", ["odt", "fodt", "docx", "html", "rtf", "pdf"])
def test_the_container_does_not_change_the_words(original, tmp_path, kind):
    source, words = original
    convert(source, kind, tmp_path)
    saved = tmp_path / f"source.{kind}"
    assert decode_document(saved.read_bytes(), saved.name).text.split() == words


ROOT = Path(__file__).parents[3]
DEMO = ROOT / "configs" / "demo"
NOTE = "A remark at the foot of the page, which goes on for some time and belongs to nobody. "
TEX = {
    "plain": "",
    "two columns": r"\twocolumn",
    "running heads": r"\pagestyle{myheadings}\markboth{An Author}{A Title of the Piece}",
    "line numbers": r"\linenumbers",
}


def need(*programs):
    if missing := [program for program in programs if not shutil.which(program)]:
        pytest.skip(f"{missing[0]} is not installed")


def run(*command, folder):
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=180)


@pytest.fixture(scope="module")
def essay(tmp_path_factory):
    """The folder of a Markdown essay with notes and a quotation, and its plain text's ratio."""
    need("pandoc")
    parts = [path.read_text("utf-8") for path in sorted(DEMO.glob("writer-[abd]_*.txt"))]
    paragraphs = [" ".join(each.split()) for part in parts[1:] for each in part.split("\n\n")]
    folder = tmp_path_factory.mktemp("essay")
    (folder / "essay.txt").write_text("\n\n".join(paragraphs), "utf-8")
    for at in (1, 6, 11):
        paragraphs[at] += f"^[{NOTE * 3 * at}]"
    paragraphs.insert(4, f"> {QUOTATION}")
    (folder / "essay.md").write_text("\n\n".join(paragraphs), "utf-8")
    return folder, ratio(folder / "essay.txt")


def ratio(path):
    return verify_case([DEMO / "writer-a_bridge.txt"], path).log10_lr


def pandoc(folder, kind, name):
    titled = ["-s", "-M", "pagetitle=Essay", *(["-M", "title=Essay"] if kind == "epub" else [])]
    run("pandoc", "essay.md", *titled, "-t", kind, "-o", name, folder=folder)
    return folder / name


@pytest.mark.parametrize(
    "kind", ["docx", "odt", "html", "epub", "rtf", "tei", "latex", "markdown", "commonmark_x"]
)
def test_pandoc_s_files_give_the_plain_text_s_ratio(essay, kind):
    folder, expected = essay
    name = "pandoc.md" if "mark" in kind else f"pandoc.{kind}"
    assert ratio(pandoc(folder, kind, name)) == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("kind", ["docx", "odt", "html", "epub", "rtf", "pdf"])
def test_libreoffice_s_files_give_the_plain_text_s_ratio(essay, tmp_path, kind):
    need("soffice")
    folder, expected = essay
    convert(pandoc(folder, "odt", "office.odt"), kind, tmp_path)
    assert ratio(tmp_path / f"office.{kind}") == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("layout", TEX)
def test_tex_s_files_give_the_plain_text_s_ratio(essay, tmp_path, layout):
    need("pdflatex")
    folder, expected = essay
    run("pandoc", "essay.md", "-o", tmp_path / "body.tex", folder=folder)
    packages = r"\usepackage{lineno}" if layout == "line numbers" else ""
    (tmp_path / "essay.tex").write_text(
        rf"\documentclass[twoside]{{article}}{packages}\begin{{document}}{TEX[layout]}"
        r"\input{body}\end{document}"
    )
    run("pdflatex", "-interaction=batchmode", "essay", folder=tmp_path)
    assert ratio(tmp_path / "essay.pdf") == pytest.approx(expected, abs=0.05)


REVIEWED = """---
author: Student
---
We walked to the weir and back. It [was nice]{.deletion author="Tutor"}[proved
delightful]{.insertion author="Tutor"}, and [cold]{.insertion author="Student"} too.
[Say which weir, and why you went there.]{.comment-start id="0" author="Tutor"}Nobody
else[]{.comment-end id="0"} was about.
"""


@pytest.mark.parametrize("kind", ["docx", "odt", "fodt", "rtf"])
def test_a_tutor_s_changes_are_undone_in_libreoffice_s_files(tmp_path, kind):
    need("pandoc", "soffice")
    (tmp_path / "a.md").write_text(REVIEWED)
    run("pandoc", "a.md", "-o", "a.docx", folder=tmp_path)
    convert(tmp_path / "a.docx", kind, tmp_path / "out")
    found = decode_document((tmp_path / "out" / f"a.{kind}").read_bytes(), "a")
    assert found.text.endswith("back. It was nice, and cold too. Nobody else was about.")


def test_a_review_printed_by_libreoffice_keeps_only_what_nobody_changed(tmp_path):
    need("pandoc", "soffice")
    prose = " ".join(SENTENCES[:4])
    (tmp_path / "a.md").write_text(f"{REVIEWED}\n{prose} {prose}", "utf-8")
    run("pandoc", "a.md", "-o", "a.docx", folder=tmp_path)
    in_margin = '{"ExportNotesInMargin":{"type":"boolean","value":"true"}}'
    convert(tmp_path / "a.docx", f"pdf:writer_pdf_Export:{in_margin}", tmp_path)
    text = decode_document((tmp_path / "a.pdf").read_bytes(), "a").text
    assert "back. It, and too. Nobody else was about." in text and "which weir" not in text


JAPANESE = "昨日の夕方、私は古い井戸のそばで友人を待っていた。「遅いな」と思った。" * 3
RUBY = "<text:ruby><text:ruby-base>井戸</text:ruby-base><text:ruby-text>いど</text:ruby-text>"
PRINTED = {
    "ligatures": ("Carlito", "lr-tb", "A little fifty-ton raft, sitting after the 5 o’clock tide."),
    "hindi": ("Noto Sans Devanagari", "lr-tb", "वहाँ एक कुआँ है, और गर्मियों में बच्चे खेलते हैं।"),
    "bengali": ("Carlito", "lr-tb", "বাড়ির পাশে পুকুর আছে। সেখানে ঘরে কল নেই।"),
    "ruby": ("IPAMincho", "lr-tb", JAPANESE),
    "vertical": ("IPAMincho", "tb-rl", JAPANESE),
}


@pytest.mark.parametrize("kind", PRINTED)
def test_libreoffice_s_pdfs_in_other_scripts_give_the_typed_text(tmp_path, kind):
    need("soffice", "fc-list")
    font, direction, text = PRINTED[kind]
    installed = subprocess.run(["fc-list"], capture_output=True, text=True).stdout
    if font not in installed or "Noto Sans Bengali" not in installed:
        pytest.skip(f"{font} or the Noto fonts are not installed")
    spaces = {"office": "office", "text": "text", "style": "style", "fo": "xsl-fo-compatible"}
    declared = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in spaces.items()
    )
    (tmp_path / "a.fodt").write_text(
        f'<?xml version="1.0" encoding="UTF-8"?><office:document {declared} office:version="1.2" '
        'office:mimetype="application/vnd.oasis.opendocument.text"><office:automatic-styles>'
        f'<style:style style:name="P" style:family="paragraph"><style:text-properties '
        f'fo:font-family="{font}" style:font-family-complex="{font}"/></style:style>'
        '<style:page-layout style:name="L"><style:page-layout-properties fo:page-width="15cm" '
        f'fo:page-height="18cm" fo:margin="2cm" style:writing-mode="{direction}"/>'
        "</style:page-layout></office:automatic-styles><office:master-styles><style:master-page "
        'style:name="Standard" style:page-layout-name="L"/></office:master-styles><office:body>'
        f'<office:text><text:p text:style-name="P">{text.replace("井戸", RUBY + "</text:ruby>")}'
        "</text:p></office:text></office:body></office:document>",
        "utf-8",
    )
    convert(tmp_path / "a.fodt", "pdf", tmp_path)
    assert decode_document((tmp_path / "a.pdf").read_bytes(), "a").text.replace("\n", "") == text
