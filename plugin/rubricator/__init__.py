"""Files Elasticsearch documents into a tree of concepts, only as deep as it is sure."""
