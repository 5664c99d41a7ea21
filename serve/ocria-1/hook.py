from prompts import beside_weights


def prompt():
    return beside_weights("prompt.txt")
