FROM vllm/vllm-openai:v0.35.0
COPY conf/system /opb/conf/system
COPY serve /opb/serve
ENV OPB_WORK=/opb/work OPB_HOST=0.0.0.0
RUN OPB_STAGE=install bash /opb/serve/granite-docling-v2-2b/start.sh
ENTRYPOINT ["bash", "/opb/serve/granite-docling-v2-2b/start.sh"]
