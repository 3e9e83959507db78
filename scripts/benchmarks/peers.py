"""The classifiers that Rubricator is measured against, each on one core. They need the extra `peers`."""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import joblib
from peer_script import fasttext_line, load_fasttext
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from rubricator.core.documents import Document, Example

Classifier = Callable[[Sequence[Document]], Sequence[str]]


def texts(documents: Sequence[Document | Example]) -> list[str]:
    return [f"{document.title}\n{document.text}" for document in documents]


def linear_svc(examples: Sequence[Example], save: Path | None = None) -> Classifier:
    """An example with several concepts counts once for each."""
    pairs = [(example, concept) for example in examples for concept in example.concepts]
    pipeline = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC(random_state=0))
    pipeline.fit(texts([example for example, _ in pairs]), [concept for _, concept in pairs])
    if save:
        joblib.dump(pipeline, save)
    return lambda documents: pipeline.predict(texts(documents)).tolist()


def fasttext(examples: Sequence[Example], save: Path) -> Classifier:
    """Single words, with the epochs and the learning rate of its tutorial."""
    from fasttext import train_supervised

    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        for example, text in zip(examples, texts(examples), strict=True):
            print(*(f"__label__{concept}" for concept in example.concepts), fasttext_line(text), file=file, flush=True)
        # With fewer than ten threads it leaves part of its matrix uninitialised, and may fail.
        train_supervised(file.name, epoch=25, lr=1.0, thread=12, verbose=0).save_model(str(save))
    predict = load_fasttext(str(save))
    return lambda documents: predict(texts(documents))


@contextmanager
def _silenced() -> Iterator[None]:
    """Omikuji writes its log and progress bars past Python, into the tables."""
    kept = {stream: os.dup(stream) for stream in (1, 2)}
    with tempfile.TemporaryFile() as sink:
        for stream in kept:
            os.dup2(sink.fileno(), stream)
        try:
            yield
        finally:
            for stream, copy in kept.items():
                os.dup2(copy, stream)
                os.close(copy)


def omikuji_bonsai(examples: Sequence[Example]) -> Classifier:
    rank = omikuji_ranker(examples, 1)
    return lambda documents: [best for (best,) in rank(documents)]


def omikuji_ranker(examples: Sequence[Example], count: int) -> Callable[[Sequence[Document]], list[list[str]]]:
    """Bonsai: shallow, wide and unbalanced trees. It gives so many concepts, the likeliest first."""
    import omikuji

    concepts = sorted({concept for example in examples for concept in example.concepts})
    numbers = {concept: number for number, concept in enumerate(concepts)}
    vectorizer = TfidfVectorizer(sublinear_tf=True)
    vectors = vectorizer.fit_transform(texts(examples)).tolil()
    shape = omikuji.Model.default_hyper_param()
    shape.cluster_balanced, shape.cluster_k, shape.max_depth = False, 100, 3
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "train.txt")).open("w") as file:
            print(*vectors.shape, len(concepts), file=file)
            for example, features, values in zip(examples, vectors.rows, vectors.data, strict=True):
                labels = ",".join(str(numbers[concept]) for concept in sorted(set(example.concepts)))
                print(labels, *(f"{at}:{value:.5f}" for at, value in zip(features, values, strict=True)), file=file)
        with _silenced():
            model = omikuji.Model.train_on_data(str(path), shape, n_threads=1)

    def rank(documents: Sequence[Document]) -> list[list[str]]:
        rows = vectorizer.transform(texts(documents)).tolil()
        pairs = (list(zip(*row, strict=True)) for row in zip(rows.rows, rows.data, strict=True))
        return [[concepts[number] for number, _ in model.predict(each, top_k=count)] for each in pairs]

    return rank
