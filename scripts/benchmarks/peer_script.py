"""What a user of scikit-learn or fastText would write in place of `rubricator classify`.

python scripts/benchmarks/peer_script.py scikit-learn|fastText MODEL FILE
"""

import json
import string
import sys
from collections.abc import Callable
from itertools import islice
from pathlib import Path

Predict = Callable[[list[str]], list[str]]

_SPACES = str.maketrans(dict.fromkeys(string.punctuation + "\n", " "))


def fasttext_line(text: str) -> str:
    """fastText parts words at spaces alone, so its tutorial lowers the case and splits off punctuation first."""
    return text.lower().translate(_SPACES)


def load_scikit_learn(path: str) -> Predict:
    import joblib

    pipeline = joblib.load(path)
    return lambda texts: pipeline.predict(texts).tolist()


def load_fasttext(path: str) -> Predict:
    import fasttext

    model = fasttext.load_model(path)
    return lambda texts: [
        labels[0].removeprefix("__label__") for labels in model.predict(list(map(fasttext_line, texts)))[0]
    ]


def main(peer: str, model: str, file: str) -> None:
    predict = {"scikit-learn": load_scikit_learn, "fastText": load_fasttext}[peer](model)
    with Path(file).open(encoding="utf-8") as lines:
        while records := list(map(json.loads, islice(lines, 5000))):
            concepts = predict([f"{record['title']}\n{record['text']}" for record in records])
            found = ({"id": each["id"], "concept": concept} for each, concept in zip(records, concepts, strict=True))
            print("\n".join(map(json.dumps, found)))


if __name__ == "__main__":
    main(*sys.argv[1:])
