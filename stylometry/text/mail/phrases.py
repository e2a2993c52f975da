"""Header labels, notices and closing formulas of mail, in many languages.

The entries of a list are separated by ``|``. They are matched case-insensitively, and those of
`NOTICE_CUES`, `FOOTERS`, `BANNERS` and `DEVICES` are regular expressions. A new language needs only
more entries.
"""

import re

ADDRESS = re.compile(r"\w@\w|<[\w.+-]{1,64} at [\w.-]+>")
TIME = re.compile(r"(?<![\d:])[0-2]?\d[:h][0-5]\d(?!\d)|\b(?:kl|klo)\.? [0-2]?\d\.[0-5]\d")
DATE = re.compile(r"(?<!\d)(?:199\d|20\d\d|\d\d?[./-]\d\d?[./-]\d\d)(?!\d)")
"""A year in which there was mail, or a date in figures."""
LONGEST_LINE = 400
"""A longer line is prose, and no rule looks at it."""


HEADER_LABELS = {
    "from": "from|von|de|da|van|från|fra|frá|od|lähettäjä|feladó|de la|kimden|gönderen|από|от|"
    "от кого|від|від кого|nuo|no|saatja|šalje|dari|từ|จาก|מאת|من|از|差出人|送信者|发件人|寄件者|"
    "寄件人|보낸 사람|보낸사람|expéditeur|mittente|remitente|absender|afzender|nadawca|expeditor",
    "sent": "sent|gesendet|envoyé|envoyé le|enviado|enviado el|enviada|enviada em|enviadas|"
    "enviados|enviat|enviat el|inviato|verzonden|verstuurd|skickat|sendt|lähetetty|wysłano|wysłane|"
    "odesláno|odoslané|elküldve|küldve|trimis|gönderildi|gönderilen|στάλθηκε|αποστολή|отправлено|"
    "надіслано|изпратено|poslano|poslato|išsiųsta|nosūtīts|saadetud|dikirim|terkirim|đã gửi|"
    "ส่ง|נשלח|تم الإرسال|送信日時|发送时间|已发送|寄件日期|보낸 날짜",
    "date": "date|datum|fecha|data|dato|dată|päivämäärä|päiväys|dátum|tarih|ημερομηνία|ημ/νία|дата|"
    "tanggal|ngày|วันที่|תאריך|التاريخ|日付|日時|日期|时间|날짜",
    "to": "to|an|à|a|pour|para|per a|aan|till|til|do|komu|vastaanottaja|címzett|către|kime|alıcı|"
    "προς|кому|до|za|prima|kam|adressaat|kepada|đến|tới|ถึง|אל|إلى|宛先|收件人|收件者|받는 사람|"
    "받는사람|destinataire|destinatario|adresat",
    "subject": "subject|subj|betreff|objet|sujet|asunto|assunto|assumpte|oggetto|onderwerp|ämne|"
    "emne|efni|aihe|temat|předmět|predmet|tárgy|subiect|konu|θέμα|тема|относно|zadeva|tema|tēma|"
    "teema|subjek|perihal|chủ đề|เรื่อง|נושא|الموضوع|موضوع|件名|主题|主旨|제목",
    "other": "cc|bcc|cco|ccn|cci|kopie|kopia|kopi|kopio|copia|copie|dw|копия|κοιν.|másolat|抄送|"
    "副本|참조|reply-to|reply to|antwort an|répondre à|importance|priority|wichtigkeit|attachments|"
    "anlagen|pièces jointes|bijlagen|allegati|anexos|datos adjuntos|bilagor|sent by|categories",
}

