#!/usr/bin/env bash
#SBATCH --job-name=blocksched
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --no-kill
#SBATCH --time=20
#
# Measures every GPU of the job's nodes into the folder OUT. With a BASELINE folder it ends with the fleet's
# verdict, and without one it looks for outliers. From the checkout, or with BLOCKSCHED_BUILD_DIR set:
#
#   sbatch --nodes=16 --gpus-per-node=8 scripts/slurm/blocksched.sbatch OUT [BASELINE] [RULE FLAGS]
set -uo pipefail

refuse() {
  echo "blocksched.sbatch: $1" >&2
  exit 2
}

programs=${BLOCKSCHED_BUILD_DIR:-$PWD/build}
[[ ${1:--} != -* ]] || refuse "usage: sbatch [OPTIONS] blocksched.sbatch OUT [BASELINE] [RULE FLAGS]"
[[ -x $programs/blocksched_bench ]] || refuse "there is no $programs/blocksched_bench; set BLOCKSCHED_BUILD_DIR"
out=$1
shift
# An older run in it would stand in for a GPU that is gone.
[[ -z $(ls -A -- "$out" 2>/dev/null) ]] || refuse "$out is not empty"

if [[ ${1:--} == -* ]]; then
  measure=(--benchmark_filter=judged --processes=20)
  judge=(fleet "$out")
else
  [[ -d $1 ]] || refuse "the baseline $1 is no folder"
  measure=(--baseline="$1" "${@:2}")
  judge=(compare "$1" "$out")
  shift
fi
for flag; do
  [[ $flag =~ ^--(threshold|thresholds|judge)= ]] || refuse "$flag is none of --threshold=, --thresholds= and --judge="
done
mkdir -p -- "$out" || exit 2

# Each node prints how many GPUs it was given. Its own verdict is dropped: srun would return the highest status,
# and not the gravest.
# shellcheck disable=SC2016
on_node='echo "${SLURM_GPUS_ON_NODE:-1}"; "$@" >/dev/null; status=$?; exit $((status == 1 || status == 4 ? 0 : status))'
given=$(srun --ntasks-per-node=1 --kill-on-bad-exit=0 --wait=0 --no-kill bash -c "$on_node" blocksched \
  "$programs/blocksched_bench" --device=all --benchmark_out="$out/{host}-{gpu}.json" "${measure[@]}")
measured=$?
gpus=$(awk '{ sum += $1 } END { print sum + 0 }' <<<"$given")
runs=$(find "$out/" -name '*.json' | wc -l)

judged=3
if ((runs > 0)) || [[ ${judge[0]} == compare ]]; then
  "$programs/blocksched" "${judge[@]}" "$@"
  judged=$?
  # A baseline of too few GPUs to look for outliers in is still a baseline.
  [[ ${judge[0]} == fleet && $judged == 4 && $runs -lt 3 ]] && judged=0
fi
if ((measured != 0 || runs < gpus)); then
  echo "blocksched.sbatch: not everything was measured: $runs runs in $out, for $gpus GPUs; srun's status was $measured" >&2
  ((judged == 1 || judged == 2)) || exit 3
fi
exit "$judged"
