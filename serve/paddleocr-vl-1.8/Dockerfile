FROM vllm/vllm-openai:v0.31.0
# hadolint ignore=DL3008
RUN apt-get update && apt-get install -y --no-install-recommends libgl1 libgomp1 && rm -rf /var/lib/apt/lists/*
COPY conf/system /opb/conf/system
COPY serve /opb/serve
ENV OPB_WORK=/opb/work OPB_HOST=0.0.0.0
RUN OPB_STAGE=install bash /opb/serve/paddleocr-vl-1.8/start.sh
ENTRYPOINT ["bash", "/opb/serve/paddleocr-vl-1.8/start.sh"]
