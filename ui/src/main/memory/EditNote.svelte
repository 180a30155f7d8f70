<!-- @component Edits a note's text. If the note changes meanwhile, the draft stays, and the other text shows beside it. -->
<script lang="ts">
  import { untrack } from 'svelte';

  import Dialog from '../../components/Dialog.svelte';
  import { call } from '../../lib/backend';
  import { t } from '../../lib/messages';
  import type { NoteView } from '../../lib/types';

  const { note, onsaved }: { note: NoteView; onsaved: () => void } = $props();
  let body = $state(untrack(() => note.body));
  /** The text that the person has been shown, and that saving replaces. */
  let shown = $state.raw(untrack(() => note));
  const isOutdated = $derived(shown.body !== note.body);

  async function save(): Promise<string | undefined> {
    const [before, latest] = [shown.body, await call('note', { id: note.id })];
    shown = latest;
    if (latest.body !== before) return undefined;
    await call('edit_note', { id: note.id, body, revision: latest.revision });
    onsaved();
    return t('note-saved');
  }
</script>

<Dialog title={t('edit-note')} verb={isOutdated ? t('save-over') : t('save')} hasDraft={body !== note.body} act={save}>
  {#if isOutdated}
    <div class="caution stack" role="alert">
      <strong>{t('note-changed-meanwhile')}</strong>
      <pre class="wrap">{shown.body}</pre>
    </div>
  {/if}
  <textarea class="field" rows="12" aria-label={t('note-text')} bind:value={body}></textarea>
  <p class="detail">{t('edit-note-text')}</p>
</Dialog>

<style>
  pre {
    max-height: 160px;
    overflow-y: auto;
    white-space: pre-wrap;
  }
</style>