SEPARATORS = (
    "original message|original appointment|original e-mail|original email|forwarded message|"
    "forwarded by|start of forwarded message|reply message|ursprüngliche nachricht|"
    "originalnachricht|original-nachricht|weitergeleitete nachricht|message d'origine|"
    "message original|mail original|message transféré|mail transféré|mensaje original|"
    "mensaje reenviado|missatge original|missatge reenviat|mensagem original|"
    "mensagem encaminhada|mensagem reencaminhada|messaggio originale|messaggio inoltrato|"
    "oorspronkelijk bericht|origineel bericht|doorgestuurd bericht|ursprungligt meddelande|"
    "originalmeddelande|vidarebefordrat meddelande|oprindelig meddelelse|videresendt meddelelse|"
    "videresendt besked|opprinnelig melding|videresendt melding|alkuperäinen viesti|"
    "välitetty viesti|edelleenlähetetty viesti|oryginalna wiadomość|wiadomość oryginalna|"
    "przekazana wiadomość|treść przekazanej wiadomości|původní zpráva|původní e-mail|"
    "přeposlaná zpráva|pôvodná správa|eredeti üzenet|továbbított üzenet|mesaj original|"
    "mesaj redirecționat|özgün ileti|orijinal mesaj|iletilen ileti|yönlendirilmiş ileti|"
    "αρχικό μήνυμα|προωθημένο μήνυμα|исходное сообщение|пересылаемое сообщение|"
    "пересланное сообщение|перенаправленное сообщение|вихідне повідомлення|"
    "переслане повідомлення|оригинално съобщение|izvorna poruka|pesan asli|הודעה מקורית|"
    "הודעה שהועברה|الرسالة الأصلية|元のメッセージ|転送メッセージ|原始邮件|邮件原件|转发的邮件|"
    "转发邮件|原始郵件|원본 메시지|원본 메일|전달된 메시지"
)
"""Between dashes, as in ``-----Original Message-----``."""

FORWARD_OPENINGS = (
    "begin forwarded message|anfang der weitergeleiteten nachricht|"
    "anfang der weitergeleiteten e-mail|début du message réexpédié|début du message transféré|"
    "inicio del mensaje reenviado|inizio messaggio inoltrato|início da mensagem encaminhada|"
    "início da mensagem reencaminhada|begin doorgestuurd bericht|vidarebefordrat mejl|"
    "vidarebefordrat brev|start på videresendt besked|videresendt melding|välitetty viesti alkaa|"
    "początek przekazywanej wiadomości|začátek přeposílané zprávy|"
    "начало переадресованного сообщения|έναρξη προωθημένου μηνύματος|転送されたメッセージ|"
    "下面是被转发的邮件"
)
"""Before a colon, on a line of their own."""

FORWARD_ENDS = (
    "end forwarded message|end of forwarded message|ende der weitergeleiteten nachricht|"
    "fin du message transféré|fin del mensaje reenviado|fine messaggio inoltrato|"
    "конец пересылаемого сообщения|завершение пересылаемого сообщения"
)

WROTE = (
    "wrote|writes|quoting|quoth|schrieb|schreibt|zitat von|geschrieben|écrit|escribió|escribio|"
    "escriure|escrit|escreveu|citando|scritto|scrive|schreef|geschreven|skrev|skreiv|skriver|"
    "skrifaði|kirjoitti|kirjutas|napisał|napisała|pisze|napsal|napsala|napísal|napisao|napisala|"
    "napisal|írta|scris|yazdı|έγραψε|написал|написала|пишет|написав|пише|написа|rašė|rakstīja|"
    "menulis|viết|כתב|כתבה|מאת|كتب|كتبت|نوشت"
)
WROTE_UNSPACED = "写道|寫道|書きました|のメール|のメッセージ|작성|เขียนว่า|लिखा"

CLOSINGS = (
    "regards|best regards|kind regards|kindest regards|warm regards|warmest regards|"
    "with kind regards|with best regards|with regards|best wishes|with best wishes|all the best|"
    "best|sincerely|yours sincerely|sincerely yours|yours faithfully|yours truly|very truly yours|"
    "yours|respectfully|cordially|warmly|cheers|thanks|thank you|many thanks|thanks again|"
    "thanks and regards|thanks & regards|rgds|br|mit freundlichen grüßen|mit freundlichen grüssen|"
    "mit freundlichem gruß|mit besten grüßen|viele grüße|beste grüße|liebe grüße|herzliche grüße|"
    "schöne grüße|freundliche grüße|freundliche grüsse|grüße|gruß|gruss|mfg|lg|vg|"
    "met vriendelijke groet|met vriendelijke groeten|vriendelijke groet|vriendelijke groeten|"
    "hartelijke groet|groeten|groetjes|groet|hoogachtend|mvg|atentamente|un saludo|saludos|"
    "saludos cordiales|un cordial saludo|un abrazo|cordialmente|salutacions|cordialement|"
    "bien cordialement|bien à vous|bien à toi|amicalement|amitiés|salutations|"
    "meilleures salutations|sincères salutations|cdlt|cordiali saluti|distinti saluti|un saluto|"
    "un caro saluto|saluti|atenciosamente|cumprimentos|com os melhores cumprimentos|"
    "melhores cumprimentos|abraços|um abraço|med vänlig hälsning|med vänliga hälsningar|"
    "vänliga hälsningar|hälsningar|vänligen|mvh|med venlig hilsen|venlig hilsen|"
    "med vennlig hilsen|vennlig hilsen|hilsen|ystävällisin terveisin|terveisin|pozdrawiam|"
    "z poważaniem|z wyrazami szacunku|s pozdravem|s pozdravom|üdvözlettel|tisztelettel|cu stimă|"
    "cu respect|saygılarımla|iyi çalışmalar|με εκτίμηση|φιλικά|с уважением|з повагою|поздрави|"
    "בברכה|مع التحية|تحياتي"
)

