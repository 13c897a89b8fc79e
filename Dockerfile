# An image of the Debian package. docs/install.md says how to build and run it.
ARG BASE=docker.io/library/debian:12-slim

FROM ${BASE} AS build
WORKDIR /stoa
# The tools get a layer of their own, which a change to the sources leaves in place.
COPY scripts/install scripts/python-versions.txt scripts/
RUN scripts/install build package
COPY . .
RUN scripts/package

FROM ${BASE}
COPY --from=build /stoa/build/stoa_*.deb /tmp/
# The ids are fixed, so that a volume outlives its image.
RUN groupadd --system --gid 999 stoa \
    && useradd --system --uid 999 --gid stoa --home-dir /var/lib/stoa --shell /usr/sbin/nologin stoa \
    && apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ca-certificates curl /tmp/stoa_*.deb \
    && chmod 755 /etc/stoa \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/* /tmp/stoa_*.deb
USER 999:999
WORKDIR /var/lib/stoa
VOLUME /var/lib/stoa
EXPOSE 8123
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["curl", "--fail", "--silent", "--show-error", "--noproxy", "*", "http://127.0.0.1:8123/ping"]
ENTRYPOINT ["stoa"]
# The server listens on every address of the container, and so refuses to start without STOA_PASSWORD.
CMD ["server", "--config", "/etc/stoa/config.xml", "--listen-host", "0.0.0.0"]
