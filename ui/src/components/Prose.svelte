<!-- @component One of the engine's sentences, which set commands between backticks. -->
<script lang="ts">
  import { sentence } from '../lib/format';

  const { text }: { text: string } = $props();
</script>

{#each sentence(text).split('`') as part, at (at)}{#if at % 2}<code>{part}</code>{:else}{part}{/if}{/each}

<style>
  /* A command that fits on a line is not split over two. */
  code {
    display: inline-block;
    max-width: 100%;
    font-size: 0.92em;
  }
</style>
