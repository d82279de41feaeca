#!/bin/sh
# curl --parallel. Usage: curl.sh CURL [OPTION...]
# One curl's cost per transfer grows with the length of its list, so each gets a short batch,
# and several run at once so that a batch's slowest site does not hold up the rest.
set -eu
curl=$1
shift
processes=4
cd "$LAB_OUT"
mkdir batches bodies
awk -F, '{ printf "url = https://%s/robots.txt\noutput = %s\n", $2, $2 }' "$LAB_LIST" |
    split --lines=1000 - batches/
# xargs exits with 123 when some transfer failed, which a survey expects.
find batches -type f -print0 | xargs -0 -n 1 -P "$processes" \
    "$curl" --disable --silent --no-progress-meter --fail --location --max-redirs 5 --max-time 10 \
    --parallel --parallel-immediate --parallel-max $(((LAB_CONCURRENCY - 1) / processes + 1)) \
    --ipv4 --http1.1 --no-sessionid --header 'Connection: close' \
    --cacert "$SSL_CERT_FILE" --user-agent lab-peer-curl --output-dir bodies \
    "$@" --config || [ $? -eq 123 ]
