<!-- @component What Recall itself spent on learning notes. Absent until it has run. -->
<script lang="ts">
  import Loaded from '../../components/Loaded.svelte';
  import { call } from '../../lib/backend';
  import { dateAndTime, dollars, fromLocal } from '../../lib/format';
  import { runCost, runOutcome } from '../../lib/memory';
  import { t } from '../../lib/messages';
  import { Query } from '../../lib/query.svelte';
  import Section from '../Section.svelte';

  const SHOWN = 7;
  /** Several a day for the longest period. */
  const COUNTED = 1000;

  const { since }: { since: string } = $props();
  const reports = new Query([], () => call('dreams', { limit: COUNTED }));
</script>

<Loaded query={reports}>
  {#snippet children(all)}
    {const runs = $derived(all.filter((run) => run.started_at >= fromLocal(since)))}
    {const billed = $derived(runs.reduce((sum, run) => sum + run.spending.usd, 0))}
    {#if runs.length > 0}
      <Section title={t('nightly-runs')} note={t('nightly-billed', { cost: dollars(billed), count: runs.length })}>
        <ul class="card divided">
          {#each runs.slice(0, SHOWN) as run, at (at)}
            <li class="row">
              <span class="figure">{dateAndTime(run.started_at)}</span>
              <span class="muted clip grow">{runOutcome(run)}</span>
              <span class="detail clip">{run.model}</span>
              <span class="cost figure">{runCost(run.spending)}</span>
            </li>
          {/each}
        </ul>
      </Section>
    {/if}
  {/snippet}
</Loaded>

<style>
  .card > li {
    gap: 16px;
    padding-block: 7px;
  }

  .cost {
    min-width: 56px;
  }
</style>
