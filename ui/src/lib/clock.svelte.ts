// The time, as state, so that "5 min ago" ages by itself.
import { createSubscriber } from 'svelte/reactivity';

const TICK_MS = 20_000;

const subscribe = createSubscriber((update) => {
  const timer = setInterval(update, TICK_MS);
  return () => clearInterval(timer);
});

/** Unix seconds. */
export function now(): number {
  subscribe();
  return Date.now() / 1000;
}
