<!-- @component Each machine that shares this history, and when it last synced. -->
<script lang="ts">
  import Badge from '../../components/Badge.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import Problem from '../../components/Problem.svelte';
  import { tilde } from '../../lib/about';
  import { call } from '../../lib/backend';
  import { now } from '../../lib/clock.svelte';
  import { ago, count, dotted } from '../../lib/format';
  import { announce } from '../../lib/notices.svelte';
  import { Query } from '../../lib/query.svelte';
  import Section from '../Section.svelte';

  const status = new Query(['settings'], () => call('sync_status')).polled();
  let asked = $state(false);

  async function sync(): Promise<void> {
    asked = true;
    await status.after(
      call('sync').then(({ sent_chats, received_chats, problems }) => {
        if (problems.length > 0) throw problems.join(' ');
        announce(`Sent ${count(sent_chats, 'chat')} and received ${received_chats}`);
      }),
    );
    asked = false;
  }
</script>

<Section title="Machines">
  <Loaded query={status}>
    {#snippet children({ store, notes_remote, running, unsent_chats, problem, machines })}
      <div class="card divided">
        {#if store === null}
          <p class="muted">
            Your chats are on this machine only. To share them with your others through a bucket or a folder, run
            <code>recall sync setup</code>.
          </p>
        {:else}
          <div class="row">
            <div class="grow">
              <strong class="clip" title={store}>{tilde(store)}</strong>
              <p class="detail clip">
                {dotted(
                  unsent_chats > 0 ? `${count(unsent_chats, 'chat')} to send` : 'Nothing to send',
                  notes_remote && `notes go to ${tilde(notes_remote)}`,
                )}
              </p>
            </div>
            <button class="button" disabled={running || asked} onclick={sync}>
              {running || asked ? 'Syncing…' : 'Sync now'}
            </button>
          </div>
          {#each machines as { id, name, is_this, chats, synced_at } (id)}
            <div class="row">
              <span class="clip" title={name}>{name}</span>
              {#if is_this}<Badge text="This machine" />{/if}
              <span class="grow"></span>
              <span class="muted figure">
                {dotted(count(chats, 'chat'), synced_at === null ? 'never synced' : `synced ${ago(synced_at, now())}`)}
              </span>
            </div>
          {/each}
        {/if}
      </div>
      {#if problem}<Problem error={{ message: 'The last sync failed', cause: problem, hint: null }} />{/if}
    {/snippet}
  </Loaded>
</Section>

<style>
  strong {
    font-weight: 500;
  }

  code {
    white-space: nowrap;
  }
</style>
