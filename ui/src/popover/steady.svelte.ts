// Keeps rows from moving under the pointer.
import { untrack } from 'svelte';

/** Follows `source`, except that while the pointer is over the rows it holds back a value with another layout. */
export class Steady<T> {
  value = $state.raw<T>();
  pointing = $state(false);

  #source: () => T | undefined;
  #layout: (value: T) => string;

  constructor(source: () => T | undefined, layout: (value: T) => string) {
    this.#source = source;
    this.#layout = layout;
    $effect(() => {
      const next = source();
      const shown = untrack(() => this.value);
      if (!this.pointing || !this.#moves(shown, next)) this.value = next;
    });
  }

  get isBehind(): boolean {
    return this.#moves(this.value, this.#source());
  }

  /** For a change that the person asked for. */
  catchUp(): void {
    this.value = this.#source();
  }

  #moves(shown: T | undefined, next: T | undefined): boolean {
    return shown !== undefined && next !== undefined && this.#layout(shown) !== this.#layout(next);
  }
}
