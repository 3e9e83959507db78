"""Gives every document of some JSON Lines files its rubric, on Spark and with no engine.

    spark-submit backfill_spark.py help.model articles/ filed/

Rubricator must be installed on the executors. Lines that cannot be filed go to filed/ as they came, as do those with
a field of their own by the rubric's name.
"""

import sys
from itertools import islice

import msgspec

from rubricator import Classifier, InputError
from rubricator.core.rubric import RubricField


def filed(classifier, lines):
    """One bad line costs its batch no rubric: the batch is halved until that line stands alone."""
    field = classifier.model().settings.rubric_field
    try:
        records = [msgspec.json.decode(line, type=dict) for line in lines]
        for record in records:
            RubricField(field).check_free(record)
        rubrics = [each.rubric for each in classifier.classify(records)]
    except (msgspec.DecodeError, InputError):
        half = len(lines) // 2
        return filed(classifier, lines[:half]) + filed(classifier, lines[half:]) if half else lines
    # Raw values are written as they came, so that no long decimal is rounded.
    sources = (msgspec.json.decode(line, type=dict[str, msgspec.Raw]) for line in lines)
    return [msgspec.json.encode(each | {field: rubric}).decode() for each, rubric in zip(sources, rubrics, strict=True)]


def main(model_file, source, target):
    from pyspark import SparkContext

    with SparkContext(appName="rubricator-backfill") as spark:
        classifier = spark.broadcast(Classifier(model_file))

        def partition(lines):
            while batch := list(islice(lines, 2000)):
                yield from filed(classifier.value, batch)

        spark.textFile(source).mapPartitions(partition).saveAsTextFile(target)


if __name__ == "__main__":
    main(*sys.argv[1:])
