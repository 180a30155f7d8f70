<!-- @component Each account's meters. A window that needs watching also names the chat that uses most of it. -->
<script lang="ts">
  import Meter from '../components/Meter.svelte';
  import { call, on } from '../lib/backend';
  import { now } from '../lib/clock.svelte';
  import { ago, dotted, length } from '../lib/format';
  import { groupBy } from '../lib/group';
  import { used, warning, windowName } from '../lib/limits';
  import { t } from '../lib/messages';
  import { Query } from '../lib/query.svelte';
  import { rootTitle } from '../lib/status';
  import type { Limit } from '../lib/types';

  const { limits }: { limits: Limit[] } = $props();
  // Adding up the chats is too much work for every change.
  const detailed = new Query([], () => call('limits'));
  $effect(() => on('popover_opened', () => void detailed.refresh()));

  function heaviest({ root, window_minutes }: Limit): string | undefined {
    const [chat] = detailed.value?.find((it) => it.root === root && it.window_minutes === window_minutes)?.chats ?? [];
    return chat && t('limit-heaviest', { title: chat.title });
  }
</script>

<section aria-label={t('plan-limits')}>
  {#each groupBy(limits, (limit) => limit.root) as [root, windows] (root)}
    <button class="pressable" data-stop onclick={() => call('open_main', { destination: { view: 'costs' } })}>
      {#each windows as limit, at (limit.window_minutes)}
        {const caution = $derived(warning(limit, now()))}
        {#if at === 0}
          <span class="account row">
            <strong class="clip grow">{rootTitle(limit)}</strong>
            <span class="detail figure">{t('limit-as-of', { ago: ago(limit.seen_at, now()) })}</span>
          </span>
        {/if}
        <span class="detail">{windowName(limit)}</span>
        <Meter {limit} />
        <span class="figure {limit.pressure}">{limit.pressure === 'reached' ? t('limit-reached') : used(limit)}</span>
        <span class="detail figure">{t('resets-in', { length: length(limit.resets_at - now()) })}</span>
        {#if caution && limit.pressure !== 'reached'}
          {const text = $derived(dotted(caution, heaviest(limit)))}
          <span class="warning clip" title={text}>{text}</span>
        {/if}
      {/each}
    </button>
  {/each}
</section>

<style>
  section {
    flex: none;
    max-height: 180px;
    padding: 3px 0;
    overflow-y: auto;
    border-top: 1px solid var(--line);
  }

  button {
    display: grid;
    grid-template-columns: 48px 1fr 50px 124px;
    align-items: center;
    gap: 0 6px;
    padding: 4px 16px;
    font-size: var(--small);
    line-height: 17px;
    white-space: nowrap;
  }

  .account,
  .warning {
    grid-column: 1 / -1;
  }

  strong {
    font-size: 12px;
    font-weight: 600;
  }

  .warning {
    color: var(--watch);
  }

  .reached {
    color: var(--act);
  }
</style>
