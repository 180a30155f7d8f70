<!-- @component Today's cost, the roots, and the way to everything else. It never changes height. -->
<script lang="ts">
  import Pause from '@lucide/svelte/icons/pause';
  import Settings from '@lucide/svelte/icons/settings';

  import Badge from '../components/Badge.svelte';
  import Bars from '../components/Bars.svelte';
  import Marked from '../components/Marked.svelte';
  import { call, on } from '../lib/backend';
  import { dailyCost, lastDays, spentInAll } from '../lib/cost';
  import { dollars, inList, monthAndDay, sentence, shortDay, timeOrDate } from '../lib/format';
  import { strong } from '../lib/marks';
  import { t } from '../lib/messages';
  import { progressQuery, rootsQuery } from '../lib/queries';
  import { Query } from '../lib/query.svelte';
  import { ROOT_STATES, rootTitle } from '../lib/status';
  import type { Destination, Glance } from '../lib/types';

  const { glance }: { glance: Query<Glance> } = $props();
  const week = new Query(['chats'], () => dailyCost(lastDays(7)));
  const today = new Query(['chats'], () => dailyCost(lastDays(1)));
  const roots = rootsQuery();
  const progress = progressQuery();
  const agents = $derived(
    roots.value?.filter((row) => row.agent !== null && ROOT_STATES[row.state].tone !== 'plain') ?? [],
  );
  const ailing = $derived(roots.value?.filter((row) => ['watch', 'act'].includes(ROOT_STATES[row.state].tone)) ?? []);

  $effect(() => on('popover_opened', () => void Promise.all([week.refresh(), today.refresh(), roots.refresh()])));

  function open(destination: Destination): void {
    void call('open_main', { destination });
  }
</script>

<footer>
  <button class="cost row pressable" data-stop onclick={() => open({ view: 'costs' })}>
    {#if week.value && today.value}
      {const { days, report } = $derived(week.value)}
      <span class="grow">
        <span class="clip"><Marked text={t('cost-today', { cost: strong(spentInAll(today.value.report)) })} /></span>
        <span class="detail clip">
          {report.unpriced.length > 0
            ? t('cost-week-unpriced', { cost: spentInAll(report) })
            : t('cost-week', { cost: spentInAll(report) })}
        </span>
      </span>
      <Bars
        label={t('cost-week-chart')}
        bars={days.map(({ day, usd }) => ({
          value: usd,
          title: usd
            ? t('cost-of-day', { day: shortDay(day), cost: dollars(usd) })
            : t('cost-of-day-unknown', { day: shortDay(day) }),
        }))}
      />
    {:else}
      <span class="muted">{week.error ? t('cost-unreadable') : t('cost')}</span>
    {/if}
  </button>
  <button class="roots row pressable" data-stop onclick={() => open({ view: 'roots' })}>
    <span class="clip grow muted">
      {inList(agents.map(rootTitle)) || (roots.value ? t('no-agent-connected') : t('view-roots'))}
    </span>
    {#if progress.value}
      <Badge
        text={t('indexing-percent', {
          percent: Math.floor((100 * progress.value.bytes_done) / (progress.value.bytes || 1)),
        })}
      />
    {:else if ailing[0]}
      <Badge
        tone="watch"
        text={ailing.length > 1
          ? t('roots-ailing', { count: ailing.length })
          : t('root-ailing', { root: rootTitle(ailing[0]), state: ROOT_STATES[ailing[0].state].text })}
      />
    {:else if agents.length > 0}
      <Badge tone="good" text={sentence(ROOT_STATES.connected.text)} />
    {/if}
  </button>
  <div class="actions row">
    <button class="button quiet" data-stop onclick={() => open({ view: 'now' })}>{t('open-recall')}</button>
    <span class="grow"></span>
    {#if glance.value?.paused}
      {const until = $derived(glance.value.paused_until)}
      {const now = $derived(glance.value.status.generated_at)}
      <Badge
        tone="watch"
        text={until ? t('paused-until', { time: timeOrDate(until, now, monthAndDay) }) : t('paused')}
      />
      <button class="button quiet" onclick={() => glance.after(call('unpause'))}>{t('unpause')}</button>
    {:else}
      <button
        class="button quiet"
        aria-label={t('pause-for-an-hour')}
        title={t('pause-hint')}
        onclick={() => glance.after(call('pause', { length: '1h' }))}
      >
        <Pause />
      </button>
    {/if}
    <button
      class="button quiet"
      aria-label={t('view-settings')}
      title={t('view-settings')}
      onclick={() => open({ view: 'settings' })}
    >
      <Settings />
    </button>
  </div>
</footer>

<style>
  footer {
    flex: none;
    border-top: 1px solid var(--line);
  }

  .cost {
    height: 48px;
    padding: 2px 16px 0;
  }

  .roots {
    height: 30px;
    padding: 0 16px;
    font-size: 12px;
  }

  .actions {
    gap: 2px;
    padding: 3px 8px;
    border-top: 1px solid var(--line);
    background: var(--sunken);
  }
</style>
