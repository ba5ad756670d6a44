# From the repository's root: docker build --file deploy/Dockerfile --tag regraft .

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim
# git and the certificates are for the broker, and curl is for the health check.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates curl git \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --create-home --uid 1000 regraft
# A new volume takes its mount point's mode, and the container may run as any user.
RUN install --directory --mode 1777 /var/lib/regraft /var/spool/regraft
COPY --from=build /source/target/release/regraft /usr/local/bin/regraft
USER regraft
ENTRYPOINT ["regraft"]
