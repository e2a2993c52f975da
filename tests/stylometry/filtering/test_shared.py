import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.everyday import traps
from samehand.stylometry.filtering.boilerplate import Boilerplate
from samehand.stylometry.filtering.own_prose import IGNORED, REPEATED, SHARED, own_prose
from samehand.stylometry.text.tokens import count_words


def texts_of(found):
    return [prose.text for prose in found]


def kinds_in(prose):
    return {cut.reason for cut in prose.cuts}


def test_clean_texts_stay_as_they_are(essays):
    assert texts_of(own_prose(essays[1:], essays[0], "en")) == [*essays[1:], essays[0]]


@pytest.mark.parametrize("place", traps.PLACES)
@pytest.mark.parametrize("language", ["en", "es"])
@pytest.mark.parametrize("trap", traps.SHARED_TRAPS)
def test_a_trap_goes_from_both_sides(essays, cleaned, trap, language, place):
    own = [essays[0], essays[1], essays[9]]
    known, questioned = traps.trapped(own[:2], own[2], trap, language=language, place=place)
    found = own_prose([cleaned(text) for text in known], cleaned(questioned))
    assert texts_of(found) == own
    assert all(SHARED in kinds_in(prose) for prose in found)


@pytest.mark.parametrize(
    "change",
    [str.upper, str.lower, lambda text: text.replace(",", "").replace(";", " ;"), textwrap.fill],
)
def test_case_punctuation_and_wrapping_hide_nothing(essays, cleaned, change):
    passage = traps.shared_passage("disclaimer")
    found = own_prose([f"{essays[0]} {passage}"], cleaned(f"{change(passage)}\n{essays[9]}"))
    assert texts_of(found) == [essays[0], essays[9]]


@pytest.mark.parametrize(
    ("passage", "one", "other"),
    [
        (
            "本邮件及其附件仅供收件人阅读，如果您误收此邮件，请立即通知发件人并删除全部副本，不得转发。",
            "昨天我和弟弟去河边钓鱼，等了一下午什么也没钓到。",
            "外婆家的院子里有一棵老枣树，秋天结满了果子。",
        ),
        (
            "ข้อความนี้และเอกสารแนบมีไว้สำหรับผู้รับเท่านั้นหากท่านได้รับโดยไม่ตั้งใจโปรดแจ้งผู้ส่งทันทีและลบสำเนาทั้งหมด",
            "เมื่อวานฉันไปตลาดกับแม่แล้วซื้อผลไม้มาหลายอย่างก่อนฝนจะตกหนักตลอดบ่าย",
            "น้องชายของผมชอบเล่นฟุตบอลหลังเลิกเรียนทุกวันจนลืมทำการบ้านเสมอ",
        ),
    ],
)
def test_scripts_without_spaces(passage, one, other):
    assert texts_of(own_prose([f"{passage} {one}"], f"{other} {passage}")) == [one, other]


def test_a_greeting_and_a_sign_off_beside_a_passage_stay(essays):
    passage = traps.shared_passage("disclaimer")
    mails = [f"Susan: {essays[0]}", f"{essays[9]} Best regards, Jo"]
    assert texts_of(own_prose([f"{passage} {mails[0]}"], f"{mails[1]} {passage}")) == mails


def test_a_stock_phrase_stays(essays):
    phrase = "Please let me know if you have any questions."
    texts = [f"{essays[0]} {phrase}", f"{phrase} {essays[1]}"]
    assert texts_of(own_prose(texts[:1], texts[1])) == texts


def test_nothing_is_left_of_a_lightly_edited_copy(essays):
    edited = " ".join("indeed" if n % 9 == 0 else w for n, w in enumerate(essays[0].split()))
    assert texts_of(own_prose([essays[0]], edited)) == ["", ""]


def test_a_signature_goes_from_every_known_text(essays):
    signature = traps.shared_passage("disclaimer")
    *known, questioned = own_prose([f"{text} {signature}" for text in essays[2:8]], essays[9])
    assert texts_of(known) == essays[2:8]
    assert [kinds_in(prose) for prose in known] == [{REPEATED}] * 6
    assert not questioned.cuts


