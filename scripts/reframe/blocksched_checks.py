"""ReFrame checks that run blocksched_bench and blocksched_record. docs/clusters.md shows how to call them."""

from __future__ import annotations

import json
import shlex
import time
import uuid
from pathlib import Path
from typing import Any

import reframe as rfm
import reframe.utility.sanity as sn
from reframe.core.builtins import run_after, run_before, sanity_function, variable
from reframe.core.exceptions import SanityError

# Performance variable: benchmark, metric and unit.
FIGURES = {
    "turnaround": ("block/turnaround/block_size:32", "empty_period", "cycles"),
    "gap_mean": ("block/turnaround/block_size:32", "gap_mean", "cycles"),
    "dispatch": ("block/dispatch/block_size:32", "per_block", "ns"),
    "launch_call": ("launch/call", "time", "ns"),
    "launch_start": ("launch/start", "time", "ns"),
    "launch_round_trip": ("launch/round_trip", "time", "ns"),
    "chain_stream": ("launch/chain/stream", "time", "ns"),
    "chain_graph": ("launch/chain/graph", "time", "ns"),
}


def from_working_folder(path: str) -> str:
    """The path for a shell in the stage folder, as it was meant where ReFrame was started."""
    return shlex.quote(str(Path(path).expanduser().absolute()))


def own_programs() -> Path:
    """Those of the checkout, or of the installed copy, that this file is part of."""
    above = Path(__file__).resolve().parents
    return above[2] / "build" if above[1].name == "scripts" else above[2].parent / "bin"


class OnAGpu(rfm.RunOnlyRegressionTest):
    #: The folder with blocksched's programs.
    programs = variable(str, value=str(own_programs()))
    #: More arguments for blocksched_bench or blocksched_record.
    flags = variable(str, value="")

    valid_systems = ["*"]
    valid_prog_environs = ["*"]
    tags = {"gpu", "benchmark", "blocksched"}
    sourcesdir = None
    num_gpus_per_node = 1


@rfm.simple_test
class BlockschedCheck(OnAGpu):
    """Measures one GPU. With a baseline, it passes only if blocksched's verdict is a pass."""

    #: A run, or a folder with a run for each GPU.
    baseline = variable(str, value="")
    #: Each test's runs go into a new folder below this one, since ReFrame empties its own folders.
    save_to = variable(str, value="blocksched_runs")
    #: As for --device. The default is a baseline file's GPU, or else the first.
    device = variable(str, value="")
    #: Filled in from the program, for the performance log.
    tool_version = variable(str, value="")

    exclusive_access = True
    time_limit = "20m"

    @run_before("run")
    def set_command(self) -> None:
        programs = from_working_folder(self.programs)
        runs = from_working_folder(f"{self.save_to}/{time.strftime('%Y%m%dT%H%M%S')}-{uuid.uuid4().hex[:8]}")
        # ReFrame may start a copy for each environment at once, on one node.
        self.executable = f"flock /dev/shm/blocksched-$UID.reframe {programs}/blocksched_bench"
        self.executable_opts = [f"--benchmark_out={runs}/'{{host}}-{{gpu}}-{{rank}}.json'"]
        if self.baseline:
            self.executable_opts.append(f"--baseline={from_working_folder(self.baseline)}")
        else:
            self.executable_opts += ["--benchmark_filter=judged", "--processes=20"]
        # A job that is given one GPU cannot see the others of a baseline folder.
        if self.device or (self.baseline and Path(self.baseline).expanduser().is_dir()):
            self.executable_opts.append(f"--device={shlex.quote(self.device or '0')}")
        self.executable_opts += map(shlex.quote, shlex.split(self.flags))
        self.prerun_cmds = [f"{programs}/blocksched_bench --version"]
        self.postrun_cmds = [
            'echo "blocksched_bench exited with $?"',
            f"{programs}/blocksched export {runs}/*.json --json --out=values.json",
        ]

    @sanity_function
    def measured_and_passed(self) -> Any:
        self.tool_version = sn.extractsingle(r"^blocksched_bench (\d\S*)$", self.stdout, 1).evaluate()
        status = sn.extractsingle(r"^blocksched_bench exited with (\d+)$", self.stdout, 1, int).evaluate()
        if status != 0:
            said = [*sn.extractall(r"^Verdict: .*", self.stdout), *sn.extractall(r"^blocksched_bench: .*", self.stderr)]
            raise SanityError(f"exit status {status}: {'; '.join(said)}")
        return sn.assert_found(r"^Verdict: pass" if self.baseline else r"compute capability", self.stdout)

    @run_before("performance")
    def set_performance_variables(self) -> None:
        """Each is the worst among the GPUs that were measured."""
        values = Path(self.stagedir, "values.json")
        if self.is_dry_run():
            return
        results = [result for run in json.loads(values.read_text(encoding="utf-8")) for result in run["results"]]
        for name, (benchmark, metric, unit) in FIGURES.items():
            own = [
                result["metrics"].get(metric, {}).get("value") for result in results if result["benchmark"] == benchmark
            ]
            if own and None not in own:
                self.perf_variables[name] = sn.make_performance_function(sn.defer(max(own)), unit)


