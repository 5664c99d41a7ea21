from prompts import beside_weights


def prompt():
    return beside_weights("prompts/document_markdown.txt")


def blocks_prompt():
    return beside_weights("prompts/document_structured.txt")
