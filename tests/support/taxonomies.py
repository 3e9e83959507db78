from rubricator.core.taxonomy.releases import read_release


def merge_records(taxonomy, records):
    return read_release(taxonomy, records).taxonomy
