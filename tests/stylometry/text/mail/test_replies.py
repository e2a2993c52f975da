"""The forms are those of the named programs; the texts are model-written."""

import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.stylometry.core.omissions import Omissions
from samehand.stylometry.text.mail.replies import without_replies

OWN = "The pump is mended, and the lane should be dry by the weekend."
MORE = "As for the gate, it can wait."
THEIRS = "Would somebody look at the pump?\nThe lane has been under water for days."
QUOTED = textwrap.indent(THEIRS, "> ")
WHO = "Parish Office <office@example.org>"

ATTRIBUTIONS = {
    "Gmail en": f"On Mon, Mar 3, 2025 at 9:14\u202fAM {WHO} wrote:",
    "Gmail en wrapped": f"On Mon, Mar 3, 2025 at 9:14 AM {WHO}\nwrote:",
    "Gmail sv wrapped": "Den mån 3 mars 2025 kl 09:14 skrev Parish Office <\noffice@example.org>:",
    "Gmail fr": f"Le lun. 3 mars 2025 à 09:14, {WHO} a\nécrit\xa0:",
    "Gmail it": f"Il giorno lun 3 mar 2025 alle ore 09:14 {WHO}\nha scritto:",
    "Gmail pt": f"Em seg., 3 de mar. de 2025 às 09:14, {WHO}\nescreveu:",
    "Gmail pt-PT": f"{WHO} escreveu no dia segunda,\n3/03/2025 à(s) 09:14:",
    "Gmail es": "El lun, 3 mar 2025 a las 9:14, Parish Office (<office@example.org>) escribió:",
    "Gmail de": f"Am Mo., 3. März 2025 um 09:14 Uhr schrieb {WHO}:",
    "Gmail pl": f"pon., 3 mar 2025 o 09:14 {WHO}\nnapisał(a):",
    "Gmail cs": f"po 3. 3. 2025 v 9:14 odesílatel {WHO} napsal:",
    "Gmail fi": "ma 3. maalisk. 2025 klo 9.14 Parish Office (office@example.org) kirjoitti:",
    "Gmail hu": f"{WHO} ezt írta (időpont: 2025. márc. 3., H,\n9:14):",
    "Gmail tr": f"{WHO}, 3 Mar 2025 Pzt, 09:14 tarihinde şunu\nyazdı:",
    "Gmail el": f"Στις Δευ 3 Μαρ 2025 στις 9:14 π.μ., ο/η {WHO}\nέγραψε:",
    "Gmail ru": f"пн, 3 мар. 2025 г. в 09:14, {WHO}:",
    "Gmail ja": f"2025年3月3日(月) 9:14 {WHO}:",
    "Gmail zh": f"{WHO} 于2025年3月3日周一 09:14写道：",
    "Gmail ko": f"2025년 3월 3일 (월) 오전 9:14, {WHO}님이 작성:",
    "Gmail he": f"\u202bבתאריך יום ב׳, 3 במרץ 2025 ב-9:14 מאת {WHO}:\u202c",
    "Gmail sw, not listed": f"Tarehe Jtt, 3 Mac 2025 saa 09:14 {WHO} aliandika:",
    "Gmail old": f"2025-03-03 9:14 GMT+01:00 {WHO}:",
    "Thunderbird en": "On 3/3/25 09:14, Parish Office wrote:",
    "Thunderbird da": "Den 03-03-2025 kl. 09.14 skrev Parish Office:",
    "Thunderbird nl": "Op 3-3-2025 om 09:14 schreef Parish Office:",
    "Apple nl": f"Op 3 mrt. 2025 om 09:14 heeft {WHO} het\nvolgende geschreven:",
    "Claws": f"On Mon, 3 Mar 2025 09:14:00 +0100\n{WHO} wrote:",
    "Gnus": f"{WHO} writes:",
    "mutt": f"* {WHO} [2025-03-03 09:14]:",
    "Horde": f"Zitat von {WHO}:",
    "Yahoo": f"--- On Mon, 3/3/25, {WHO} wrote:",
    "Zoho": f"---- On Mon, 03 Mar 2025 09:14:00 +0100 {WHO} wrote ----",
    "AOL": "In a message dated 3/3/2025 9:14:00 AM Eastern Time,\noffice@example.org writes:",
}


def block(labels, when="Monday, 3 March 2025 09:14", who=WHO, form="{}: {}", between="\n"):
    values = [who, when, "Works Committee", "The pump"]
    return between.join(map(form.format, labels.split("|"), values))


