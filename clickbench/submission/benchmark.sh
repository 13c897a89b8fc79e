#!/usr/bin/env bash
# Hands over to ClickBench's own driver, which calls the other scripts in this folder.
set -euo pipefail
source ./settings.sh

export BENCH_DOWNLOAD_SCRIPT=download-hits-parquet-single
export BENCH_QUERIES_FILE=$STOA_WORKLOAD/queries.sql
exec ../lib/benchmark-common.sh
