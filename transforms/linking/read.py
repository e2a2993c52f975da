"""Root transforms that read posts: from a user's files, or back from an index."""

from collections.abc import Iterator
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import PBegin, PCollection

from samehand.formats.inputs.corpus import CorpusListing
from samehand.formats.inputs.posts import parts_of, read_posts
from samehand.formats.messages import Export
from samehand.formats.stored.account_index import AccountIndex
from samehand.stylometry.core.records import CorpusText, Rejection
from samehand.stylometry.features.fingerprints import text_digest
from samehand.stylometry.linking.accounts import Account, Post
from samehand.stylometry.text.cleaning import CleaningSettings, clean
from samehand.stylometry.text.front_matter import prose_of
from samehand.transforms.io.read import ReadCorpus
from samehand.transforms.io.storage import BeamStorage
from samehand.transforms.routing import routed, split
from samehand.transforms.stage import Stage


class ReadPosts(Stage):
    """Reads what `find_posts` or `list_corpus` found. A corpus's authors are its accounts.

    In: nothing.
    Out: ``Post``; and a ``Rejection`` for each row or file that cannot be read.
    """

    def __init__(self, source: Export | CorpusListing, cleaning: CleaningSettings) -> None:
        super().__init__()
        self.source = source
        self.cleaning = cleaning

    def expand(self, root: PBegin) -> tuple[PCollection[Post], PCollection[Rejection]]:
        if isinstance(self.source, CorpusListing):
            texts, unread = root | ReadCorpus(self.source)
            return texts | beam.Map(_as_post, self.cleaning), unread
        parts = list(enumerate(parts_of(BeamStorage(), self.source)))
        return split(root | beam.Create(parts), beam.FlatMap(_read))


class ReadIndexedPosts(Stage):
    """Reads all the posts that an index has kept, so that it can be built again.

    In: nothing.
    Out: ``Post``, each with a position before any that `ReadPosts` gives.
    """

    def __init__(self, index: AccountIndex) -> None:
        super().__init__()
        self.index = index

    def expand(self, root: PBegin) -> PCollection[Post]:
        return root | beam.Create(range(self.index.shards)) | beam.FlatMap(_kept, self.index)


def _read(numbered: tuple[int, Any]) -> Iterator[Any]:
    yield from map(routed, read_posts(BeamStorage(), numbered[1], numbered[0]))


def _as_post(text: CorpusText, cleaning: CleaningSettings) -> Any:
    """Cleaned alone, since its signature or bibliography can be told only at its own end."""
    own = clean(prose_of(text.document.text), cleaning)[0]
    return Post(text.author or text.work, own, (0, text_digest(own)))


def _kept(shard: int, index: AccountIndex) -> Iterator[Any]:
    for account, (posts,) in index.columns(Account, shard, ["posts"]).items():
        yield from (Post(account, text, (-1, number)) for number, text in enumerate(posts))
