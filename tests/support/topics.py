"""Small taxonomies, and generated examples whose difficulty is known."""

import random

from rubricator.core.documents import Document, Example
from rubricator.core.learning.training_set import TrainingSet
from rubricator.core.settings import Settings
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Concept
from rubricator.core.training import fit_model

LEAVES = {
    "apples": "fruit",
    "pears": "fruit",
    "plums": "fruit",
    "cats": "animals",
    "dogs": "animals",
    "horses": "animals",
}


def tree(*paths, **synonyms):
    """Concepts from paths such as "a/b/c". Each step is both id and label, so a repeated step has several parents."""
    parents = {}
    for path in paths:
        steps = path.split("/")
        for depth, step in enumerate(steps):
            parents.setdefault(step, {}).update(dict.fromkeys(steps[:depth][-1:]))
    return Taxonomy(Concept(name, name, tuple(above), synonyms.get(name, ())) for name, above in parents.items())


TOPICS = tree(*(f"{parent}/{leaf}" for leaf, parent in LEAVES.items()))


def words(topic, count, chance):
    """Made-up words that belong to a topic, and share no letter runs that would give it away."""
    own = random.Random(topic)
    vocabulary = ["".join(own.choices("bcdfghklmnprtvz", k=6)) for _ in range(25)]
    return " ".join(chance.choices(vocabulary, k=count))


def examples(count, seed=0, *, muddled=0.0, origin="data"):
    """A `muddled` share of them has words of its parent only, so that no learner can know its leaf."""
    chance = random.Random(seed)
    made = []
    for number in range(count):
        leaf = list(LEAVES)[number % len(LEAVES)]
        own = LEAVES[leaf] if chance.random() < muddled else leaf
        text = " ".join([words(own, 6, chance), words(LEAVES[leaf], 4, chance), words("common", 5, chance)])
        made.append(Example(f"{seed}-{number}", "", text, (leaf,), origin=origin))
    return made


def lengthy(count):
    """Documents with words enough to be clustered. An id begins with its leaf."""
    chance = random.Random(0)
    leaves = [leaf for leaf in LEAVES for _ in range(count // len(LEAVES))]
    texts = [f"{words(leaf, 30, chance)} {words(LEAVES[leaf], 12, chance)}" for leaf in leaves]
    return [Document(f"{leaf}-{n}", "", text) for n, (leaf, text) in enumerate(zip(leaves, texts, strict=True))]


def on_topics(*leaves):
    """A text with a paragraph on each."""
    chance = random.Random(0)
    return "\n\n".join(f"{words(leaf, 35, chance)} {words(LEAVES[leaf], 15, chance)}" for leaf in leaves)


def fit(taxonomy, examples=(), rules=(), **settings):
    return fit_model(TrainingSet(taxonomy, examples, rules, settings=Settings(**settings)))


def file_one(model, text, title="", **options):
    return model.classify([Document("1", title, text)], **options)[0]
