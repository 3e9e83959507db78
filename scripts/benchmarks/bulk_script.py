"""What a user of the client would write in place of `rubricator ingest`, to index documents without rubrics.

python scripts/benchmarks/bulk_script.py URL INDEX FILE
"""

import json
import sys
from pathlib import Path

from elasticsearch import helpers

from rubricator.store.connection import Connection, connect


def main(url: str, index: str, file: str) -> None:
    client = connect(Connection(url))  # The client by itself would refuse OpenSearch.
    with Path(file).open(encoding="utf-8") as lines:
        actions = ({"_id": record["id"], "_source": record} for record in map(json.loads, lines))
        helpers.bulk(client, actions, index=index)
    client.indices.refresh(index=index)


if __name__ == "__main__":
    main(*sys.argv[1:])
