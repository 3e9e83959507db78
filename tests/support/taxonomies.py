from rubricator.core.importing import read_release


def merge_records(taxonomy, records):
    return read_release(taxonomy, records)[0]
