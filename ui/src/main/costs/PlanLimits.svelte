<!-- @component Each account's windows, with their pace and the chats that use most. -->
<script lang="ts">
  import Loaded from '../../components/Loaded.svelte';
  import Meter from '../../components/Meter.svelte';
  import { call } from '../../lib/backend';
  import { now } from '../../lib/clock.svelte';
  import { ago, dateAndTime, length } from '../../lib/format';
  import { groupBy } from '../../lib/group';
  import { used, warning, windowName } from '../../lib/limits';
  import { t } from '../../lib/messages';
  import { Query } from '../../lib/query.svelte';
  import { rootTitle } from '../../lib/status';
  import { go } from '../navigation.svelte';
  import Section from '../Section.svelte';

  const limits = new Query(['chats', 'live'], () => call('limits'));
</script>

<Loaded query={limits}>
  {#snippet children(all)}
    {#each groupBy(all, (limit) => limit.root) as [root, windows] (root)}
      {const [first] = $derived(windows)}
      {#if first}
        <Section
          title={t('plan-of', { root: rootTitle(first) })}
          note={t('limit-as-of', { ago: ago(first.seen_at, now()) })}
        >
          <div class="card windows">
            {#each windows as limit (limit.window_minutes)}
              {const caution = $derived(warning(limit, now()))}
              <div class="stack">
                <div class="row">
                  <strong class="grow">{t('limit-used', { window: windowName(limit), percent: used(limit) })}</strong>
                  <span class="detail figure" title={dateAndTime(limit.resets_at)}>
                    {t('resets-in', { length: length(limit.resets_at - now()) })}
                  </span>
                </div>
                <Meter {limit} />
                <p class={['detail', caution && 'warning']}>{caution ?? t('limit-room')}</p>
                {#each limit.chats as { chat_id: chat, title, percent } (chat)}
                  <button class="row pressable" onclick={() => go({ view: 'chats', chat })}>
                    <span class="clip grow" {title}>{title}</span>
                    <span class="detail figure">{t('limit-share', { percent })}</span>
                  </button>
                {/each}
              </div>
            {/each}
          </div>
        </Section>
      {/if}
    {/each}
  {/snippet}
</Loaded>

<style>
  .windows {
    display: grid;
    grid-auto-columns: minmax(0, 1fr);
    grid-auto-flow: column;
    gap: 32px;
    padding: 12px 18px;
  }

  .stack {
    gap: 4px;
  }

  .warning {
    color: var(--watch);
  }
</style>
