<!-- @component The last run and the next, or the way to a first one. -->
<script lang="ts">
  import Badge from '../../components/Badge.svelte';
  import Dialog from '../../components/Dialog.svelte';
  import Prose from '../../components/Prose.svelte';
  import { call } from '../../lib/backend';
  import { now } from '../../lib/clock.svelte';
  import { ask } from '../../lib/dialogs';
  import { reworded } from '../../lib/engine';
  import { ago, dotted, sentences } from '../../lib/format';
  import { runCost, runLimit, runOutcome } from '../../lib/memory';
  import { t } from '../../lib/messages';
  import { announce, attempt } from '../../lib/notices.svelte';
  import type { ModelStatus, ModelView } from '../../lib/types';
  import ModelDialog from './ModelDialog.svelte';

  const { status, onchanged }: { status: ModelStatus; onchanged: () => void } = $props();
  const { model, consolidate, nightly, is_running, last_run: run } = $derived(status);

  /** A run can take hours, so the dialog does not wait for it. */
  function start(): Promise<string> {
    void attempt(call('dream').then((report) => announce(runOutcome(report)))).then(onchanged);
    onchanged();
    return Promise.resolve(t('run-started'));
  }

  function askToRun(main: ModelView): void {
    const destinations = [...new Set([main.destination, (consolidate ?? main).destination])].map(reworded);
    const text = sentences(...destinations, t('learn-limit', { limit: runLimit(status) }));
    ask(Dialog, { title: t('learn-question'), text, verb: t('start'), act: start });
  }
</script>

<div class="card divided">
  <div class="row">
    {#if model}
      <div class="grow">
        <strong>{nightly ? t('learns-nightly', { time: nightly }) : t('learns-when-asked')}</strong>
        <p class="detail clip">{dotted(model.spec, t('run-limit', { limit: runLimit(status) }))}</p>
      </div>
      {#if is_running}
        <span role="status"><Badge tone="good" text={t('learning-now')} /></span>
      {:else}
        <button class="button" onclick={() => askToRun(model)}>{t('learn-now')}</button>
      {/if}
    {:else}
      <div class="grow">
        <strong>{t('no-model-chosen')}</strong>
        <p class="detail">{t('no-model-chosen-text')}</p>
      </div>
      <button class="button primary" onclick={() => ask(ModelDialog, { onchosen: onchanged })}>
        {t('choose-model')}
      </button>
    {/if}
  </div>
  {#if run}
    <div class="wrap">
      <p class="row">
        <span class="grow">{t('last-run', { ago: ago(run.ended_at, now()) })}</span>
        <span class="figure">{runCost(run.spending)}</span>
      </p>
      <p class="detail">{runOutcome(run)}</p>
      {#if run.stopped}<p class="detail warning"><Prose text={run.stopped.message} /></p>{/if}
      {#each Object.entries(run.failures) as [failure, times] (failure)}
        <p class="detail warning"><Prose text={t('run-failure', { failure, count: times })} /></p>
      {/each}
    </div>
  {/if}
</div>

<style>
  strong {
    font-weight: 500;
  }

  .warning {
    color: var(--watch);
  }
</style>
