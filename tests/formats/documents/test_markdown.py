"""Markdown as pandoc, R Markdown, Quarto and Obsidian extend it."""

import pytest


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("So it is [see @lee_2001, p. 3; -@b].", "So it is."),
        ("So it is\n[@lee], and @lee [p. 4] agrees.", "So it is, and agrees."),
        ("As @lee2001 says in @fig-map.", "As says in."),
        (
            "So.^[A note [@a] with *stress*.] On.[^n]\n\n[^n]: One.\n\n    Two.\n\nEnd.",
            "So. On.\n\nEnd.",
        ),
        (
            "One %%a remark%% two.\n\n%%\nMore\n\nremarks\n%%\nThree.<!-- no -->",
            "One two.\n\nThree.",
        ),
        (
            "The [[Town hall#Clock|hall]], [[places/Ely]] ![[map.png]] ==too==. ^a1b2",
            "The hall, Ely too.",
        ),
        ("Text.\n\n#draft #essays/one\n\nstatus:: done", "Text."),
        ("> [!note]- Aside\n> My own.\n\n> [!quote] Lee\n> Theirs.", "My own.\n\n> Theirs."),
        (
            "# Head {#sec-a .unnumbered}\n\n::: {.box}\n[Small]{.smallcaps} print.\n:::",
            "Head\n\nSmall print.",
        ),
        (
            "Mean `r mean(x)` in Table \\@ref(tab:a).\n\n```{r a}\nx %% 2\n```\nOn.",
            "Mean in Table.\n\nOn.",
        ),
        ("Let $x_1$ be so $$y$$.\n\n$$\na = b\n$$\n\nH~2~O, 2^nd^.", "Let be so.\n\nH2O, 2nd."),
        ("\\newpage\n\nSo \\emph{it} is \\citep[3]{a}.{{< pagebreak >}}", "So it is."),
        ("It {--was--}{++is++} {~~old~>new~~}{>>Why?<<}.", "It is new."),
        ("![Map](a.png){width=50%}\n\n| One line,\n| and two.", "One line, and two."),
        ("% Title\n% Author\n\nText.", "Text."),
        (
            "---\n# settings\ntitle: x\n---\nTerm\n: Its sense.\n\n- [x] Done",
            "Term\n\nIts sense.\n\nDone",
        ),
    ],
)
def test_extensions_are_not_measured(read, source, text):
    assert read(source, "a.Rmd").text == text


@pytest.mark.parametrize(
    "text",
    [
        "Write to jo@example.org or @jo [sic], for $5 or $10.",
        "It was 100%% sure that a == b, and we're #1 in {a, b}.",
        "About ~5 or ~6 of [the] 2^8 cases: see note [a].",
    ],
)
def test_prose_that_only_looks_like_them_stays(read, text):
    assert read(text, "a.md").text == text
