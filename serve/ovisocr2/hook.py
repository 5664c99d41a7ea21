from prompts import in_model_card


def prompt():
    return "\n" + in_model_card("Extract all readable")