def test_a_known_text_and_its_draft_count_once_in_either_order(essays):
    draft = essays[0].rsplit(". ", 2)[0]
    assert texts_of(own_prose([draft, essays[0]], essays[9])) == ["", essays[0], essays[9]]
    assert texts_of(own_prose([essays[0], draft], essays[9])) == [essays[0], "", essays[9]]


@pytest.mark.parametrize("trap", ["form", "blanks", "prompt", "wire copy"])
def test_an_ignored_text_goes_from_one_side_alone(essays, cleaned, trap):
    ignored = Boilerplate.of([cleaned(traps.shared_passage(trap, seed=5))])
    questioned = cleaned(traps.inserted(essays[9], traps.shared_passage(trap), "inside"))
    found = own_prose([essays[0]], questioned, ignored=ignored)
    assert texts_of(found) == [essays[0], essays[9]]
    assert IGNORED in kinds_in(found[1])


@pytest.mark.parametrize("prompt", ["Describe your worst holiday ever.", "Why do towns die?"])
def test_a_short_ignored_text_is_found_whole(essays, prompt):
    found = own_prose([essays[0]], f"{prompt} {essays[9]}", ignored=Boilerplate.of([prompt, ""]))
    assert found[1].text == essays[9]


_PIECES = [
    "the",
    "a",
    "Cat",
    "sat:",
    "12",
    "1999.",
    "10:31:07",
    "x=f(y)",
    "字",
    "Lee, J.",
    '"',
    ".",
]
_TEXTS = st.lists(st.sampled_from(_PIECES), max_size=150).map(" ".join) | st.text()


@given(_TEXTS, _TEXTS, _TEXTS)
def test_what_is_left_is_part_of_the_text(known, questioned, ignored):
    found = own_prose([known, ignored], questioned, "en", Boilerplate.of([ignored]))
    letters = iter(questioned)
    assert all(letter in letters for letter in found[-1].text.replace(" ", ""))


@pytest.mark.parametrize(
    ("passage", "first", "second"),
    [
        (
            "请同学们认真阅读下面的材料，结合自己的生活经历，写一篇不少于八百字的文章，题目自拟，不得抄袭。",
            "小时候我住在河边的村子里，每天早上跟着母亲去市场卖菜，回来以后还要挑水做饭。",
            "去年冬天城里下了一场大雪，公交车全都停了，我只好一个人慢慢走回宿舍去睡觉。",
        ),
        (
            "次の文章をよく読んで、自分の経験をふまえながら、筆者の考えに対する意見を八百字以内で述べなさい。",
            "子供のころは川のそばの村に住んでいて、毎朝母と一緒に市場へ野菜を売りに行きました。",
            "去年の冬は町に大雪が降ってバスが全部止まったので、寮まで一人で歩いて帰るしかなかった。",
        ),
        (
            "ให้นักเรียนอ่านบทความต่อไปนี้อย่างละเอียด "
            "แล้วเขียนเรียงความแสดงความคิดเห็นจากประสบการณ์ของตนเอง ห้ามคัดลอกผู้อื่น",
            "ฉันชอบปลูกผักสวนครัวไว้หลังบ้านและรดน้ำทุกเย็น เพราะทำให้ใจสงบและได้ออกกำลังกายไปด้วย",
            "เมื่อวานฝนตกหนักจนรถติดทั้งเมือง ผมจึงต้องเดินกลับหอพักคนเดียวกว่าจะถึงก็ดึกมากแล้ว",
        ),
    ],
    ids=["Chinese", "Japanese", "Thai"],
)
def test_a_prompt_is_found_in_a_script_without_spaces(cleaned, passage, first, second):
    known, asked = own_prose([cleaned(f"{passage}\n\n{first}")], cleaned(f"{second}\n\n{passage}"))
    assert (known.text, asked.text) == (first, second)
    assert sum(cut.words for cut in asked.cuts) == count_words(passage)
