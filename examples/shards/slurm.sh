#!/usr/bin/env bash
# A Slurm array job, whose task K writes FOLDER/part-K-of-N.npy. N is given, and not taken from the array's
# size, so that a task that failed can be submitted again alone.
#
#   sbatch --array=0-15 --gres=gpu:1 slurm.sh FOLDER 16 INPUT --order N [OPTIONS]
#
#SBATCH --job-name=tessera
#SBATCH --cpus-per-task=4
set -euo pipefail

folder=${1:?give a folder for the parts}
count=${2:?give the number of parts}
part=${SLURM_ARRAY_TASK_ID:?submit this with sbatch --array}

mkdir -p "$folder"
exec tessera taylor "${@:3}" --shard "$part/$count" --threads "${SLURM_CPUS_PER_TASK:-1}" \
    -o "$folder/part-$part-of-$count.npy"
