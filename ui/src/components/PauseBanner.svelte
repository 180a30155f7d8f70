<!-- @component Says that Recall is paused, for as long as it is. -->
<script lang="ts">
  import { call } from '../lib/backend';
  import { timeOrDate } from '../lib/format';
  import type { Query } from '../lib/query.svelte';
  import type { Glance } from '../lib/types';

  const { glance }: { glance: Query<Glance> } = $props();
</script>

{#if glance.value?.paused}
  {const until = $derived(glance.value.paused_until)}
  <div class="paused" role="status">
    <strong>Paused{until ? ` until ${timeOrDate(until, glance.value.status.generated_at)}` : ''}</strong>
    <p class="detail">Chats are not being stored.</p>
    <button class="link" onclick={() => glance.after(call('unpause'))}>Resume</button>
  </div>
{/if}

<style>
  .paused {
    padding: 8px 10px;
    border-radius: 8px;
    background: var(--watch-tint);
  }
</style>
