import pickle
from dataclasses import fields

from samehand.stylometry.core.records import Document


def test_a_document_travels_with_every_field():
    document = Document(*(field.name for field in fields(Document)))
    assert pickle.loads(pickle.dumps(document)) == document
