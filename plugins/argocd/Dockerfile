# The sidecar's image. From the root of the repository:
#
#   docker build -f plugins/argocd/Dockerfile --build-arg ARGOCD_IMAGE=... -t unclobber-argocd:v0.1.0 .
#
# ARGOCD_IMAGE is the image that your repo-server runs, so that charts and kustomizations render
# with the same Helm and kustomize as before.
ARG ARGOCD_IMAGE

FROM rust:1.95-alpine AS build
RUN apk add --no-cache musl-dev
WORKDIR /source
COPY Cargo.toml Cargo.lock build.rs ./
COPY src src
# Cargo stops if a test that Cargo.toml names is missing.
COPY tests tests
COPY plugins plugins
RUN cargo build --locked --release

FROM ${ARGOCD_IMAGE}
COPY --from=build /source/target/release/unclobber /usr/local/bin/unclobber
COPY plugins/argocd/plugin.yaml /home/argocd/cmp-server/config/plugin.yaml
# The root file system is read-only.
ENV HELM_CACHE_HOME=/tmp/helm/cache HELM_CONFIG_HOME=/tmp/helm/config HELM_DATA_HOME=/tmp/helm/data
USER 999
