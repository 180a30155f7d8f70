<!-- @component Says that Recall is paused, for as long as it is. -->
<script lang="ts">
  import { call } from '../lib/backend';
  import { timeOrDate } from '../lib/format';
  import { t } from '../lib/messages';
  import type { Query } from '../lib/query.svelte';
  import type { Glance } from '../lib/types';

  const { glance }: { glance: Query<Glance> } = $props();
</script>

{#if glance.value?.paused}
  {const until = $derived(glance.value.paused_until)}
  <div class="paused" role="status">
    <strong>
      {until ? t('paused-until', { time: timeOrDate(until, glance.value.status.generated_at) }) : t('paused')}
    </strong>
    <p class="detail">{t('paused-text')}</p>
    <button class="link" onclick={() => glance.after(call('unpause'))}>{t('unpause')}</button>
  </div>
{/if}

<style>
  .paused {
    padding: 8px 10px;
    border-radius: 8px;
    background: var(--watch-tint);
  }
</style>
