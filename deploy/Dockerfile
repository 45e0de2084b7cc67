# From the repository's root: docker build -f deploy/Dockerfile -t skilltail .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X github.com/skilltail/skilltail/cmd/internal/cli.releaseVersion=$VERSION" -o /out/skilltail ./cmd/skilltail

# Not scratch: purego links the binary to glibc's loader even without cgo.
# BusyBox gives Compose's health checks a wget.
FROM debian:13-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends busybox ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 65532 --home-dir /var/lib/skilltail --shell /usr/sbin/nologin skilltail \
    && install -d -o skilltail -g skilltail /var/lib/skilltail
COPY --from=build /out/skilltail /usr/local/bin/skilltail
COPY LICENSE /usr/share/doc/skilltail/LICENSE
ENV XDG_DATA_HOME=/var/lib
USER 65532:65532
ENTRYPOINT ["skilltail"]
CMD ["--help"]
