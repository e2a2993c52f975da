import pytest

from samehand.stylometry.text import languages
from samehand.stylometry.text.languages import (
    commonest_language,
    detect,
    foreign_passages,
    other_languages,
)

TEXTS = {
    "en": "The old man left the house with his dog and stopped on the bridge to look at the river.",
    "de": "Der alte Mann ging mit seinem Hund aus dem Haus und wollte nicht wissen, was das ist.",
    "nl": "De oude man ging met zijn hond naar buiten en wilde niet op een brug blijven staan.",
    "es": "El viejo salió de la casa con su perro y se paró en el puente para mirar los barcos.",
    "el": "Ο γέρος βγήκε από το σπίτι με τον σκύλο του και στάθηκε στη γέφυρα για να δει το νερό.",
    "fr": "Le vieux est sorti de la maison, et il y a de la neige sur le pont que la ville a fait.",
    "pt": "O velho saiu de casa com o cão e parou na ponte, porque não queria falar com ninguém.",
    "af": "Die ou man het met sy hond uit die huis gestap, want hy wou nie met iemand praat nie.",
    "ru": "Старик вышел из дома со своей собакой и остановился на мосту, чтобы посмотреть на реку.",
    "zh": "老人带着他的狗走出了家门，在桥上停下来看着河水，他不想和任何人说话。",
    "ja": "老人は犬を連れて家を出て、川を眺めるために橋の上で立ち止まりました。",
    "th": "ชายชราออกจากบ้านพร้อมกับสุนัขของเขาและหยุดบนสะพานเพื่อมองดูแม่น้ำ",
    "ar": "خرج الرجل العجوز من البيت مع كلبه وتوقف على الجسر لكي ينظر إلى النهر في المساء.",
    "hi": "बूढ़ा आदमी अपने कुत्ते के साथ घर से निकला और नदी को देखने के लिए पुल पर रुक गया।",
}


@pytest.mark.parametrize("code", TEXTS)
def test_a_sentence_is_enough(code):
    assert detect(TEXTS[code]) == code


def test_a_tie_does_not_depend_on_order():
    assert commonest_language(["nl", "de"]) == commonest_language(["de", "nl"]) == "de"
    assert commonest_language(["nl", "de", "nl"]) == "nl"


def test_a_stretch_in_another_language_is_found():
    english = " ".join([TEXTS["en"]] * 20)
    assert other_languages(english, "en") == set()
    assert other_languages(" ".join([english, *[TEXTS["es"]] * 10]), "en") == {"es"}


@pytest.mark.parametrize(("own", "other"), [("en", "es"), ("es", "en"), ("fr", "de"), ("zh", "en")])
@pytest.mark.parametrize("gap", ["\n", " "])
def test_a_foreign_passage_is_found_to_the_sentence(own, other, gap):
    around, passage = " ".join([TEXTS[own]] * 12), " ".join([TEXTS[other]] * 6)
    text = gap.join([around, passage, around])
    assert [(text[a:b], code) for a, b, code in foreign_passages(text, own)] == [(passage, other)]


@pytest.mark.parametrize(
    ("code", "habit"),
    [
        ("en", "I told her que no podía ir a la fiesta porque tenía trabajo, and so to bed. " * 6),
        ("en", "ok lah\nwer r u\ngonna b l8 sry\nhaha ya lor\ncya 2moro\nthx bro\nnvm lol\n" * 6),
        ("en", f"{TEXTS['es']}\n{TEXTS['en']}\n" * 6),
        ("nl", f"{TEXTS['af']}\n" * 6),
    ],
    ids=["within sentences", "messages", "a line at a time", "a close neighbour"],
)
def test_a_writers_own_mixing_is_not_foreign(code, habit):
    assert foreign_passages(f"{TEXTS[code]}\n{habit}\n{TEXTS[code]}", code) == []


def test_a_text_that_is_wholly_in_another_language_than_named_is_one_passage(monkeypatch):
    text = "Der Zug kam spät, und niemand wusste, wann wir endlich weiterfahren würden. " * 12
    # Only a part is found where the sentences are looked at one by one.
    monkeypatch.setattr(languages, "_foreign_among", lambda *_: [languages.Foreign(0, 228, "de")])
    assert languages.foreign_passages(text, "es") == [(0, len(text), "de")]
