#!/usr/bin/env bash
# shellcheck source=serve/common.sh
. "$(dirname "$0")/../common.sh"

use_vllm
fetch_weights "$WEIGHTS_DIR" --include 'prompts/*'
serve_vllm --gpu-memory-utilization 0.8 --generation-config vllm --gdn-prefill-backend triton \
    --limit-mm-per-prompt '{"image":2}'
