"""The stated limits, each far above real use. Input past one is refused."""

MAX_RECORD_BYTES = 20 * 2**20
MAX_NESTING = 50
MAX_OPEN_TAGS = 5000
MAX_UNPACKED_BYTES = 512 * 2**20
MAX_DEPTH = 32
MAX_PATHS_PER_CONCEPT = 1000
MAX_LABEL_LENGTH = 500
MAX_ID_BYTES = 512
