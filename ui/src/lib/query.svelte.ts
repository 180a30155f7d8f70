// A view of the engine that keeps itself current.
import { asApiError, on } from './backend';
import { attempt } from './notices.svelte';
import type { ApiError, Topic } from './types';

const POLL_MS = 2000;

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

  constructor(topics: Topic[], fetch: () => Promise<T>) {
    this.#fetch = fetch;
    $effect(() => void this.refresh());
    // A wrong line in config.toml fails most views, and they come back when it is corrected.
    const isStale = (topic: Topic): boolean => topics.includes(topic) || (topic === 'settings' && Boolean(this.error));
    $effect(() => on('changed', (topic) => isStale(topic) && this.#follow()));
  }

  async refresh(): Promise<void> {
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
  polled(): this {
    $effect(() => {
      const timer = setInterval(() => document.hidden || this.#follow(), POLL_MS);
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
