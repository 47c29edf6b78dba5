import { useEffect, useRef } from 'react';
import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import { getAverageRowsPerSecond } from '#shared/model/run-metrics.ts';
import type { ThroughputPoint } from '#shared/model/run.ts';
import type { Formatter } from '#renderer/ui/format.ts';
import { useFormat, useT } from '#renderer/ui/localization.ts';
import { useApp } from '#renderer/state/app-store.ts';
import type { RunView } from '#renderer/state/run-store.ts';

export function ThroughputCard({ runView }: { runView: RunView }) {
  const t = useT();
  const format = useFormat();
  const { receipt, throughput, rowsPerSecond, bottleneck, batchLimits } = runView;
  const isRunning = receipt.status === 'running';
  const rate = format.number(isRunning ? rowsPerSecond : getAverageRowsPerSecond(receipt));
  return (
    <section className="card stack">
      <div className="row">
        <h2>{t('chart.title')}</h2>
        <span className="muted numeric grow">{t(isRunning ? 'chart.now' : 'chart.average', { rate })}</span>
        {receipt.retries > 0 && (
          <span className="chart-key" data-tone="danger">
            {t('chart.retries', { count: receipt.retries })}
          </span>
        )}
        {receipt.throttled > 0 && (
          <span className="chart-key" data-tone="warning">
            {t('chart.throttled', { count: receipt.throttled })}
          </span>
        )}
      </div>
      {throughput.length > 1 ? (
        <Chart points={throughput} label={t('chart.title')} />
      ) : (
        <div className="chart chart-empty faint">{t('chart.waiting')}</div>
      )}
      {throughput.length > 1 && (bottleneck || batchLimits) && (
        <p className="muted">
          {bottleneck && t(bottleneck)}{' '}
          {isRunning &&
            batchLimits &&
            t('chart.pace', { rows: format.number(batchLimits.batchRowCount), requests: batchLimits.concurrency })}
        </p>
      )}
    </section>
  );
}

/** The allowed intervals between ticks on the time axis, which are round durations. */
const TICK_INTERVALS_SECONDS = [
  0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400, 604_800,
];

/**
 * Returns the computed color of the CSS variable `token`. A canvas cannot use CSS variables, so this function runs on
 * every draw.
 */
function resolveColorToken(element: HTMLElement, token: string): string {
  element.style.color = `var(--${token})`;
  return getComputedStyle(element).color;
}

function buildChartOptions(element: HTMLElement, format: Formatter): uPlot.Options {
  const createColorGetter = (token: string) => () => resolveColorToken(element, token);
  const axisOptions = {
    stroke: createColorGetter('text-faint'),
    font: `11px ${getComputedStyle(element).fontFamily}`,
    ticks: { show: false },
  };
  const createMarkerSeries = (token: string) => ({
    paths: () => null,
    points: { show: true, size: 7, fill: createColorGetter(token), stroke: createColorGetter(token) },
  });
  return {
    width: element.clientWidth,
    height: element.clientHeight,
    legend: { show: false },
    cursor: { show: false },
    padding: [8, 16, 0, 0],
    scales: { x: { time: false }, y: { range: (_plot, _min, max) => [0, Math.max(max, 1) * 1.15] } },
    axes: [
      {
        ...axisOptions,
        size: 22,
        space: 70,
        incrs: TICK_INTERVALS_SECONDS,
        grid: { show: false },
        values: (_plot, ticks) => ticks.map((seconds) => format.duration(seconds * 1000)),
      },
      {
        ...axisOptions,
        size: 44,
        grid: { stroke: createColorGetter('border'), width: 1 },
        values: (_plot, ticks) => ticks.map(format.compact),
      },
    ],
    series: [
      {},
      {
        stroke: createColorGetter('accent'),
        fill: () => `rgb(from ${resolveColorToken(element, 'accent')} r g b / 0.12)`,
        width: 1.5,
        points: { show: false },
      },
      createMarkerSeries('danger'),
      createMarkerSeries('warning'),
    ],
  };
}

function Chart({ points, label }: { points: ThroughputPoint[]; label: string }) {
  const format = useFormat();
  const theme = useApp((state) => state.preferences.theme);
  const containerRef = useRef<HTMLDivElement>(null);
  const plotRef = useRef<uPlot>(undefined);

  useEffect(() => {
    const element = containerRef.current!;
    const chart = (plotRef.current = new uPlot(buildChartOptions(element, format), [[], [], [], []], element));
    const observer = new ResizeObserver(() =>
      chart.setSize({ width: element.clientWidth, height: element.clientHeight }),
    );
    observer.observe(element);
    return () => {
      observer.disconnect();
      chart.destroy();
    };
  }, [format, theme]);

  useEffect(() => {
    const getMarkerValues = (predicate: (point: ThroughputPoint) => boolean) =>
      points.map((point) => (predicate(point) ? point.rowsPerSecond : null));
    plotRef.current?.setData([
      points.map((point) => point.seconds),
      points.map((point) => point.rowsPerSecond),
      getMarkerValues((point) => point.retries > point.throttled),
      getMarkerValues((point) => point.throttled > 0),
    ]);
  }, [points, format, theme]);

  return <div ref={containerRef} className="chart" role="img" aria-label={label} />;
}