HEADERS = {
    "Outlook en": "_" * 32 + "\n" + block("From|Sent|To|Subject"),
    "Outlook en, no address": block("From|Sent|To|Subject", who="Parish Office"),
    "Outlook for Mac": block("From|Date|To|Subject"),
    "Outlook through Gmail": block("From|Sent|To|Subject", form="*{}:* {}"),
    "Outlook as paragraphs": block("From|Sent|To|Subject", between="\n\n"),
    "Outlook run together": block("From|Sent|To|Subject", between=" "),
    "Outlook, many recipients": f"From: {WHO}\nTo: " + f"{WHO};\n" * 9 + "Sent: 9:14\nSubject: x",
    "Outlook fr": block("De|Envoyé|À|Objet", form="{}\xa0: {}"),
    "Outlook sv": block("Från|Skickat|Till|Ämne"),
    "Outlook it": block("Da|Inviato|A|Oggetto"),
    "Outlook pt": block("De|Enviada em|Para|Assunto"),
    "Outlook de": block("Von|Gesendet|An|Betreff"),
    "Outlook no": block("Fra|Sendt|Til|Emne"),
    "Outlook fi": block("Lähettäjä|Lähetetty|Vastaanottaja|Aihe", "3. maaliskuuta 2025 9.14"),
    "Outlook pl": block("Od|Wysłano|Do|Temat"),
    "Outlook ro": block("De la|Trimis|Către|Subiect"),
    "Outlook ru": block("От|Отправлено|Кому|Тема"),
    "Outlook el": block("Από|Στάλθηκε|Προς|Θέμα"),
    "Outlook zh": block("发件人|发送时间|收件人|主题", form="{}：{}"),
    "Outlook ja": block("差出人|送信日時|宛先|件名"),
    "typed, with no time": block("De|Date|À|Objet", "3 mars 2025", "Parish Office"),
    "GMX": f"Gesendet: Montag, 03. März 2025 um 09:14 Uhr\nVon: {WHO}\nAn: x\nBetreff: Pumpe",
    "Outlook Express": "----- Original Message -----\n" + block("From|Sent|To|Subject"),
    "Outlook it, separator": "-----Messaggio originale-----\n" + block("Da|Inviato|A|Oggetto"),
    "separator, not listed": "-----Ujumbe halisi-----\n" + block("From|Sent|To|Subject"),
    "Gmail forward": "---------- Forwarded message ---------\n" + block("From|Date|To|Subject"),
    "Thunderbird forward": "-------- Weitergeleitete Nachricht --------\nBetreff: \tPumpe\n"
    f"Datum: \tMon, 3 Mar 2025 09:14:00 +0100\nVon: \t{WHO}\nAn: \tWorks",
    "Apple forward": "Début du message réexpédié :\n\n" + block("De|Date|À|Objet"),
    "mutt forward": f"----- Forwarded message from {WHO} -----",
    "Notes": "Parish Office/HQ\n03/03/2025 09:14 AM\nTo: Works\ncc:\nSubject: The pump",
    "Notes forward": "------------ Forwarded by Works/HQ on 03/03/2025 09:14 AM\n------------",
}
OPENINGS = ATTRIBUTIONS | HEADERS


def own(text, is_mail):
    return " ".join(without_replies(text, Omissions(), is_mail=is_mail).split())


@pytest.mark.parametrize("is_mail", [True, False])
@pytest.mark.parametrize("form", OPENINGS)
def test_the_earlier_message_goes_however_it_is_set(form, is_mail):
    opening = OPENINGS[form]
    for gap in ("\n\n", "\n"):
        assert own(f"{OWN}{gap}{opening}\n\n{THEIRS}", is_mail) == OWN
        assert own(f"{OWN}{gap}{opening}\n{QUOTED}\n\n{MORE}", is_mail) == f"{OWN} {MORE}"


@pytest.mark.parametrize("is_mail", [True, False])
@pytest.mark.parametrize(
    "between",
    [
        f"On 3/3/25 09:14, Office wrote:\n{QUOTED}\n>\n>> Older words\n",
        f"Parish Office wrote:\n{QUOTED}\n",
        f"Le 3 mars 2025, Office a écrit :\n\n{QUOTED}\n",
        f"{WHO} wrote:\n| Would somebody\n| look?\n",
        f"{WHO} wrote:\nPO> Would somebody\nPO> look?\n",
        f"{WHO} wrote:\n> {'long words ' * 6}and\nthe rest\n> of it.",
        f"----- Forwarded message from {WHO} -----\n{THEIRS}\n----- End forwarded message -----",
    ],
)
def test_answers_between_quotations_stay(between, is_mail):
    assert own(f"{between}\n{OWN}\n\n{between}\n{MORE}", is_mail) == f"{OWN} {MORE}"


