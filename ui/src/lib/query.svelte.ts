// A view of the engine that keeps itself current.
import { tick } from 'svelte';

import { asApiError, on } from './backend';
import { t } from './messages';
import { attempt } from './notices.svelte';
import type { ApiError, Topic } from './types';

const POLL_MS = 2000;
const OUTDATED: ApiError = {
  kind: 'refused',
  message: t('outdated'),
  cause: t('outdated-cause'),
  hint: t('outdated-hint'),
};

/**
 * Fetches again when state that `fetch` reads changes, or when the engine says that one of `topics` did.
 * The last answer stays until the next arrives, so nothing flashes. Make it while a component starts.
 */
export class Query<T> {
  value = $state.raw<T>();
  error = $state.raw<ApiError>();

  #fetch: () => Promise<T>;
  #latest = 0;
  #busy = false;
  #outdated = false;
  #running = Promise.resolve();

  constructor(topics: Topic[], fetch: () => Promise<T>) {
    this.#fetch = fetch;
    $effect(() => void this.refresh());
    // A wrong line in config.toml fails most views, and they come back when it is corrected.
    const isStale = (topic: Topic): boolean => topics.includes(topic) || (topic === 'settings' && Boolean(this.error));
    $effect(() => on('changed', (topic) => isStale(topic) && this.#follow()));
  }

  refresh(): Promise<void> {
    return (this.#running = this.#run());
  }

  /** Resolves when the page shows the answer to all that has been typed so far. */
  async settled(): Promise<void> {
    await tick();
    for (let awaited; awaited !== this.#running;) await (awaited = this.#running);
    await tick();
  }

  /**
   * For a plan that is about to be applied. It rejects if the plan is no longer the one on screen, and shows the new one.
   * `essence` picks what the person agrees to, and `shown` is what they saw when they did.
   */
  async confirm(essence: (value: T) => unknown = (value) => value, shown = this.value): Promise<void> {
    const latest = await this.#fetch();
    if (shown !== undefined && JSON.stringify(essence(shown)) === JSON.stringify(essence(latest))) return;
    this.value = latest;
    throw OUTDATED;
  }

  async #run(): Promise<void> {
    const turn = ++this.#latest;
    this.#busy = true;
    const outcome = await this.#fetch().then(
      (value) => ({ value, error: undefined }),
      (thrown: unknown) => ({ value: undefined, error: asApiError(thrown) }),
    );
    if (turn !== this.#latest) return;
    this.value = outcome.value;
    this.error = outcome.error;
    this.#busy = false;
    if (this.#outdated) this.#follow();
  }

  /** Waits for an action that changes this view, shows its error if it fails, and fetches again. */
  async after(action: Promise<unknown>): Promise<void> {
    await attempt(action);
    await this.refresh();
  }

  /** Also fetches on a timer, for what the engine does not watch, such as an agent's own settings. */
  polled(everyMs = POLL_MS): this {
    $effect(() => {
      const timer = setInterval(() => document.hidden || this.#follow(), everyMs);
      return () => clearInterval(timer);
    });
    return this;
  }

  /** A burst of changes costs one fetch now and one after it. */
  #follow(): void {
    this.#outdated = this.#busy;
    if (!this.#busy) void this.refresh();
  }
}
