from rubricator.core.taxonomy.importing import read_release


def merge_records(taxonomy, records):
    return read_release(taxonomy, records)[0]
