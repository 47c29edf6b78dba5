// Loaded into each of Forager's processes during a benchmark. It notes what the process used as it ends.
const { appendFileSync, existsSync, readFileSync } = process.getBuiltinModule('node:fs');

if (process.getBuiltinModule('node:worker_threads').isMainThread) {
  process.on('exit', () => {
    const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
    // On Linux maxRSS starts from the parent's size, and the benchmark itself is large.
    const status = '/proc/self/status';
    const peakKb = existsSync(status) ? /VmHWM:\s*(\d+)/.exec(readFileSync(status, 'utf8'))[1] : maxRSS;
    const usage = { cpuSeconds: (userCPUTime + systemCPUTime) / 1e6, peakMb: peakKb / 1024 };
    appendFileSync(process.env.FORAGER_BENCH_USAGE, `${JSON.stringify(usage)}\n`);
  });
}
