#!/usr/bin/env bash
# Runs a part of a batch on each device at once, and writes FOLDER/part-K-of-N.npy.
#
#   parallel.sh FOLDER "cuda:0 cuda:1" INPUT --order N [OPTIONS]
set -euo pipefail

folder=${1:?give a folder for the parts}
read -r -a devices <<<"${2:?give the devices}"
count=${#devices[@]}

mkdir -p "$folder"
parallel --quote --jobs "$count" --halt now,fail=1 \
    tessera taylor "${@:3}" --shard "{1}/$count" --device {2} -o "$folder/part-{1}-of-$count.npy" \
    ::: $(seq 0 $((count - 1))) :::+ "${devices[@]}"
