"""Build a dataset from a folder of documents, with tests wherever a page gives sound evidence."""
