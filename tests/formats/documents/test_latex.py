import pytest

from samehand.stylometry.core.errors import InputError


@pytest.fixture
def tex(read):
    def tex(body, preamble=""):
        source = f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\n"
        return read(source + "\\end{document}\nScraps.", "a.tex")

    return tex


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (
            r"Caf\'e, na\"{\i}ve, {\o}l, Stra\ss e, \c{c}a, \v Capek",
            "Café, naïve, øl, Straße, ça, Čapek",
        ),
        (
            r"``Yes''---or `no', 1--2\ldots{} 5\% \& \$3, Dr.~Lee",
            "“Yes”—or ‘no', 1–2… 5% & $3, Dr. Lee",
        ),
        ("One % a remark\ntwo thr%\n   ee.\n% more\n\nFour.", "One two three.\n\nFour."),
        (r"It is \emph{so}, {\bf very} \textcolor{red}{much} \hl{so}.", "It is so, very much so."),
        (r"As shown~\cite[p.~4]{lee}, and \parencite[see][12]{a}{b}.", "As shown, and."),
        (r"So \citep*{lee}.\footnote{See \emph{it}.}\label{x} On.", "So. On."),
        (r"See \href[page=2]{a.pdf}{this} or \href{a/{b}}{that} now.", "See this or that now."),
        (r"A stray \href stays out.", "A stray stays out."),
        (r"Let $x^2$ or \(y\) be \[z\] small.", "Let or be small."),
        (r"See \href{http://a.example/50%20}{this} \url{a%b} now \verb|$%|.", "See this now."),
        (
            r"\section*[Short]{A head}Text.\subsection{Next} More.",
            "A head\n\nText.\n\nNext\n\nMore.",
        ),
        ("\\begin{itemize}[nosep]\n\\item One\n\\item[b)] Two\\end{itemize}", "One\n\nTwo"),
        (r"Mine: \begin{quote}Theirs.\end{quote} \enquote{Yes}.", "Mine:\n\n> Theirs.\n\n“Yes”."),
        (r"A \begin{table}[h]\begin{tabular}{>{$}c}1\end{tabular}\end{table} b", "A b"),
        ("A\n\\begin{lstlisting}\n$ 5 % {\n\\end{lstlisting}\nb \\iffalse no \\fi c", "A b c"),
        (
            "\\thispagestyle{empty}\n\\vspace*{2cm}\\noindent A\\\\[2mm] b\\-c\n\\parskip=6pt",
            "A bc",
        ),
        (r"\begin{minipage}[t]{0.5\textwidth}A b\end{minipage}", "A b"),
        (r"It \deleted{was}\added[id=a]{is} \replaced{new}{old}\todo[inline]{Why?}.", "It is new."),
        (r"\lettrine{O}{nce} upon \LaTeX\ time", "Once upon LaTeX time"),
        ("\\textbf{Summary}\n\nText.", "Summary\n\nText."),
        (r"A \begin{thebibliography}{9}\bibitem{a} Lee.\end{thebibliography}", "A"),
    ],
)
def test_only_the_prose_is_read(tex, source, text):
    assert tex(source).text == text


def test_the_file_s_own_macros_are_expanded_and_remarks_left_out(tex):
    preamble = (
        r"\newcommand{\town}{Ely\xspace}\def\near#1{near \town, by #1}"
        r"\newcommand{\sv}[1]{\textcolor{red}{[SV: #1]}}\newcommand{\cut}[1]{}"
        r"\newcommand{\be}{\begin{equation}}\newcommand{\ee}{\end{equation}}"
        r"\renewcommand{\footnote}[1]{(#1)}\title{No}"
    )
    body = r"\maketitle \town is \near{boat}\sv{Is it?}\cut{Gone}\footnote{No} \be x \ee."
    document = tex(body, preamble)
    assert (document.text, document.omitted["comments"]) == ("Ely is near Ely, by boat.", 2)


def test_a_chapter_needs_no_preamble_and_a_document_no_extension(read):
    assert read(r"\chapter{One} Text.", "one.tex").text == "One\n\nText."
    assert read("% a\n\\documentclass{x}\\begin{document}Text.", "a.txt").text == "Text."


def test_included_files_are_named_and_not_opened(tex):
    assert "were not opened (one, two)" in tex(r"Text. \input{one}\include{two}").warnings[0]


@pytest.mark.parametrize(
    "body", ["It cost $5 in all.", r"It \emph{cost in all.", "It cost} in all."]
)
def test_a_mark_without_its_partner_is_refused_and_shown(tex, body):
    with pytest.raises(InputError, match=r"^a\.tex: has a brace.*cost"):
        tex("Long before that. " * 9 + body + " Long after." * 9)


def test_macros_that_multiply_and_deep_braces_are_refused(tex):
    with pytest.raises(InputError, match="more markup than the limit"):
        tex(r"\a", r"\def\a{" + r"\a " * 500 + "}")
    with pytest.raises(InputError, match="too deep"):
        tex("{" * 2000 + "}" * 2000)
