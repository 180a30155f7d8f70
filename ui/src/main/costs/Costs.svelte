<!-- @component What the chats would cost at list prices: by day, by chat, and by whether the work was committed. -->
<script lang="ts">
  import ChartColumn from '@lucide/svelte/icons/chart-column';

  import Loaded from '../../components/Loaded.svelte';
  import NothingYet from '../../components/NothingYet.svelte';
  import Segmented from '../../components/Segmented.svelte';
  import { dailyCost, lastDays, spent } from '../../lib/cost';
  import { compact, dollars, dotted, inList } from '../../lib/format';
  import { t } from '../../lib/messages';
  import { Query } from '../../lib/query.svelte';
  import type { CostBy } from '../../lib/types';
  import Page from '../Page.svelte';
  import CostChart from './CostChart.svelte';
  import DearestChats from './DearestChats.svelte';
  import NightlyRuns from './NightlyRuns.svelte';
  import PlanLimits from './PlanLimits.svelte';
  import { toSeries } from './series';
  import Shipped from './Shipped.svelte';

  let length = $state(30);
  let split = $state<CostBy>('agent');
  const since = $derived(lastDays(length)[0] ?? '');
  const daily = new Query(['chats'], () => dailyCost(lastDays(length), split));
</script>

<Page title={t('view-costs')} subtitle={t('costs-text')}>
  {#snippet controls()}
    <Segmented
      label={t('period')}
      choices={[7, 30, 90].map((count): [number, string] => [count, t('days', { count })])}
      bind:value={length}
    />
  {/snippet}
  <PlanLimits />
  <Loaded query={daily}>
    {#snippet children({ days, report: { rows, total, unpriced, chats_without_usage: unknown } })}
      {#if rows.length === 0}
        <NothingYet
          icon={ChartColumn}
          title={unknown > 0 ? t('cost-unknown') : t('nothing-spent')}
          text={unknown > 0 ? t('cost-unknown-text') : t('nothing-spent-text')}
        />
      {:else}
        {const series = $derived(toSeries(days))}
        <section class="card stack" aria-label={t('daily-cost')}>
          <header class="row">
            <div class="grow">
              <p class="total">{spent(total)}</p>
              <p class="detail clip">
                {dotted(
                  t('cost-a-day', { cost: dollars((total.usd ?? 0) / days.length) }),
                  t('tokens-in', { tokens: compact(total.input + total.cache_read + total.cache_write) }),
                  t('tokens-out', { tokens: compact(total.output) }),
                )}
              </p>
            </div>
            <Segmented
              label={t('split-by')}
              choices={[
                ['agent', t('agent')],
                ['model', t('model')],
                ['project', t('project')],
              ]}
              bind:value={split}
            />
          </header>
          <CostChart days={days.map(({ day }) => day)} {series} />
          <ul class="legend">
            {#each series as { name, colour, total } (colour)}
              <li class="row">
                <span class="swatch" style:background="var({colour})"></span>
                <span class="clip" title={name}>{name}</span>
                <span class="muted figure">{dollars(total)}</span>
              </li>
            {/each}
          </ul>
          {#if unknown > 0}
            <p class="detail wrap">{t('uncounted-chats', { count: unknown })}</p>
          {/if}
          {#if unpriced.length > 0}
            <p class="detail wrap">
              {t('uncounted-models', { models: inList(unpriced) })}
            </p>
          {/if}
        </section>
        <div class="columns">
          <DearestChats {since} />
          <Shipped {since} />
        </div>
      {/if}
    {/snippet}
  </Loaded>
  <NightlyRuns {since} />
</Page>

<style>
  section {
    gap: 14px;
    padding: 14px 18px 16px;
  }

  .total {
    font-size: 26px;
    font-weight: 650;
    letter-spacing: -0.02em;
    line-height: 1.25;
  }

  .legend {
    display: flex;
    flex-wrap: wrap;
    gap: 4px 20px;
    font-size: 12px;
  }

  .legend li {
    gap: 6px;
    max-width: 280px;
  }

  .swatch {
    flex: none;
    width: 9px;
    height: 9px;
    border-radius: 2px;
  }

  .columns {
    display: grid;
    grid-template-columns: minmax(0, 3fr) minmax(0, 2fr);
    align-items: start;
    gap: 20px;
  }
</style>
