#!/usr/bin/env bash
GATEWAY_PYTHON=3.10
# shellcheck source=serve/common.sh
. "$(dirname "$0")/../common.sh"

# Its engine, lmdeploy, runs inside the pipeline's process.
fetch_code
install paddlepaddle-gpu==3.0.0 --extra-index-url https://www.paddlepaddle.org.cn/packages/stable/cu126/
install torch==2.6.0 torchvision==0.21.0 'paddlex[base]==3.3.0' langchain==0.3.26 lmdeploy==0.9.2 -e "$CODE_DIR"
fetch_weights "$WEIGHTS_DIR"
run ln -sfn "$WEIGHTS_DIR" "$CODE_DIR/model_weight"
serve
