<!-- @component A message with parts from `lib/marks`. Nothing else in it is markup. -->
<script lang="ts">
  import { stretches } from '../lib/marks';

  const { text: message }: { text: string } = $props();
</script>

{#each stretches(message) as { tag, text }, at (at)}
  {#if tag}<svelte:element this={tag}>{text}</svelte:element>{:else}{text}{/if}
{/each}
