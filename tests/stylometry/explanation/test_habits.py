import re

import pytest

from samehand.pipeline.config.loading import load_config
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Document
from samehand.stylometry.explanation.base_rates import (
    AT_LEAST,
    AT_MOST,
    BaseRates,
    Probe,
    word_probe,
)
from samehand.stylometry.explanation.concordance import Side
from samehand.stylometry.explanation.habits import category_patterns, searched, shared_habits
from samehand.stylometry.explanation.patterns import patterns_in
from samehand.stylometry.features.categories import CATEGORIES
from samehand.stylometry.text.cleaning import CleaningSettings, canonical, clean
from samehand.stylometry.text.tokens import count_words
from samehand.stylometry.verifier.in_process import references_from


def sprinkled(text, word):
    return text.replace(" the ", f" {word} ", 25)


def sides_of(*texts):
    return [Side([("", canonical(text))], originals=[text]) for text in texts]


def habits_in(*texts, code="en"):
    return shared_habits(sides_of(*texts), BaseRates(code))


def said(habits):
    return [habit.words for habit in habits]


@pytest.mark.parametrize("with_reference", [False, True])
def test_a_planted_word_is_found_counted_and_quoted(
    evidence_on, writers, reference, with_reference
):
    known, plain = ([writers.text(20, n, 800).replace("upon", "on")] for n in range(2))
    questioned = sprinkled(plain[0], "upon")
    options = {"reference": reference} if with_reference else {}
    habits = evidence_on(known, questioned, **options).habits
    habit = next(habit for habit in habits.differing if habit.label == "upon")
    times = len(re.findall(r"\bupon\b", questioned))
    assert (habit.questioned.times, habit.known.times) == (times, 0)
    assert habit.questioned.rate == pytest.approx(1000 * times / count_words(questioned))
    assert habit.questioned.example.match == "upon"
    assert "".join(habit.questioned.example) in " ".join(questioned.split())
    assert habit.known.example is None


def test_a_word_that_both_sides_overuse_agrees(evidence_on, writers):
    known, questioned = (sprinkled(writers.text(20, n, 800), "although") for n in range(2))
    habits = evidence_on([known], questioned).habits
    habit = next(habit for habit in habits.agreeing if habit.label == "although")
    assert min(habit.questioned.rate, habit.known.rate) > 10 * habit.usual


@pytest.mark.parametrize(
    ("code", "line", "words"),
    [
        ("en", "We will definately go. ", "the spelling “definately” for “definitely”"),
        ("en", "We cant go. ", "“cant” rather than “can't”"),
        (
            "en",
            "Boats sank. Moreover boats leak. ",
            "a sentence or line that opens with “moreover”",
        ),
        ("en", "Boats leak though. ", "a sentence or line that ends with “though”"),
        ("en", "Boats leak to be honest Ann. ", "the phrase “to be honest”"),
        ("en", "Boats leak , oars snap. Go. ", "a space before a comma"),
        ("en", "Boats leak!!! ", "several exclamation marks"),
        ("en", "Boats leak. oars snap. ", "a sentence that opens without a capital"),
        ("en", "Boats leak 🙈 Ann. ", "the emoji 🙈"),
        ("es", "Ana tambien canta. ", "the spelling “tambien” for “también”"),
        ("zh", "河边木有船只。", "“木有”"),
        ("ja", "船は出るかも知れない。", "“かも知れない”"),
        ("sw", "Mvua inanyesha ,twende nyumbani. Sawa. ", "a space before a comma"),
    ],
)
def test_a_habit_is_named_as_a_linguist_would(code, line, words):
    assert any(words in each for each in said(habits_in(line * 3, line * 4, code=code).agreeing))


@pytest.mark.parametrize(
    ("code", "line", "subject"),
    [
        ("en", "She says the children watch tv. ", "children|tv|she|watch"),
        ("fr", "Les enfants mangent du pain. ", "enfants|mangent|pain"),
        ("zh", "孩子们的电视很贵。", "孩|子|电|视|贵"),
    ],
)
def test_a_subject_is_no_habit(code, line, subject):
    patterns = patterns_in(sides_of(line * 5, line * 5), BaseRates(code))
    assert [each.label for each in patterns if re.search(f"“.*({subject})", each.words)] == []


def test_a_word_that_the_case_spells_in_two_ways_is_a_spelling():
    habits = habits_in("Boats look beautifull. " * 4, "Boats look beautiful. " * 4)
    assert "the spelling “beautifull” for “beautiful”" in said(habits.differing)


def test_the_usual_comma_of_a_script_is_no_shared_habit():
    texts = (
        "ذهب الولد، ثم عاد... ونام، وقام... وأكل، " * 3,
        "جاء الصيف، وطال النهار... فسافرنا، " * 4,
    )
    assert said(habits_in(*texts, code="ar").agreeing) == ["three or more dots"]


def test_overlapping_features_are_one_habit():
    line = "Boats sank. On the other hand oars float. "
    about_it = [each for each in said(habits_in(line * 4, line * 5).agreeing) if "“" in each]
    assert len(about_it) == 1
    assert "“on the other hand”" in about_it[0]


def test_opposite_choices_are_one_difference_with_both_counts():
    habits = habits_in("Ann cannot row. " * 3, "Ann can't row. " * 4)
    (habit,) = (each for each in habits.differing if "can" in each.words)
    counts = {use.times: use.otherwise for use in habit.uses}
    assert counts in ({3: 0, 0: 4}, {0: 3, 4: 0})


def test_a_space_that_cleaning_left_is_no_habit():
    typed = "Boats sank. We asked @ann. Oars snap. " * 4
    for text, is_habit in ((typed, False), (typed.replace("@ann", ""), True)):
        side = Side([("", clean(text, CleaningSettings())[0])], [text])
        habits = shared_habits([side, side], BaseRates("en"))
        assert ("a space before a full stop" in said(habits.agreeing)) == is_habit


