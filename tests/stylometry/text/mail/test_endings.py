"""Signatures, notices and "sent from" lines. The texts are model-written."""

import json
import textwrap

import pytest

from samehand.stylometry.core.omissions import Omissions
from samehand.stylometry.text.mail.endings import without_notices
from samehand.stylometry.text.quotations import strip_borrowed

OWN = "The pump is mended, and the lane should be dry by the weekend."
CARD = "Parish Office\nClerk to the works committee\nTel. +44 20 7946 0000\noffice@example.org"
NOTICES = {
    "en": "This e-mail and its attachments are confidential. If you are not the intended "
    "recipient, please tell the sender and delete it.",
    "en, late": "The information contained in this message may be privileged. Any use by others "
    "than the addressee is prohibited.",
    "en, two paragraphs": "This email is confidential and meant for the addressee alone.\n\n"
    "If it has reached you in error, please notify us and destroy all copies.",
    "en, no addressee": "This email is confidential. Any unauthorised use of it is prohibited.",
    "en, views": "The views expressed in this email do not necessarily reflect the council's.",
    "en, unnamed": "If you are not the intended recipient, delete all copies and tell the sender.",
    "de": "Diese E-Mail ist vertraulich. Falls Sie nicht der richtige Adressat sind, löschen Sie "
    "sie bitte.",
    "fr": "Ce message est confidentiel. Si vous l'avez reçu par erreur, merci de le détruire.",
    "es": "Este mensaje es confidencial. Si no es usted su destinatario, debe eliminarlo.",
    "it": "Questo messaggio è riservato. Se lo avete ricevuto per errore, vi preghiamo di "
    "eliminarlo.",
    "pt": "Esta mensagem é confidencial. Se não for o destinatário, por favor apague-a.",
    "nl": "Dit bericht is vertrouwelijk. Als u niet de geadresseerde bent, verwijder het dan.",
    "sv": "Detta meddelande är konfidentiellt. Om du har fått det av misstag ska du radera det.",
    "pl": "Ta wiadomość jest poufna. Jeśli nie jesteś jej adresatem, prosimy o jej usunięcie.",
    "ru": "Это сообщение конфиденциально. Если вы получили его по ошибке, удалите его, пожалуйста.",
}


def own(text):
    return " ".join(strip_borrowed(text)[0].split())


@pytest.mark.parametrize("above", ["\n\n", "\n", "\n\n*******\nCONFIDENTIALITY NOTICE:\n"])
@pytest.mark.parametrize("width", [40, 1000])
@pytest.mark.parametrize("language", NOTICES)
def test_a_legal_notice_goes(language, width, above):
    paragraphs = (textwrap.fill(each, width) for each in NOTICES[language].split("\n\n"))
    assert own(OWN + above + "\n\n".join(paragraphs)) == OWN


@pytest.mark.parametrize(
    "ending",
    [
        "Sent from my iPhone",
        "Sent from my Samsung Galaxy smartphone.",
        "Sent from my phone, please excuse any typos",
        "Sent from Mail for Windows",
        "Sent with Proton Mail secure email.",
        "Get Outlook for Android<https://example.org/app>",
        "Von meinem iPhone gesendet",
        "Envoyé de mon iPad",
        "Télécharger Outlook pour iOS",
        "Enviado do meu iPhone",
        "Enviado desde mi teléfono",
        "Inviato da iPhone",
        "Skickat från min iPhone",
        "Verstuurd vanaf mijn iPhone",
        "Wysłane z iPhone'a",
        "Отправлено с iPhone",
        "iPhone'umdan gönderildi",
        "iPhoneから送信",
        "发自我的iPhone",
        f"-- \n{CARD}",
        "-- \nwhoever keeps a light must trim it, whether or not a ship is due",
        CARD,
        "Parish Office | Works | Tel 020 7946 0000",
        '--\nParish Office\n"Whoever keeps a light must trim it nightly."',
        CARD.replace("\n", "\n\n"),
        "Please consider the environment before printing this e-mail.",
        "_______________\nworks mailing list\nworks@example.org\nhttps://example.org/works",
        "-- \nYou received this message because you are in Works.\nTo unsubscribe, reply.",
        "-- \nThis email has been checked for viruses by some program.\nwww.example.org",
        f"{CARD}\n\nSent from my iPhone\n\n{NOTICES['de']}\n\n{NOTICES['en']}",
    ],
)
def test_what_programs_add_goes(ending):
    assert own(f"{OWN}\n\n{ending}\n") == OWN


@pytest.mark.parametrize(
    "closing",
    [
        "Kind regards,",
        "Med vänliga hälsningar",
        "Cordiali saluti",
        "С уважением,",
        "Gruß / Regards",
    ],
)
def test_a_closing_and_a_postscript_stay(closing):
    assert own(f"{OWN}\n\n{closing}\n{CARD}\n\n{NOTICES['en']}") == f"{OWN} {closing}"
    postscript = "P.S. The gate can wait."
    assert own(f"{OWN}\n\n{closing}\n{CARD}\n\n{postscript}") == f"{OWN} {closing} {postscript}"


def test_a_server_s_warning_at_the_top_goes():
    warning = "CAUTION: This email originated from outside the council.\nDo not open its links."
    assert own(f"{warning}\n\n{OWN}") == OWN


@pytest.mark.parametrize(
    "ending",
    [
        "I had it sent from my iPhone.",
        "Sent the iPhone back today.",
        "Get a better phone.",
        "The picture is blurred, because it was\nsent from my phone",
        "This e-mail is confidential, so please delete it when you have read it twice.",
        "I got this message in error, am not the intended recipient, and will delete it, sadly.",
        "If the lane floods again, ring the clerk on 020 7946 0000 and ask for the pump.",
        "Ring one of these:\n020 7946 0000\n020 7946 0001",
        "Thanks.\nThe Clerk will see to it on Monday.",
    ],
)
def test_the_writer_s_own_last_words_stay(ending):
    text = f"{OWN}\n\n{ending}"
    assert strip_borrowed(text) == (text, {})


@pytest.mark.external
@pytest.mark.parametrize("name", ["blogs", "cmcc", "cowsl2h", "ebg", "fanfic", "novels_it"])
def test_everyday_prose_is_hardly_ever_taken_for_mail(corpora, name):
    lines = (corpora / "everyday" / f"{name}.jsonl").read_text("utf-8").split("\n")[:-1]
    omitted = [strip_borrowed(json.loads(line)["text"])[1] for line in lines]
    assert (
        sum("quoted replies" in each or "notices" in each for each in omitted) <= len(lines) / 500
    )


def test_a_post_in_lower_case_is_part_of_a_signature():
    card = "Bureau Paroissial\nsecrétariat du comité des travaux\n12 rue du puits"
    assert own(f"{OWN}\n\nCordialement,\n\n{card}") == f"{OWN} Cordialement,"


def test_the_text_after_a_notice_in_one_paragraph_stays():
    notice = (
        "This message is confidential and meant only for the intended recipient. "
        "If you have received it in error, please notify the sender and delete it."
    )
    after = "The fair opened at noon, and the whole town came down to the river to watch. " * 3
    text = without_notices(f"It rained all week. {notice} {after}", Omissions())
    assert text.split() == f"It rained all week. {after}".split()


def test_the_writer_s_sentences_after_a_notice_stay():
    after = "I think the gate can wait. It has stood for years."
    assert own(f"{OWN} {NOTICES['en']} {after}") == f"{OWN} {after}"


def test_a_notice_s_last_sentence_goes_though_it_has_no_cue():
    assert own(f"{OWN}\n\n{NOTICES['en']} Thank you for your cooperation.") == OWN
