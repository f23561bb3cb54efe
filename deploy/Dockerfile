# One image for Gofer and for its browsers, so that both ends run the same Playwright.
# From the top of the repository: docker build -f deploy/Dockerfile -t gofer .
FROM python:3.11-slim-bookworm AS build
RUN pip install --no-cache-dir "uv>=0.8"
WORKDIR /source
ENV UV_PROJECT_ENVIRONMENT=/opt/gofer UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --no-install-project
COPY . .
RUN uv sync --frozen --no-dev --no-editable

FROM python:3.11-slim-bookworm
# Debian keeps only the current version of each package, and the browser should be the newest.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium fonts-liberation fonts-noto-cjk fonts-noto-color-emoji \
        tini xauth xvfb \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home gofer \
    && install -d -o gofer -g gofer /data
COPY --from=build /opt/gofer /opt/gofer
COPY deploy/browser-server.json /etc/gofer/
ENV PATH=/opt/gofer/bin:$PATH GOFER_HOME=/data/gofer HF_HOME=/data/models PYTHONUNBUFFERED=1
USER 1000:1000
EXPOSE 8765
# Chromium leaves orphans, which only an init reaps.
ENTRYPOINT ["tini", "--"]
CMD ["gofer", "serve"]