@rfm.simple_test
class BlockschedRecordCheck(OnAGpu):
    """Records a program on each rank, and logs the means over the ranks. It exists only where `command` is set."""

    #: The program and its arguments, as a shell would split them. It runs in ReFrame's stage folder.
    command = variable(str, value="")
    #: The calls whose shares of all CUDA calls' time are logged.
    calls = variable(str, value="cudaLaunchKernel cudaMemcpy cudaDeviceSynchronize")

    @run_after("init")
    def need_a_command(self) -> None:
        if not self.command:
            self.valid_systems = []

    @run_before("run")
    def set_command(self) -> None:
        programs = from_working_folder(self.programs)
        program, *arguments = shlex.split(self.command)
        self.executable = f"{programs}/blocksched_record"
        self.executable_opts = [
            "--out=program.trace",
            *map(shlex.quote, shlex.split(self.flags)),
            "--",
            from_working_folder(program) if "/" in program else shlex.quote(program),
            *map(shlex.quote, arguments),
        ]
        self.postrun_cmds = [
            'printf "\\nblocksched_record exited with %s\\n" $?',
            f"{programs}/blocksched analyze program*.trace --json --out=analysis.json",
        ]
        self.keep_files = ["analysis.json"]

    def analysis(self) -> Any:
        file = Path(self.stagedir, "analysis.json")
        if not file.exists():
            raise SanityError("; ".join(sn.extractall(r"^blocksched(_record)?: .*", self.stderr)))
        return json.loads(file.read_text(encoding="utf-8"))

    @sanity_function
    def recorded_whole(self) -> Any:
        status = sn.extractsingle(r"^blocksched_record exited with (\d+)$", self.stdout, 1, int, item=-1).evaluate()
        if status != 0:
            raise SanityError(f"exit status {status}")
        analysis = self.analysis()
        processes = analysis.get("processes", [analysis])
        if not all(process["whole"] for process in processes):
            raise SanityError(" ".join(analysis["warnings"]))
        return sn.assert_ge(len(processes), self.num_tasks, "only {0} of {1} ranks used CUDA")

    @run_before("performance")
    def set_performance_variables(self) -> None:
        if self.is_dry_run():
            return
        analysis = self.analysis()
        summary = analysis["summary"]
        shares = {row["name"]: row["share"] for row in analysis["calls"]}
        figures = {name: (100 * summary[name], "%") for name in ("call_share", "kernel_share", "copy_share")}
        figures |= {f"{call}_share": (100 * shares.get(call, 0), "%") for call in self.calls.replace(",", " ").split()}
        figures |= {name: (summary[name], "B") for name in ("to_device_bytes", "to_host_bytes", "on_device_bytes")}
        figures |= {name: (summary[name], "ns") for name in ("wall_ns", "kernel_ns", "copy_ns")}
        for name, (value, unit) in figures.items():
            self.perf_variables[name] = sn.make_performance_function(sn.defer(value), unit)
