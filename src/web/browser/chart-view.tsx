import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import uPlot from 'uplot';
import type { Chart } from '../charts/chart.js';
import { drawChart } from '../charts/draw-chart.js';

// The chart code is shared with the report, where uPlot is a script of its own.
Object.assign(globalThis, { uPlot });

const LEGEND_PX = 28;

/** It is drawn anew when `chart` is another object, so keep that in a memo. */
export function ChartView({ chart, label }: { chart: Chart; label: string }): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = box.current as HTMLDivElement;
    const size = (): { width: number; height: number } => ({
      width: element.clientWidth,
      height: element.clientHeight - LEGEND_PX,
    });
    const plot = drawChart(element as never, chart, size().width, size().height);
    const resizer = new ResizeObserver(() => {
      if (size().width !== plot.width || size().height !== plot.height) plot.setSize(size());
    });
    resizer.observe(element);
    return () => {
      resizer.disconnect();
      plot.destroy();
    };
  }, [chart]);
  return <div class="chart" ref={box} role="img" aria-label={label} />;
}
