"""Texts by author, in any of the layouts of docs/corpora.md."""

from samehand.formats.inputs.corpus.entries import CorpusEntry, CorpusListing
from samehand.formats.inputs.corpus.listing import list_corpus
from samehand.formats.inputs.corpus.reading import read_corpus, read_entry

__all__ = ["CorpusEntry", "CorpusListing", "list_corpus", "read_corpus", "read_entry"]
