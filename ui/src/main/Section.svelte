<script lang="ts">
  import type { Snippet } from 'svelte';

  const { title, note, children }: { title: string; note?: string; children: Snippet } = $props();
</script>

<section class="stack" aria-label={title}>
  <header class="row">
    <h2 class="clip">{title}</h2>
    {#if note}<span class="detail clip grow" title={note}>{note}</span>{/if}
  </header>
  {@render children()}
</section>

<style>
  header {
    align-items: baseline;
  }
</style>