@pytest.mark.parametrize(
    "rest",
    [
        f"Parish Office wrote:\n{QUOTED}",
        f"On Monday, 3 March 2025, the Parish Office wrote:\n{QUOTED}",
        f"On Monday, 3 March 2025, the Parish Office wrote:\n\n{THEIRS}",
        f">>> {WHO} 03/03/25 9:14 AM >>>\n{THEIRS}",
        block("Kutoka|Imetumwa|Kwa|Mada") + f"\n\n{THEIRS}",
        "-----Original Message----- From: Office Sent: Monday " + "words " * 200,
    ],
)
def test_further_forms_in_a_mail(rest):
    assert own(f"{OWN}\n\n{rest}", True) == OWN


def test_a_separator_may_follow_on_the_writer_s_own_line():
    assert own(f"{OWN} -----Original Message----- {THEIRS}", False) == OWN


@pytest.mark.parametrize(
    "title", ["", "Parish Office\n______\n", "3/4/25 Gmail - The pump\n\n", "MEMORANDUM\n\n"]
)
def test_a_saved_mail_loses_its_own_header_and_keeps_its_body(title):
    header = block("From|Sent|To|Subject", form="{}:\t{}")
    assert own(f"{title}{header}\n\n{OWN}\n\n{header}\n\n{THEIRS}", False) == OWN


def test_a_bare_forward_leaves_none_of_the_forwarded_words():
    assert own(f"FYI\n\n{HEADERS['Outlook en']}\n\n{THEIRS}", False) == "FYI"
    assert own(f"{HEADERS['Outlook en']}\n\n{THEIRS}", True) == ""


@pytest.mark.parametrize("is_mail", [True, False])
@pytest.mark.parametrize(
    "passage",
    [
        "From: London\nTo: Paris\nDate: 3 March 2025, 09:14",
        "To: All staff\nFrom: The clerk\nDate: 3 March 2025\nSubject: The pump",
        f"Contact: {WHO}\nWhen: 3 March 2025, 19:00\nWhere: The hall\nBring: A torch",
        "On 14 April 1912 at 23:40, the operator wrote:",
        "On 3 March 2025 at 9:14 I wrote:",
        "In 1998 the surveyor wrote:",
        "Send these to office@example.org by 17:00 on 3 March 2025:",
        "-- the original message was lost, or so they say --",
        "From the start: nothing.\nTo the end: less, at 9:14.",
    ],
)
def test_the_writer_s_own_lines_stay(passage, is_mail):
    text = f"{OWN}\n\n{passage}\n\n{MORE}"
    assert without_replies(text, Omissions(), is_mail=is_mail) == text


def test_a_long_work_that_cites_a_mail_is_not_cut():
    text = f"{OWN}\n\n{HEADERS['Outlook en']}\n\n{THEIRS}\n\n" + f"{MORE}\n" * 2000
    assert without_replies(text, Omissions(), is_mail=False) == text


def test_what_goes_is_recorded():
    omissions = Omissions()
    without_replies(f"{OWN}\n\n{WHO} wrote:\n{QUOTED}", omissions, is_mail=True)
    ((kind, reason, words, excerpts),) = omissions.records()
    assert (kind, words, "wrote" in reason) == ("quoted replies", 18, True)
    assert excerpts[0].startswith(WHO)


@given(st.lists(st.sampled_from([OWN, "", ">", "| x", QUOTED, *OPENINGS.values()])), st.booleans())
def test_words_are_only_ever_removed(pieces, is_mail):
    text = "\n".join([MORE, *pieces])
    kept = own(text, is_mail)
    remaining = iter(text.split())
    assert kept.startswith(MORE) and all(word in remaining for word in kept.split())


def test_a_memo_below_its_letterhead_stays():
    text = (
        "Parish Works Ltd.\n" + block("From|Date|To|Subject", "3 March", "The clerk") + f"\n{OWN}"
    )
    assert without_replies(text, Omissions(), is_mail=False) == text


def test_the_writer_s_own_lead_in_to_a_quotation_stays():
    lead_in = "You can write to office@example.org, as the notice says:"
    assert own(f"{lead_in}\n{QUOTED}\n\n{MORE}", True) == f"{lead_in} {MORE}"
