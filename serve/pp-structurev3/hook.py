from functools import cache

WORKERS = 2


@cache
def load():
    from paddleocr import PPStructureV3

    return PPStructureV3(device="cpu")


def parse(page):
    [result] = load().predict(str(page), markdown_ignore_labels=[])
    found = result.json["res"]
    angle = found.get("doc_preprocessor_res", {}).get("angle", -1)  # anticlockwise; -1 if it does not know
    return {
        "markdown": result.markdown["markdown_texts"],
        "blocks": found["parsing_res_list"],
        "size": [found["width"], found["height"]],
        "turns": -max(angle, 0) // 90,  # its boxes are on the page turned upright
    }
