#!/usr/bin/env bash
# What the other scripts share. Each value can be set in the environment.
: "${STOA_SOURCE:=../../stoa}" # Stoa's checkout: by default, beside ClickBench's.
: "${STOA_BIN:=$STOA_SOURCE/build/release/stoa}"
: "${STOA_PORT:=8123}"
: "${STOA_WORKLOAD:=../clickhouse}" # Stoa runs ClickHouse's create.sql and queries.sql unchanged.
export STOA_URL=http://127.0.0.1:$STOA_PORT
