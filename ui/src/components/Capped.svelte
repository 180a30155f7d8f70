<!-- @component The start of a list, and a link that shows more of it. -->
<script lang="ts" generics="T">
  import type { Snippet } from 'svelte';

  const AT_A_TIME = 50;

  interface Props {
    items: T[];
    first: number;
    /** Words the link for so many that are left. */
    rest: (count: number) => string;
    children: Snippet<[T[]]>;
  }

  const { items, first, rest, children }: Props = $props();
  let more = $state(0);
  const left = $derived(items.length - first - more);
</script>

{@render children(items.slice(0, first + more))}
{#if left > 0}
  <button type="button" class="link" onclick={() => (more += AT_A_TIME)}>{rest(left)}</button>
{/if}

<style>
  button {
    align-self: flex-start;
    margin: var(--more-inset, 0);
    font-size: var(--small);
  }
</style>
