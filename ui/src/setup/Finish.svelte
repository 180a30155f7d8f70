<!-- @component What is done, and what is still the person's to do. Each is ticked off when it happens. -->
<script lang="ts">
  import Circle from '@lucide/svelte/icons/circle';
  import CircleCheck from '@lucide/svelte/icons/circle-check';

  import act from '../../../icons/tray/act.png';
  import quiet from '../../../icons/tray/quiet.png';
  import watch from '../../../icons/tray/watch.png';
  import Problem from '../components/Problem.svelte';
  import Prose from '../components/Prose.svelte';
  import { reworded } from '../lib/engine';
  import { sentence, withoutFlags } from '../lib/format';
  import { t } from '../lib/messages';
  import { rootsQuery } from '../lib/queries';
  import { rootTitle } from '../lib/status';
  import type { SetupOutcome } from '../lib/types';

  const ICONS = [
    [quiet, t('all-quiet')],
    [watch, t('icon-watch')],
    [act, t('icon-act')],
  ];

  const { outcome }: { outcome: SetupOutcome } = $props();
  const roots = rootsQuery().polled();
  const chosen = $derived(outcome.applied.roots.filter((report) => report.outcome !== 'skipped'));
</script>

{#each [...outcome.problems, ...chosen.flatMap((report) => report.problems)] as error, at (at)}<Problem
    {error}
  />{/each}

{#if outcome.imported}
  <p>{t('imported', { count: outcome.imported.new_chats })}</p>
  {#each outcome.imported.warnings as warning, at (at)}<p class="detail wrap"><Prose text={warning} /></p>{/each}
{/if}

{#if chosen.length > 0}
  <ul class="card divided" aria-live="polite">
    {#each chosen as report (report.root)}
      {const row = $derived(roots.value?.find(({ root }) => root === report.root))}
      {const steps = $derived(report.outcome === 'failed' ? [] : (row?.problems ?? []))}
      {const done = $derived(row?.state === 'connected')}
      {const root = $derived(rootTitle(report))}
      <li class={['row', { done }]}>
        {#if done}<CircleCheck />{:else}<Circle />{/if}
        <div class="grow wrap">
          <strong>
            {done ? t('is-connected', { root }) : report.outcome === 'failed' ? t('is-not-connected', { root }) : root}
          </strong>
          {#if row?.reason}<p class="muted"><Prose text={reworded(withoutFlags(row.reason))} /></p>{/if}
          {#each steps as { message, remedy, action }, at (at)}
            {const next = $derived(action ? t('see-roots') : sentence(reworded(remedy)))}
            <p class="muted"><Prose text={t('step-left', { problem: reworded(message), remedy: next })} /></p>
          {/each}
        </div>
      </li>
    {/each}
  </ul>
  <p class="detail">{t('restart-chats')}</p>
{/if}

<section class="stack">
  <h3>{t('in-your-tray')}</h3>
  <div class="icons card">
    {#each ICONS as [icon, meaning] (icon)}
      <p class="stack"><img src={icon} alt="" width="22" height="22" />{meaning}</p>
    {/each}
  </div>
</section>

<style>
  .icons {
    display: flex;
    padding: 16px 8px 14px;
  }

  .icons p {
    flex: 1;
    align-items: center;
  }

  li {
    align-items: flex-start;
    gap: 10px;
  }

  li > :global(svg) {
    margin-top: 2px;
    color: var(--muted);
  }

  .done > :global(svg) {
    color: var(--good);
  }

  strong {
    font-weight: 500;
  }
</style>