def test_further_sides_take_the_place_of_what_is_usual():
    text, first, second = "Ann rows; Bo sails! ", "Cy rows; Di sails. ", "Ed rows, Flo sails! "
    habits = habits_in(text * 9, first * 9, second * 9)
    assert "a semicolon" in said(habits.agreeing)
    assert "a single exclamation mark" in said(habits.differing)
    assert [use.times for use in habits.differing[0].uses] in ([9, 0, 9], [0, 9, 0])


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("en", "Well, i cant go , to be honest... However we are so late!! :) Really (ok); 🙈 no."),
        ("en", 'He said "no", then left.. and so on,anyway. it is a bit far? Yes.\nok then\nbye'),
        ("zh", "呵呵，我觉得没关系啊！不好意思～其实 还好吧。。好的。"),
        ("zh", "恩，你说啥哈。挺好的，一直有点忙，然后再说。哇！嗯。"),
        ("ja", "しかし、それは船であった。やはり出るかも知れない。「けれども」と思う。"),
    ],
)
def test_the_references_authors_are_counted_as_their_texts_would_be(writers, code, line):
    settings = load_config("default", {"language": code, "own_prose": False})
    texts = [writers.text(n, "r", 80) + f" {line} Fine." * (n % 4 == 0) for n in range(24)]
    corpus = (CorpusText(str(n), str(n), Document("", text), code) for n, text in enumerate(texts))
    base_rates = BaseRates(code, references_from(corpus, settings)[code])
    patterns = patterns_in(sides_of(*texts), base_rates)
    counted = [each for each in patterns if each.probe.parts and any(each.spans)]
    assert len([each for each in counted if sum(map(bool, each.spans)) == 6]) >= 8
    for each, (_, authors) in zip(
        counted, base_rates.reference_counts([each.probe for each in counted]), strict=True
    ):
        truth, bound = sum(map(bool, each.spans)), each.probe.bound
        assert authors >= truth or bound == AT_LEAST, each.words
        # Two features may share a hash.
        assert authors <= truth + 1 or bound == AT_MOST, each.words


def test_a_habit_that_the_features_do_not_count_is_not_said_to_be_nobodys(writers):
    corpus = (
        CorpusText(str(n), "", Document("", writers.text(n, "r", 80)), "en") for n in range(24)
    )
    base_rates = BaseRates("en", references_from(corpus, load_config())["en"])
    probes = [word_probe("zorb"), Probe((("a view that is gone", ("the",)),))]
    assert [authors for _, authors in base_rates.reference_counts(probes)] == [0, None]


@pytest.mark.parametrize("preset", ["default", "topic-robust"])
def test_habits_come_from_the_families_that_were_weighed(evidence_on, writers, preset):
    questioned = sprinkled(writers.text(21), "teh").replace(".", "!")
    habits = evidence_on([writers.text(20)], questioned, preset).habits
    assert {habit.family for habit in habits.differing} == set(load_config(preset).families)


def test_a_form_that_both_sides_share_gives_no_habit(writers):
    texts = [writers.text(20, n) for n in range(2)]
    lower, loose = [each.lower() for each in texts], [re.sub("([.,])", r" \1", t) for t in texts]
    assert "capitals" in {each.kind for each in habits_in(lower[0], texts[1]).differing}
    assert "capitals" not in {each.kind for each in habits_in(*lower).agreeing}
    assert "spacing" in {each.kind for each in habits_in(loose[0], texts[1]).differing}
    assert "spacing" not in {each.kind for each in habits_in(*loose).agreeing}


def test_the_rate_in_the_reference_is_the_count_in_its_files(evidence_on, writers, reference):
    known, questioned = writers.text(20, 0, 800), writers.text(20, 1, 800).replace(" the ", " ")
    habits = evidence_on([known], questioned, reference=reference).habits
    habit = next(habit for habit in habits.differing if habit.label == "the")
    text = " ".join(file.read_text("utf-8") for file in reference.rglob("*.txt")).lower()
    assert (habits.usual_in, habits.authors, habit.authors) == ("reference", 8, 8)
    assert habit.usual == pytest.approx(
        1000 * len(re.findall(r"\bthe\b", text)) / count_words(text)
    )
    assert {line.document for line in habit.known.lines} == {"known0"}


def test_a_term_is_found_as_whole_words(judged, writers):
    added = " Zorb it, zorbing, the ZORB's zorb (a+b) won’t."
    case = judged([writers.text(20)], writers.text(20, 1) + added)[1]
    found = searched(["zorb", "zorb*", "orb", "(a+b)", "zorb it", "won’t"], case)
    assert [each.questioned.times for each in found[:5]] == [2, 4, 0, 1, 1]
    assert found[5].questioned.times >= 1
    with pytest.raises(InputError, match="empty"):
        searched([" "], case)


def test_under_the_paper_preset_habits_come_from_its_categories(evidence_on, writers):
    known = [writers.text(20, n).replace(".", "!") for n in range(2)]
    habits = evidence_on(known, writers.text(20, "q"), "paper").habits
    assert ("!", "punctuation marks") in [(habit.label, habit.kind) for habit in habits.differing]


@pytest.mark.parametrize("name", CATEGORIES)
def test_every_category_says_its_features_in_words(writers, name):
    sides = sides_of(writers.text(20), writers.text(21))
    found = list(category_patterns(name, sides, "en", load_config("paper").knn))
    assert found
    assert all(re.fullmatch("[a-z ]+ “.+”", each.words) and any(each.spans) for each in found)
