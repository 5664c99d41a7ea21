import os
from functools import cache

WORKERS = 4


@cache
def load():
    from paddleocr import PaddleOCRVL

    version = os.environ["OPB_PIPELINE_VERSION"]
    return PaddleOCRVL(
        pipeline_version=version,
        **({"use_layout_deform": True} if version == "v1.8" else {}),
        vl_rec_backend="vllm-server",
        vl_rec_server_url=os.environ["OPB_ENGINE_URL"] + "/v1",
        vl_rec_api_model_name=os.environ["OPB_WEIGHTS"],
        device="cpu",  # for the layout model
    )


def parse(page):
    [result] = load().predict(str(page), markdown_ignore_labels=[])
    found = result.json["res"]
    size = [found["width"], found["height"]]
    return {"markdown": result.markdown["markdown_texts"], "blocks": found["parsing_res_list"], "size": size}
