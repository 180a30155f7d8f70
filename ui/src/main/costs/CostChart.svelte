<!-- @component Daily cost as stacked bars. The legend under it gives the totals as text. -->
<script lang="ts">
  import { BarController, BarElement, CategoryScale, Chart, type ChartOptions, LinearScale, Tooltip } from 'chart.js';
  import { MediaQuery } from 'svelte/reactivity';

  import { dollars, shortDay } from '../../lib/format';
  import { t } from '../../lib/messages';
  import type { Series } from './series';

  interface Props {
    days: string[];
    series: Series[];
  }

  Chart.register(BarController, BarElement, CategoryScale, LinearScale, Tooltip);

  const { days, series }: Props = $props();
  const dark = new MediaQuery('prefers-color-scheme: dark');
  const token = (name: string): string => getComputedStyle(document.body).getPropertyValue(name);
  let chart = $state.raw<Chart<'bar'>>();

  function options(): ChartOptions<'bar'> {
    const ticks = { color: token('--muted'), font: { family: token('--sans'), size: 11 } };
    const axis = { stacked: true, border: { display: false } };
    const amount = (usd: number | string): string => dollars(Number(usd)).replace(/\.00$/, '');
    return {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: 'index', intersect: false },
      scales: {
        x: { ...axis, grid: { display: false }, ticks: { ...ticks, maxRotation: 0, maxTicksLimit: 8 } },
        y: { ...axis, grid: { color: token('--line') }, ticks: { ...ticks, maxTicksLimit: 5, callback: amount } },
      },
      plugins: {
        tooltip: {
          boxPadding: 4,
          filter: (item) => Boolean(item.parsed.y),
          callbacks: { label: (item) => `${item.dataset.label}  ${dollars(item.parsed.y ?? 0)}` },
        },
      },
    };
  }

  function mount(canvas: HTMLCanvasElement): () => void {
    // The first size is taken here, and by default it is half the width in height.
    const mounted = new Chart(canvas, { type: 'bar', data: { datasets: [] }, options: options() });
    chart = mounted;
    return () => mounted.destroy();
  }

  $effect(() => {
    // A canvas does not follow the theme by itself.
    void dark.current;
    if (!chart) return;
    chart.options = options();
    chart.data.labels = days.map(shortDay);
    chart.data.datasets = series.map(({ name, usd, colour }) => ({
      label: name,
      data: usd,
      backgroundColor: token(colour),
      borderRadius: 2,
      maxBarThickness: 44,
    }));
    chart.update();
  });
</script>

<div role="img" aria-label={t('daily-cost-chart')}><canvas {@attach mount}></canvas></div>

<style>
  div {
    position: relative;
    height: 220px;
  }
</style>
