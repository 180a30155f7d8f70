import { expect, test } from 'vitest';

import { toSeries } from './series';

test('the cheapest series are drawn as one, and no cost is lost', () => {
  const parts = [1, 2, 3, 4, 5, 6, 7].map((usd) => ({ key: `k${usd}`, label: `Project ${usd}`, usd }));
  const series = toSeries([
    { day: '2026-12-01', usd: 28, parts },
    { day: '2026-12-02', usd: 0, parts: [] },
  ]);
  expect(series.map(({ total }) => total)).toEqual([7, 6, 5, 4, 3, 3]);
  expect(series.at(-1)).toEqual({ name: '2 others', total: 3, colour: '--series-6', usd: [3, 0] });
});
