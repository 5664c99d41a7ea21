#!/usr/bin/env bash
# shellcheck source=serve/common.sh
. "$(dirname "$0")/../common.sh"

use_vllm
install transformers==5.22.2 accelerate httpx==0.29.0 pillow pypdfium2 scipy timm torch torchvision
fetch_weights "$WEIGHTS_DIR"
prepend PYTHONPATH "$WEIGHTS_DIR"
WEIGHTS_FROM=$WEIGHTS_DIR
# The rest of the card's memory is for the layout, which loads the weights a second time.
serve_vllm --gpu-memory-utilization 0.75 --max-model-len 32768 --limit-mm-per-prompt '{"image":1}'
