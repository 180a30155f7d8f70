<!-- @component Each machine that shares this history, and when it last synced. -->
<script lang="ts">
  import Badge from '../../components/Badge.svelte';
  import Dialog from '../../components/Dialog.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import Problem from '../../components/Problem.svelte';
  import { tilde } from '../../lib/about';
  import { call } from '../../lib/backend';
  import { now } from '../../lib/clock.svelte';
  import { ask } from '../../lib/dialogs';
  import { ago, dotted } from '../../lib/format';
  import { t } from '../../lib/messages';
  import { announce, attempt, copy } from '../../lib/notices.svelte';
  import { Query } from '../../lib/query.svelte';
  import Section from '../Section.svelte';
  import NotesRemoteDialog from './NotesRemoteDialog.svelte';
  import SyncDialog from './SyncDialog.svelte';

  const status = new Query(['settings'], () => call('sync_status')).polled();
  const onchanged = (): Promise<void> => status.refresh();
  let asked = $state(false);

  async function sync(): Promise<void> {
    asked = true;
    await status.after(
      call('sync').then(({ sent_chats, received_chats, problems }) => {
        if (problems.length > 0) throw problems.join(' ');
        announce(t('synced-chats', { count: sent_chats, received: received_chats }));
      }),
    );
    asked = false;
  }

  async function copyKey(): Promise<void> {
    const key = await attempt(call('sync_key'));
    if (key) await copy(key, t('copied-key'));
  }

  function askToLeave(): void {
    async function act(): Promise<string> {
      await call('leave_sync');
      await status.refresh();
      return t('sync-off');
    }
    const text = t('stop-syncing-text');
    ask(Dialog, { title: t('stop-syncing-question'), text, verb: t('stop-syncing'), act });
  }
</script>

<Section title={t('machines')}>
  <Loaded query={status}>
    {#snippet children({ store, notes_remote, running, unsent_chats, problem, machines })}
      <div class="card divided">
        {#if store === null}
          <div class="row">
            <p class="muted grow">
              {t('unsynced-text')}
            </p>
            <button class="button" onclick={() => ask(SyncDialog, { onchanged })}>{t('set-up-sync')}</button>
          </div>
        {:else}
          <div class="row">
            <div class="grow">
              <strong class="clip" title={store}>{tilde(store)}</strong>
              <p class="detail clip">
                {unsent_chats > 0 ? t('chats-to-send', { count: unsent_chats }) : t('nothing-to-send')}
              </p>
            </div>
            <button class="button quiet" onclick={askToLeave}>{t('stop-syncing-ask')}</button>
            <button class="button quiet" onclick={copyKey}>{t('copy-key')}</button>
            <button class="button" disabled={running || asked} onclick={sync}>
              {running || asked ? t('syncing') : t('sync-now')}
            </button>
          </div>
          {#each machines as { id, name, is_this, chats, synced_at } (id)}
            <div class="row">
              <span class="clip" title={name}>{name}</span>
              {#if is_this}<Badge text={t('this-machine')} />{/if}
              <span class="grow"></span>
              <span class="muted figure">
                {dotted(
                  t('chat-count', { count: chats }),
                  synced_at === null ? t('never-synced') : t('synced-ago', { ago: ago(synced_at, now()) }),
                )}
              </span>
            </div>
          {/each}
        {/if}
        <div class="row">
          <p class="muted grow wrap">
            {notes_remote ? t('notes-go-to', { remote: tilde(notes_remote) }) : t('notes-unsynced-text')}
          </p>
          <button class="button" onclick={() => ask(NotesRemoteDialog, { current: notes_remote ?? '', onchanged })}>
            {t('notes-remote-ask')}
          </button>
        </div>
      </div>
      {#if problem}<Problem error={{ message: t('sync-failed'), cause: problem, hint: null }} />{/if}
    {/snippet}
  </Loaded>
</Section>

<style>
  strong {
    font-weight: 500;
  }
</style>
