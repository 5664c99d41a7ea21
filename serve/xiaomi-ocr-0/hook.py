from prompts import in_repository


def prompt():
    return in_repository("evaluation_pipeline/e2e_img2md.py", "PROMPTS")["document"]
