<script lang="ts" module>
  import type { Remedy } from '../lib/types';

  export type RootAction = Remedy | 'uninstall';
</script>

<script lang="ts">
  import TriangleAlert from '@lucide/svelte/icons/triangle-alert';

  import Badge from '../components/Badge.svelte';
  import Path from '../components/Path.svelte';
  import Prose from '../components/Prose.svelte';
  import { tilde } from '../lib/about';
  import { now } from '../lib/clock.svelte';
  import { reworded } from '../lib/engine';
  import { ago, dotted, sentence, withoutFlags } from '../lib/format';
  import { t } from '../lib/messages';
  import { copy } from '../lib/notices.svelte';
  import { hasEntries, ROOT_STATES, rootTitle } from '../lib/status';
  import { AGENT_TITLES, type DoctorRow } from '../lib/types';

  const REMEDIES: Record<Remedy, string> = { install: t('connect-ask'), repoint: t('repoint-ask') };

  const { row, onaction }: { row: DoctorRow; onaction: (action: RootAction) => void } = $props();
  const title = $derived(rootTitle(row));
  const facts = $derived(
    dotted(
      t('chat-count', { count: row.chats }),
      row.indexed_at !== null && t('root-indexed', { ago: ago(row.indexed_at, now()) }),
      row.account,
      row.retention_limit_days !== null && t('root-retention', { count: row.retention_limit_days }),
    ),
  );
</script>

<article class="card divided" aria-label={title}>
  <header class="row">
    <div class="grow">
      <h2 class="row">
        <span class="clip">{title}</span><Badge
          tone={ROOT_STATES[row.state].tone}
          text={sentence(ROOT_STATES[row.state].text)}
        />
      </h2>
      <div class="where detail"><Path path={tilde(row.path)} /><span class="figure">· {facts}</span></div>
    </div>
    {#if row.state === 'skipped'}
      <button class="button" aria-label={t('connect-root', { root: title })} onclick={() => onaction('install')}>
        {t('connect-ask')}
      </button>
    {/if}
    {#if hasEntries(row)}
      <button
        class="button quiet"
        aria-label={t('disconnect-root', { root: title })}
        onclick={() => onaction('uninstall')}
      >
        {t('disconnect-ask')}
      </button>
    {/if}
  </header>
  {#if row.reason}
    {const reason = $derived(reworded(withoutFlags(row.reason)))}
    <p class="muted wrap"><Prose text={hasEntries(row) ? t('root-entries-stay', { reason }) : reason} /></p>
  {/if}
  {#each row.problems as { message, remedy, action }, at (at)}
    {const command = $derived(/`([^`]+)`/.exec(remedy)?.[1])}
    <div class="problem row">
      <TriangleAlert />
      <div class="grow wrap">
        <p><Prose text={reworded(message)} /></p>
        {#if !action}<p class="detail"><Prose text={reworded(remedy)} /></p>{/if}
      </div>
      {#if action}
        <button
          class="button primary"
          aria-label={t('remedy-for', { remedy: REMEDIES[action], root: title })}
          onclick={() => onaction(action)}
        >
          {REMEDIES[action]}
        </button>
      {:else if command}
        <button class="button" title={command} onclick={() => copy(command, t('copied', { text: `\`${command}\`` }))}>
          {t('copy-command')}
        </button>
      {/if}
    </div>
  {/each}
  {#each row.hooks as { agent, calls, mean_ms, slowest_ms } (agent)}
    <p class="row">
      <span class="grow">{t('hooks-of', { agent: AGENT_TITLES[agent] })}</span>
      <span class="muted figure">
        {t('hook-times', { count: calls, mean: String(mean_ms), slowest: String(slowest_ms) })}
      </span>
    </p>
  {/each}
</article>

<style>
  .where {
    display: flex;
    gap: 4px;
  }

  .problem {
    gap: 10px;
  }

  .problem > :global(svg) {
    color: var(--watch);
  }
</style>
