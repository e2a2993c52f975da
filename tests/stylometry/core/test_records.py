import pickle
from dataclasses import fields

from samehand.stylometry.core.records import Document


def test_a_document_travels_with_every_field():
    document = Document(*(field.name for field in fields(Document)))
    assert pickle.loads(pickle.dumps(document)) == document


def test_a_long_text_travels_small_and_whole():
    document = Document("a", "Grüße aus 東京, \udc80 und so weiter. " * 100, "hash", "utf-8")
    travelling = pickle.dumps(document)
    assert len(travelling) < len(document.text) / 2
    assert pickle.loads(travelling) == document
