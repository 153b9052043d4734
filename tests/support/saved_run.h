#pragma once

namespace tessera::test {

/// A run in the first format of `tessera bench --json`. Its machine and its times are made up: for `sum`,
/// `cuda:0` takes 4 times as long as `cpu` at size 1,000 and a quarter at 100,000, and with its transfers it
/// never gets ahead.
inline constexpr const char* madeUpRun = R"json({
"version": "0.1.0",
"hardware": {"cpu": "Made-up CPU", "cores": 64, "devices": [
  {"id": "cpu", "name": "Made-up CPU", "usable": true, "kind": "CPU", "f64": true},
  {"id": "cuda:0", "name": "Made-up <b>GPU</b>", "usable": true, "kind": "GPU", "f64": true},
  {"id": "opencl", "name": "none", "usable": false, "reason": "no driver. Install one."}]},
"threads": 64,
"precision": "f64",
"results": [
{"name": "sum", "size": 1000, "contestant": "baseline", "median": 0.002, "min": 0.002, "max": 0.003, "compile": 0.0, "upload": 0.0, "download": 0.0},
{"name": "sum", "size": 1000, "contestant": "cpu", "median": 0.001, "min": 0.0005, "max": 0.002, "compile": 0.5, "upload": 0.0, "download": 0.0},
{"name": "sum", "size": 1000, "contestant": "cuda:0", "median": 0.004, "min": 0.003, "max": 0.005, "compile": 1.5, "upload": 0.001, "download": 0.001},
{"name": "sum", "size": 100000, "contestant": "baseline", "median": 0.5, "min": 0.25, "max": 1, "compile": 0.0, "upload": 0.0, "download": 0.0},
{"name": "sum", "size": 100000, "contestant": "cpu", "median": 0.125, "min": 0.1, "max": 0.2, "compile": 0.0, "upload": 0.0, "download": 0.0},
{"name": "sum", "size": 100000, "contestant": "cuda:0", "median": 0.03125, "min": 0.03, "max": 0.04, "compile": 0.0, "upload": 0.15625, "download": 0.0625}
]}
)json";

} // namespace tessera::test
