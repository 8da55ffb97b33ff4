FROM --platform=$BUILDPLATFORM node:22-bookworm-slim AS node

FROM --platform=$BUILDPLATFORM golang:1.26-bookworm AS build
COPY --from=node /usr/local/bin /usr/local/bin
COPY --from=node /usr/local/lib/node_modules /usr/local/lib/node_modules
WORKDIR /src
COPY . .
ARG TARGETARCH
RUN make dist PLATFORMS=linux/$TARGETARCH && \
    mkdir -p /image/data /image/tmp && \
    cp dist/kubestep-linux-$TARGETARCH /image/kubestep && \
    cp dist/NOTICES.txt /image/

# The program is static, has its own time zones and contacts nobody. Each kubectl command needs a folder in /tmp.
FROM scratch
COPY --from=build /image/kubestep /image/NOTICES.txt /
COPY --from=build --chown=65532:65532 /image/data /data
COPY --from=build --chown=65532:65532 /image/tmp /tmp
USER 65532:65532
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/kubestep", "serve", "--addr", "0.0.0.0:8080", "--data", "/data"]
