#!/usr/bin/env bash
# shellcheck source=serve/common.sh
. "$(dirname "$0")/../common.sh"

# It runs on the CPU, with no engine, and downloads its own models.
install "${OPB_CODE/==/[doc-parser]==}" "${OPB_REVISION/-/==}" paddlepaddle==3.2.2
run export PADDLE_PDX_MODEL_SOURCE=huggingface PADDLE_PDX_DISABLE_MODEL_SOURCE_CHECK=True
serve
