"""Gives every document of some JSON Lines files its rubric, on Spark and with no engine.

    spark-submit backfill_spark.py help.model articles/ filed/

Rubricator must be installed on the executors. Lines that cannot be filed go to filed/ without a rubric.
"""

import sys
from itertools import islice

import msgspec
from pyspark import SparkContext

from rubricator import Classifier, InputError


def filed(classifier, lines):
    """One bad line costs its batch no rubric: the batch is halved until that line stands alone."""
    try:
        records = [msgspec.json.decode(line, type=dict) for line in lines]
        rubrics = [each.rubric for each in classifier.classify(records)]
    except (msgspec.DecodeError, InputError):
        half = len(lines) // 2
        return filed(classifier, lines[:half]) + filed(classifier, lines[half:]) if half else lines
    field = classifier.model().settings.rubric_field
    # Raw values are written as they came, so that no long decimal is rounded.
    sources = (msgspec.json.decode(line, type=dict[str, msgspec.Raw]) for line in lines)
    return [msgspec.json.encode(each | {field: rubric}).decode() for each, rubric in zip(sources, rubrics, strict=True)]


def main(model_file, source, target):
    with SparkContext(appName="rubricator-backfill") as spark:
        classifier = spark.broadcast(Classifier(model_file))

        def partition(lines):
            while batch := list(islice(lines, 2000)):
                yield from filed(classifier.value, batch)

        spark.textFile(source).mapPartitions(partition).saveAsTextFile(target)


if __name__ == "__main__":
    main(*sys.argv[1:])