SENT = (
    "sent|get|download|gesendet|versendet|von meinem|diese nachricht wurde von meinem|envoyé|"
    "télécharger|téléchargez|obtenir|enviado|enviada|enviat|obtener|obtén|obter|baixe|inviato|"
    "inviata|scarica|ottieni|verzonden|verstuurd|skickat|skickades|hämta|sendt|hent|få|lähetetty|"
    "hanki|wysłane|wysłano|wysłana|pobierz|uzyskaj|odesláno|odoslané|trimis|στάλθηκε|εστάλη|"
    "отправлено|получить|надіслано|відправлено|изпратено|poslano|dikirim|được gửi|נשלח|أُرسلت|"
    "مرسل|تم الإرسال"
)
"""What a line such as ``Sent from my iPhone`` opens with."""
SENT_LAST = (
    "gesendet|beziehen|herunterladen|downloaden|küldve|gönderildi|edinin|から送信|보냄|发送|傳送"
)
"""What it ends with, in languages that put the verb last."""
SENT_FIRST_UNSPACED = "发自我的|来自我的|從我的|获取|ส่งจาก"
DEVICES = (
    r"iphon|ipad|ipod|\bios\b|android|blackberry|galaxy|samsung|huawei|xperia|pixel|nokia|\bhtc\b|"
    r"smartphone|\bphone|mobil|móvil|celular|cellulare|telemóvel|t[eé]l[eé](?:f|ph)o+n|tablet|"
    r"handheld|outlook|windows|yahoo|proton ?mail|gmail|\baol\b|\bgmx\b|web\.de|bluemail|k-9|"
    r"superhuman|thunderbird|mail\.ru|яндекс|телефон|смартфон|手机"
)

