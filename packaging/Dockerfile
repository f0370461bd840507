# An image for Argo CD's plugin sidecar; see examples/argocd. From the top of the repository:
#
#   docker build --file packaging/Dockerfile --tag pwc:0.2.0 .

FROM rust:1.95-slim-bookworm AS build
WORKDIR /pwc
COPY Cargo.toml Cargo.lock ./
COPY src src
RUN cargo build --release --locked

# The plugin's command needs a shell, so an empty base will not do.
FROM debian:bookworm-slim
COPY --from=build /pwc/target/release/pwc /usr/local/bin/pwc
# Argo CD runs its sidecars as this user, and replaces the entry point with its own server.
USER 999
ENTRYPOINT ["pwc"]
