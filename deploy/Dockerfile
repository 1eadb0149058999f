# Built from the repository's root: docker build --file deploy/Dockerfile .
FROM python:3.11-slim AS build
RUN pip install --no-cache-dir uv
ENV UV_COMPILE_BYTECODE=1 UV_LINK_MODE=copy
WORKDIR /src
COPY requirements/service.lock requirements/
RUN uv venv /opt/dominoes
RUN uv pip install --python /opt/dominoes --require-hashes --requirements requirements/service.lock
COPY . .
RUN uv pip install --python /opt/dominoes --no-deps .

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home --home-dir /data dominoes
COPY --from=build /opt/dominoes /opt/dominoes
ENV PATH=/opt/dominoes/bin:$PATH DOMINOES_DATA_DIR=/data PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
EXPOSE 8000
ENTRYPOINT ["dominoes-service"]
CMD ["up", "--host", "0.0.0.0"]
