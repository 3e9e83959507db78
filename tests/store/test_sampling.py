from elasticsearch.helpers import bulk

from rubricator.store.documents import DocumentIndex
from rubricator.store.sampling import sample_hits


def test_a_sample_stays_the_same_when_documents_are_written_again(client, unique):
    index = DocumentIndex(client, unique("sampled"))

    def samples(numbers):
        bulk(client, ({"_index": index.name, "_id": n, "text": f"text {n}"} for n in numbers), refresh=True)
        return [sorted(int(hit["_id"]) for hit in sample_hits(index, size, ["text"])) for size in (20, 100, 500)]

    sliced, some, every = samples(range(300))
    assert (len(sliced), len(some), len(every)) == (20, 100, 300)
    assert sliced[0] < 100 < 200 < sliced[-1]
    assert samples(reversed(range(300))) == [sliced, some, every]
