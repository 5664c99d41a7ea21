from prompts import in_model_card


def prompt():
    return in_model_card("Extract all readable")
