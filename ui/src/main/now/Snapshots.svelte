<!-- @component The snapshots, with which of them hold work that is still missing. -->
<script lang="ts">
  import Badge from '../../components/Badge.svelte';
  import Capped from '../../components/Capped.svelte';
  import Prose from '../../components/Prose.svelte';
  import RestoreDialog from '../../components/RestoreDialog.svelte';
  import { now } from '../../lib/clock.svelte';
  import { ask } from '../../lib/dialogs';
  import { ago, baseName, dotted, inList, sentence } from '../../lib/format';
  import { t } from '../../lib/messages';
  import { spelledCause, whoseWork } from '../../lib/recovery';
  import { speaker } from '../../lib/status';
  import type { Snapshot } from '../../lib/types';
  import Section from '../Section.svelte';

  const { snapshots }: { snapshots: Snapshot[] } = $props();
</script>

<Section title={t('snapshots')} note={t('snapshots-text')}>
  <Capped items={snapshots} first={8} rest={(count) => t('more-snapshots', { count })}>
    {#snippet children(shown)}
      <ul class="card divided">
        {#each shown as snapshot (snapshot.id)}
          {const { id, by, files, taken_at, missing, lost } = $derived(snapshot)}
          {const cause = $derived(spelledCause(snapshot.cause))}
          <li class="row">
            <div class="grow">
              <p class="clip">
                <Prose
                  text={by ? t('snapshot-before-chat', { cause, chat: speaker(by) }) : t('snapshot-before', { cause })}
                />
              </p>
              <p class="detail clip">
                {dotted(sentence(whoseWork(snapshot)), ago(taken_at, now()), inList(files.map(baseName)))}
              </p>
            </div>
            {#if missing}<Badge tone={lost ? 'act' : 'plain'} text={lost ? t('lost') : t('missing')} />{/if}
            <button
              class="button"
              aria-label={t('restore-snapshot', { id: String(id) })}
              onclick={() => ask(RestoreDialog, { id })}
            >
              {t('restore-ask')}
            </button>
          </li>
        {/each}
      </ul>
    {/snippet}
  </Capped>
</Section>
