<!-- @component A passage that a search matched. -->
<script lang="ts">
  import { nearMatch, pieces } from '../lib/matches';

  const { text }: { text: string } = $props();
</script>

{#each pieces(nearMatch(text)) as piece, at (at)}{#if piece.matched}<mark>
      {piece.text}
    </mark>{:else}{piece.text}{/if}{/each}
