<!-- @component Work that is missing from its files. Restore takes one click, unless there is something to ask. -->
<script lang="ts">
  import { tilde } from '../lib/about';
  import { call } from '../lib/backend';
  import { now } from '../lib/clock.svelte';
  import { ago, inList, sentence } from '../lib/format';
  import { t } from '../lib/messages';
  import { announce, attempt } from '../lib/notices.svelte';
  import { isClean, restoredSentence, spelledCause, whoseWork } from '../lib/recovery';
  import { speaker, titleOf } from '../lib/status';
  import type { Lost, Session } from '../lib/types';
  import Badge from './Badge.svelte';
  import Path from './Path.svelte';
  import Prose from './Prose.svelte';

  const NAMED_FILES = 2;

  interface Props {
    lost: Lost;
    sessions: Session[];
    /** Asks for the dialog with the diff. */
    onreview: (snapshot: number) => void;
    onsettled: () => void;
  }

  const { lost, sessions, onreview, onsettled }: Props = $props();
  const work = $derived(whoseWork(lost));
  const cause = $derived(spelledCause(lost.cause));
  const titles = $derived(sessions.filter((chat) => lost.chats.includes(chat.id)).map(titleOf));
  const unnamed = $derived(lost.files.length - NAMED_FILES);
  let busy = $state(false);

  async function restore(id: number): Promise<void> {
    const plan = await call('restore_snapshot', { id, options: { dry_run: true, force: false } });
    if (!isClean(plan)) return onreview(id);
    announce(restoredSentence(await call('restore_snapshot', { id, options: { dry_run: false, force: false } })));
  }

  async function dismiss(id: number): Promise<void> {
    await call('dismiss_snapshot', { id });
    announce(t('loss-dismissed'));
  }

  async function settle(action: (snapshot: number) => Promise<void>): Promise<void> {
    busy = true;
    await attempt(action(lost.snapshot));
    busy = false;
    onsettled();
  }
</script>

<div class="stack">
  <div class="row">
    <div class="grow">
      <h3 class="row"><span class="clip">{sentence(work)}</span><Badge tone="act" text={t('lost')} /></h3>
      <p class="detail wrap">
        <Prose text={lost.by ? t('removed-by-chat', { chat: speaker(lost.by), cause }) : t('removed-by', { cause })} />
      </p>
    </div>
    <button
      class="button primary"
      data-stop
      aria-label={t('restore-work', { work })}
      disabled={busy}
      onclick={() => settle(restore)}
    >
      {t('restore')}
    </button>
  </div>
  <div class="what">
    {#each lost.files.slice(0, NAMED_FILES) as file (file)}<Path path={tilde(file)} />{/each}
    {#if unnamed > 0}<p class="muted">{t('and-more-files', { count: unnamed })}</p>{/if}
    {#if titles.length > 0}<p class="muted clip" title={titles.join('\n')}>
        {t('from-chats', { titles: inList(titles.map((text) => t('quoted', { text }))) })}
      </p>{/if}
  </div>
  <footer class="row">
    <button class="link" data-stop onclick={() => onreview(lost.snapshot)}>{t('see-diff')}</button>
    <button
      class="link"
      data-stop
      aria-label={t('dismiss-work', { work })}
      disabled={busy}
      onclick={() => settle(dismiss)}
    >
      {t('dismiss')}
    </button>
    <span class="detail figure grow">{ago(lost.at, now())}</span>
  </footer>
</div>

<style>
  .what {
    font-size: 12px;
  }

  footer {
    gap: 14px;
    font-size: var(--small);
  }

  footer span {
    flex: 1;
  }
</style>
