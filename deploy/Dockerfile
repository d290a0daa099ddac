# From the repository's root: docker build -f deploy/Dockerfile -t vitrine .
# To take the packages' binary and compile nothing, add --build-context binary=target/packages/bin

FROM rust:1.95-slim-bookworm AS build
# The cluster feature builds OpenSSL and librdkafka from source, and links them in. Python writes the notices.
RUN apt-get update \
    && apt-get install -y --no-install-recommends g++ make perl python3 \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    cargo build --profile dist --locked --features cluster \
    && install -D target/dist/vitrine /out/vitrine \
    && packaging/notices /out/third-party

FROM scratch AS binary
COPY --from=build /out /

# It has the C library, certificate authorities and time zones, and no shell.
FROM gcr.io/distroless/cc-debian12:nonroot AS base

FROM base
COPY --from=binary /vitrine /usr/local/bin/vitrine
COPY --from=binary /third-party /usr/share/doc/vitrine/third-party
# With no shell to make a folder that the user owns, this copies the user's empty home.
COPY --from=base --chown=65532:65532 /home/nonroot /var/lib/vitrine
USER 65532:65532
WORKDIR /var/lib/vitrine
ENV VITRINE__STORAGE__DATA=/var/lib/vitrine/data
# The storefront, the admin API, and calls between roles.
EXPOSE 8080 8081 8082
ENTRYPOINT ["/usr/local/bin/vitrine"]
CMD ["serve", "--listen", "0.0.0.0:8080"]
