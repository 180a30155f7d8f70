<!-- @component Answers "does anything need me?", and finds a chat. Reading belongs in the main window. -->
<script lang="ts">
  import { tick } from 'svelte';

  import Loaded from '../components/Loaded.svelte';
  import Notices from '../components/Notices.svelte';
  import RestoreDialog from '../components/RestoreDialog.svelte';
  import SearchField from '../components/SearchField.svelte';
  import { call, on } from '../lib/backend';
  import { now } from '../lib/clock.svelte';
  import { ask, isAsking } from '../lib/dialogs';
  import { ago } from '../lib/format';
  import { steer } from '../lib/keyboard';
  import { t } from '../lib/messages';
  import { dismiss } from '../lib/notices.svelte';
  import { glanceQuery } from '../lib/queries';
  import { isStopped, lastWord } from '../lib/status';
  import type { Glance } from '../lib/types';
  import Activity from './Activity.svelte';
  import Footer from './Footer.svelte';
  import Limits from './Limits.svelte';
  import Results from './Results.svelte';
  import { Steady } from './steady.svelte';

  const glance = glanceQuery();
  const steady = new Steady(() => glance.value, layout);
  let typed = $state('');
  let results = $state<Results>();
  let field = $state<SearchField>();

  /** All that decides where the rows stand. */
  function layout({ status: { sessions, overlaps, lost, breaks, same_task }, approvals }: Glance): string {
    return JSON.stringify([
      lost.map((loss) => loss.snapshot),
      sessions
        .filter((chat) => chat.live)
        .map((chat) => [chat.id, chat.state === 'waiting', chat.waiting_for, isStopped(chat), !lastWord(chat)]),
      approvals.map((approval) => approval.id),
      overlaps.map((overlap) => [overlap.id, overlap.messages.length]),
      [breaks.length, same_task.length],
    ]);
  }

  async function showLatest(): Promise<void> {
    await glance.refresh();
    steady.catchUp();
  }

  $effect(() => {
    field?.focus();
    return on('popover_opened', () => {
      typed = '';
      steady.pointing = false;
      dismiss();
      field?.focus();
      void showLatest();
    });
  });

  function onkeydown(event: KeyboardEvent): void {
    if (isAsking()) return;
    if (event.key !== 'Escape') steer(event, document.body, () => tick().then(() => results?.settled()));
    else if (typed) typed = '';
    else void call('close_window');
  }
</script>

<svelte:window {onkeydown} />

<div class="popover">
  <header class="stack">
    <SearchField bind:this={field} bind:value={typed} />
    {#if steady.value && !typed.trim()}
      {const { headline, status } = $derived(steady.value)}
      <div class="headline row">
        <span class="light {status.level}"></span>
        <h1 class="clip grow" aria-live="polite" title={headline}>{headline}</h1>
        {#if steady.isBehind}
          <button class="link" onclick={showLatest}>{t('show-new')}</button>
        {:else if now() - status.generated_at >= 60}
          <span class="detail figure" title={t('last-looked')}>{ago(status.generated_at, now())}</span>
        {/if}
      </div>
    {/if}
  </header>
  <main onpointermove={() => (steady.pointing = true)} onpointerleave={() => (steady.pointing = false)}>
    {#if typed.trim()}
      <Results bind:this={results} query={typed.trim()} />
    {:else}
      <Loaded query={glance}>
        {#if steady.value}<Activity
            status={steady.value.status}
            approvals={steady.value.approvals}
            onreview={(id) => ask(RestoreDialog, { id, onrestored: showLatest })}
            onsettled={showLatest}
          />{/if}
      </Loaded>
    {/if}
  </main>
  {#if glance.value?.status.limits.length && !typed.trim()}<Limits limits={glance.value.status.limits} />{/if}
  <Footer {glance} />
</div>
<Notices />

<style>
  .popover {
    --problem-inset: 8px 12px;
    --more-inset: 4px 16px;
    display: flex;
    flex-direction: column;
    height: 100%;
    border: 1px solid var(--outline);
  }

  header {
    gap: 10px;
    padding: 12px 12px 6px;
  }

  .headline {
    height: 22px;
    padding: 0 4px;
  }

  h1 {
    font-size: 14px;
    letter-spacing: -0.01em;
  }

  .light {
    width: 8px;
    height: 8px;
    border-radius: 50%;
    background: var(--good);
  }

  .light.watch {
    background: var(--series-3);
  }

  .light.act {
    background: var(--danger-fill);
  }

  main {
    position: relative;
    display: flex;
    flex: 1;
    flex-direction: column;
    padding-bottom: 6px;
    overflow-y: auto;
  }
</style>
