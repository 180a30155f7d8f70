<!-- @component A sentence in which backticks mark names. Nothing else in it is markup. -->
<script lang="ts">
  const { text }: { text: string } = $props();
</script>

{#each text.split('`') as part, at (at)}{#if at % 2}<code>{part}</code>{:else}{part}{/if}{/each}
