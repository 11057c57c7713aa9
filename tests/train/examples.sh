#!/bin/sh
# The jobs in specs/train are trained, saved, and run from the saved file.
. "$SOURCE_DIR/tests/train/jobs.sh"

inlining() {
    cp "$SOURCE_DIR"/specs/train/inlining/* .
    cgraph-data train.json --fit quantile --select observation >quantiles.json
    run 0 cgraph-train job.json --save policy.safetensors
    holds "$(field accuracy) >= 0.99"
    cgraph-data valid.json --limit 1 --select action >expected
    cgraph-data valid.json --limit 1 --select observation >stdin
    run 0 cgraph-run policy.safetensors
    tr -cd '01' <stdout | fold -w1 >decided
    tr -cd '01' <expected | fold -w1 | paste - decided >pairs
    holds "$(awk '$1 == $2' pairs | wc -l) >= 86 && $(wc -l <pairs) == 89"
}

# classifies METHOD PACKETS: they are bulk, a query and a probe.
classifies() {
    feed "$2"
    run 0 cgraph-run packets.safetensors --method "$1"
    echo '"argmax"' >argmax.json
    mv stdout stdin
    run 0 cgraph-run argmax.json
    prints '[0, 1, 2]'
}

packets() {
    run 0 cgraph-train "$SOURCE_DIR/specs/train/packets/job.json" --save packets.safetensors
    ip='"ip": [[0.9, 0.25, 0], [0.2, 0.25, 0], [0.05, 0.25, 0]]'
    classifies ip-tcp '{'"$ip"', "tcp": [[0.8, 0.007, 0.9, 0], [0.8, 0.001, 0.5, 0], [0.8, 0.4, 0.016, 1]]}'
    classifies ip-udp '{'"$ip"', "udp": [[0.6, 0.007], [0.6, 0.001], [0.6, 0.5]]}'
    classifies ip-only '{"ip": [[0.9, 0.25, 1], [0.2, 0.25, 0], [0.05, 0.02, 0]]}'
}

check inlining
check packets
finish
