import { expect, test } from 'vitest';

import { runCost } from './memory';

test('a run that no one billed shows its calls, and any other its dollars', () => {
  const cost = (calls: number, unbilled_calls: number, usd: number): string =>
    runCost({ calls, unbilled_calls, usd, input_tokens: 0, output_tokens: 0 });
  expect([cost(12, 12, 0), cost(12, 4, 0.25), cost(1, 0, 0.001)]).toEqual(['12 calls', '$0.25', '<$0.01']);
});
