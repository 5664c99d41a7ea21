#!/usr/bin/env bash
# shellcheck source=serve/common.sh
. "$(dirname "$0")/../common.sh"

use_vllm
install "${OPB_CODE/==/[doc-parser]==}" "paddlex==${PADDLEX:-3.7.2}" paddlepaddle==3.3.1
run export OPB_PIPELINE_VERSION="${PIPELINE_VERSION:-v1.6}" VLLM_USE_FLASHINFER_SAMPLER=0
run export PADDLE_PDX_MODEL_SOURCE=huggingface PADDLE_PDX_DISABLE_MODEL_SOURCE_CHECK=True
serve_vllm --gpu-memory-utilization 0.8 --trust-remote-code --max-num-batched-tokens 16384 \
    --no-enable-prefix-caching --mm-processor-cache-gb 0 --trust-request-mm-kwargs
