FROM python:3.12-slim AS pins
COPY constraints.txt .
RUN grep -E '^torch(vision)?==' constraints.txt >/torch.txt

FROM python:3.12-slim

# For a much smaller image without GPU support, name PyTorch's index of CPU builds here.
ARG TORCH_INDEX=""
ENV PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1
# A layer of its own, since it is by far the largest and changes least.
COPY --from=pins /torch.txt /torch.txt
RUN pip install ${TORCH_INDEX:+--index-url "$TORCH_INDEX"} --requirement /torch.txt

COPY . /source
RUN pip install --constraint /source/constraints.txt '/source[postgres,s3]' \
    && useradd --uid 1000 --create-home leafscout \
    && install -d -o leafscout -m 700 /data /backups

USER leafscout
WORKDIR /data
ENV LEAFSCOUT_HOME=/data LEAFSCOUT_BACKUPS=/backups HF_HOME=/data/huggingface
VOLUME ["/data", "/backups"]
EXPOSE 8000
ENTRYPOINT ["leafscout"]
CMD ["serve", "--host", "0.0.0.0"]
