# docker build -t stoa . && docker run -p 127.0.0.1:8123:8123 -v stoa-data:/var/lib/stoa stoa

FROM debian:12-slim AS build
WORKDIR /stoa
# The tools get a layer of their own, which a change to the sources leaves in place.
COPY scripts/install scripts/python-versions.txt scripts/
RUN scripts/install build
COPY . .
RUN scripts/build && cmake --install build/release --prefix /opt/stoa

FROM debian:12-slim
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        libcctz2 libfmt9 libhwy1 libicu72 libjemalloc2 libpoconet80 libpocoutil80 libre2-9 libsimdjson14 \
        libbrotli1 libbz2-1.0 libedit2 liblz4-1 liblzma5 libpsl5 libssl3 libxxhash0 libzstd1 tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 999 --user-group --create-home --home-dir /var/lib/stoa stoa
COPY --from=build /opt/stoa /usr/local
USER stoa
WORKDIR /var/lib/stoa
VOLUME /var/lib/stoa
EXPOSE 8123
ENTRYPOINT ["stoa"]
# Inside the container the server listens on every address. `docker run -p` decides who can reach it.
CMD ["server", "--data-dir", "/var/lib/stoa", "--listen-host", "0.0.0.0"]
