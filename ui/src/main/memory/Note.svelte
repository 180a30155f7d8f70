<!-- @component One note: its rules with their evidence, and what can be done to it. -->
<script lang="ts">
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import Trash from '@lucide/svelte/icons/trash-2';

  import Dialog from '../../components/Dialog.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import Marked from '../../components/Marked.svelte';
  import Path from '../../components/Path.svelte';
  import { tilde } from '../../lib/about';
  import { call } from '../../lib/backend';
  import { ask } from '../../lib/dialogs';
  import { dotted, sentences } from '../../lib/format';
  import { strong } from '../../lib/marks';
  import { NOTE_TYPES, notePlace } from '../../lib/memory';
  import { t } from '../../lib/messages';
  import { Query } from '../../lib/query.svelte';
  import type { NoteStatus, NoteView } from '../../lib/types';
  import Page from '../Page.svelte';
  import BankDialog from './BankDialog.svelte';
  import EditNote from './EditNote.svelte';
  import Rule from './Rule.svelte';

  const STATUSES: Record<NoteStatus, string | undefined> = {
    active: undefined,
    superseded: t('note-superseded'),
    expired: t('note-expired'),
    retired: t('note-retired'),
  };

  /** `onchanged` gets the note that should be open afterwards. */
  const { id, onchanged }: { id: string; onchanged: (note?: string) => void } = $props();
  const note = new Query([], () => call('note', { id })).polled();

  async function mute(target: string, muted: boolean): Promise<void> {
    await note.after(call('mute', { target, muted }).then(() => onchanged(id)));
  }

  function edit(view: NoteView): void {
    ask(EditNote, { note: view, onsaved: () => void note.refresh().then(() => onchanged(view.id)) });
  }

  function askToDelete(view: NoteView): void {
    async function act(): Promise<string> {
      await call('delete_note', { id: view.id });
      onchanged();
      return t('note-deleted');
    }
    const text = t('delete-note-text');
    ask(Dialog, {
      title: t('delete-note-question', { title: view.title }),
      text,
      verb: t('delete'),
      destroys: true,
      act,
    });
  }
</script>

<Loaded query={note}>
  {#snippet children(view)}
    {const { title, type, status, muted, rules, path } = $derived(view)}
    {const retired = $derived(rules.filter((rule) => !rule.active))}
    <Page {title} subtitle={dotted(NOTE_TYPES[type], notePlace(view), STATUSES[status])} narrow>
      {#snippet controls()}
        <button
          class="button quiet"
          aria-label={t('delete-note')}
          title={t('delete-ask')}
          onclick={() => askToDelete(view)}
        >
          <Trash />
        </button>
        <button class="button" aria-label={muted ? t('unmute-note') : t('mute-note')} onclick={() => mute(id, !muted)}>
          {muted ? t('unmute') : t('mute')}
        </button>
        {#if view.scope === 'bank'}
          <button class="button" onclick={() => ask(BankDialog, { bank: view, onsaved: onchanged })}>
            {t('redraft-ask')}
          </button>
        {/if}
        <button class="button" onclick={() => edit(view)}>{t('edit-ask')}</button>
      {/snippet}
      {#if muted}<p class="banner" role="status">
          <Marked text={sentences(strong(t('note-muted')), t('note-muted-text'))} />
        </p>{/if}
      {#if view.scope === 'bank'}
        <p class="muted">
          {sentences(rules.length === 0 && t('bank-empty'), t('bank-attach', { title }))}
        </p>
      {/if}
      {#if retired.length < rules.length}
        <ul class="card divided" aria-label={t('rules')}>
          {#each rules.filter((rule) => rule.active) as rule (rule.id)}
            <Rule note={id} {rule} onmute={(on) => mute(`${id}:${rule.id}`, on)} />
          {/each}
        </ul>
      {/if}
      {#if retired.length > 0}
        <details open={retired.length === rules.length}>
          <summary class="row muted"><ChevronRight />{t('retired-rules', { count: retired.length })}</summary>
          <ul class="card divided">
            {#each retired as rule (rule.id)}<Rule note={id} {rule} />{/each}
          </ul>
        </details>
      {/if}
      <div class="detail"><Path path={tilde(path)} /></div>
    </Page>
  {/snippet}
</Loaded>

<style>
  .banner {
    margin-bottom: -12px;
    padding: 8px 14px;
    border-radius: var(--radius-large);
    background: var(--watch-tint);
  }

  summary {
    gap: 4px;
    border-radius: 4px;
  }

  details > ul {
    margin-top: 8px;
  }
</style>
