FROM vllm/vllm-openai:v0.18.1
COPY conf/system /opb/conf/system
COPY serve /opb/serve
ENV OPB_WORK=/opb/work OPB_HOST=0.0.0.0
RUN OPB_STAGE=install bash /opb/serve/ovisocr/start.sh
ENTRYPOINT ["bash", "/opb/serve/ovisocr/start.sh"]