NOTICE_CUES = {
    "this message": r"\bthis (?:e-?mail|message|communication|transmission|electronic)|"
    r"not the (?:intended|named) (?:recipient|addressee)|"
    r"diese[rs]? (?:e-?mail|nachricht|mitteilung)|"
    r"\bce(?:t|tte| présent)? (?:message|courriel|e-?mail|mail|courrier|communication)|"
    r"(?:est[ea]|presente) (?:mensaje|correo|e-?mail|mensagem|comunica|messaggio)|"
    r"quest[oa] (?:messaggio|e-?mail|mail|comunicazione)|aquest (?:missatge|correu)|"
    r"\b(?:dit|deze) (?:e-?mail|bericht)|de(?:tta|nna|tte|nne) (?:e-?post|e-?mail|medde|mejl|mail)|"
    r"tämä(?:n)? (?:sähköposti|viesti)|(?:ta|tej|niniejsz\w+) wiadomoś|wiadomość ta|"
    r"(?:tento|tato|této|táto) (?:e-?mail|zpráv|správ)|ez az (?:e-?mail|üzenet)|"
    r"acest (?:mesaj|e-?mail)|bu (?:e-?posta|mesaj|ileti)|(?:παρόν|αυτό το) (?:μήνυμα|e-?mail)|"
    r"(?:это|данно|настояще)\w* (?:электронно\w+ )?(?:сообщени|письм)|"
    r"(?:本|この|此)(?:電子)?(?:メール|邮件|郵件)",
    "secret": r"confiden[tcz]i|privileged|vertraulich|vertrouwelijk|riservat|sigilos|konfiden|"
    r"fortrolig|sekretess|luottamuksel|poufn|důvěrn|dôvern|bizalmas|confidenți|gizli|εμπιστευτικ|"
    r"конфиденциальн|機密|保密|机密",
    "addressee": r"intended (?:only |solely |exclusively )?(?:recipient|for|addressee)|addressee|"
    r"adressat|empfänger|destinat[aá]i?r|geadresseerde|mottagare|modtager|mottaker|vastaanottaj|"
    r"adresa[tc]|adresát|odbiorc|címzett|alıcı|παραλήπτ|адресат|получател|宛先|收件人",
    "in error": r"\bin error|by mistake|irrtümlich|versehentlich|par erreur|por err[oó]|por engano|"
    r"per errore?|abusievelijk|per (?:ongeluk|vergissing|abuis)|onterecht|av misstag|"
    r"ved en fe[ij]l|vahingossa|erehdyks|"
    r"omyłk|pomyłk|omylem|tévedés|din greșeală|yanlışlıkla|λάθο[υς]|ошибк|"
    r"ошибочно|誤って|误收|错误",
    "delete": r"\bdelet|destroy|notify|löschen|vernichten|détruire|supprimer|\bborr[ae]|elimin|"
    r"destru[iy]|apag|cancellar|distrugg|verwijder|vernietig|radera|\bslett?e?\b|poista|usuń|usuni|"
    r"smaž|vymaž|töröl|șterg|\bsilin|διαγρ|удали|削除|删除",
    "forbidden": r"prohibi|unauthori[sz]ed|unlawful|nicht gestattet|unbefugt|unerlaubt|untersagt|"
    r"interdit|proibid|vietat|verbo[dt]en|niet toegestaan|förbjud|obehörig|forbud|kiellet|"
    r"zabronion|zakáz|tilos|interzis|yasak|απαγορ|запрещ|禁止|禁じ",
    "liability": r"liability|viruses|haftung|responsabilit|responsabilidad|aansprakelijk",
    "views": r"(?:views|opinions)(?: or opinions)? (?:expressed|presented)",
    "employer": r"necessarily (?:reflect|represent|those)",
}
"""A legal notice has the first cue and several of the others."""
MESSAGE_STEMS = (
    "mail|mess|mensa|missat|comuni|communic|transmis|electron|nachricht|mitteil|courri|corre|"
    "recipient|addressee|"
    "bericht|post|medde|mejl|viesti|wiadom|práv|üzenet|mesaj|ileti|μήνυμ|сообщ|письм|メール|件"
)
"""Every match of the cue "this message" contains one of these, which are quick to search for."""

FOOTERS = (
    r"(?:please )?(?:consider|think of) the environment before print|think before you print|"
    r"bitte denken sie an die umwelt|pensez à l'environnement avant|n'imprimez ce|"
    r"antes de imprimir,? (?:este|esta|pi?ense)|rispetta l'ambiente|denk aan het milieu|"
    r"tänk på miljön innan|you received this message because|"
    r"to unsubscribe(?: from this| ?[,:]| send| e-?mail)|to view this discussion|"
    r"[\w.-]{1,60} mailing list(?: -- \S+)?$|"
    r"this (?:e-?mail|message) (?:has been|was) (?:checked|scanned) (?:for|by)|virus-free\.|"
    r"no virus found in this|diese e-mail wurde von .{1,40} auf viren|"
    r"l'absence de virus dans ce courrier|do you yahoo!\?|"
    r"(?:sitz der gesellschaft|registergericht|registered (?:office|in england))\b.{0,200}\d"
)
"""The openings of what a server, a list or a scanner adds below a mail."""
BANNERS = (
    r"(?:(?:caution|warning|attention|external(?: e-?mail)?)\W{1,4})?"
    r"this (?:e-?mail|message) (?:originate[ds]|came|was sent|is) from (?:outside|an external)|"
    r"you don't often get email from|some people who received this message don't often|"
    r"external(?: e-?mail| sender)?\W{0,3}$|"
    r"(?:achtung|vorsicht)\W{1,3}diese e-?mail (?:stammt|kommt|wurde) von (?:außerhalb|extern)|"
    r"attention\W{1,3}ce (?:courriel|message|mail) provient de l'extérieur"
)
"""The openings of what the receiver's server adds above a mail."""


def any_of(phrases: str) -> str:
    """A regular expression for any of a list's literal entries, the longest first."""
    entries = sorted(phrases.split("|"), key=len, reverse=True)
    return "(?:{})".format("|".join(entries).replace(".", r"\.").replace("'", "['’]"))
