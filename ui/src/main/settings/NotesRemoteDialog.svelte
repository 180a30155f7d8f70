<script lang="ts">
  import { untrack } from 'svelte';

  import Dialog from '../../components/Dialog.svelte';
  import { call } from '../../lib/backend';
  import { t } from '../../lib/messages';

  const { current, onchanged }: { current: string; onchanged: () => Promise<void> } = $props();
  let typed = $state(untrack(() => current));
  const remote = $derived(typed.trim());

  async function save(): Promise<string> {
    await call('set_notes_remote', { remote: remote || null });
    await onchanged();
    return remote ? t('notes-synced') : t('notes-unsynced');
  }
</script>

<Dialog
  title={t('notes-remote-title')}
  verb={t('save')}
  ready={remote !== current}
  hasDraft={remote !== current}
  act={save}
>
  <label class="labelled">
    <span class="detail">{t('git-remote')}</span>
    <input class="field" spellcheck="false" placeholder="git@example.com:me/notes.git" bind:value={typed} />
  </label>
  <p class="detail">{t('notes-remote-text')}</p>
</Dialog>
