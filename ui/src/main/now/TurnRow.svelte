<!-- @component One turn of a chat, which opens into its diff. -->
<script lang="ts">
  import ChevronRight from '@lucide/svelte/icons/chevron-right';

  import Badge from '../../components/Badge.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import { call } from '../../lib/backend';
  import { now } from '../../lib/clock.svelte';
  import { ask } from '../../lib/dialogs';
  import { baseName, inList, timeOrDate } from '../../lib/format';
  import { t } from '../../lib/messages';
  import { Query } from '../../lib/query.svelte';
  import { titleOf } from '../../lib/status';
  import type { TimelineTurn } from '../../lib/types';
  import ChangedFiles from './ChangedFiles.svelte';
  import UndoDialog from './UndoDialog.svelte';
  import VersionsDialog from './VersionsDialog.svelte';

  const { turn, checkout, hasLater }: { turn: TimelineTurn; checkout: string; hasLater: boolean } = $props();
  const { chat_id: chat, turn: number } = $derived(turn);
  const title = $derived(titleOf({ id: chat, title: turn.title }));
  let open = $state(false);
  const changes = new Query(['live'], async () => (open ? call('changes', { chat, turns: String(number) }) : null));
</script>

<li>
  <div class="turn row">
    <button
      class="row pressable grow"
      aria-label={t('turn-of', { turn: number, title })}
      aria-expanded={open}
      onclick={() => (open = !open)}
    >
      <ChevronRight />
      <span class="number detail">{t('turn', { turn: number })}</span>
      <span class={['asked clip', { muted: turn.undone }]} title={turn.asked}>{turn.asked}</span>
      <span class="files detail clip grow" title={turn.files.join('\n')}>{inList(turn.files.map(baseName))}</span>
      {#if turn.unsure && !turn.undone}<Badge tone="watch" text={t('unsure')} />{/if}
      <span class="detail figure">{timeOrDate(turn.at, now())}</span>
    </button>
    <span class="action">
      {#if turn.undone}
        <Badge text={t('undone')} />
      {:else}
        <button
          class="button quiet"
          aria-label={t('undo-turn-of', { turn: number, title })}
          onclick={() => ask(UndoDialog, { chat, turn: number, hasLater })}
        >
          {t('undo-ask')}
        </button>
      {/if}
    </span>
  </div>
  {#if open}
    <div class="changes stack">
      <Loaded query={changes}>
        {#snippet children(changed)}
          <ChangedFiles files={changed?.files.filter((file) => file.checkout === checkout) ?? []}>
            {#snippet trailing({ file })}
              <button
                class="link"
                aria-label={t('versions-of', { file })}
                onclick={() => ask(VersionsDialog, { checkouts: [checkout], file })}
              >
                {t('versions-ask')}
              </button>
            {/snippet}
          </ChangedFiles>
          {#if changed?.files.length === 0}<p class="muted">{t('turn-changed-nothing')}</p>{/if}
        {/snippet}
      </Loaded>
    </div>
  {/if}
</li>

<style>
  .turn {
    gap: 4px;
    padding: 0 14px 0 8px;
  }

  .pressable {
    height: 28px;
    padding: 0 6px;
    border-radius: var(--radius);
  }

  .pressable > :global(svg) {
    color: var(--muted);
  }

  [aria-expanded='true'] > :global(svg) {
    rotate: 90deg;
  }

  .number {
    flex: none;
    min-width: 42px;
    font-variant-numeric: tabular-nums;
  }

  .files {
    min-width: 20%;
  }

  .action {
    display: flex;
    flex: none;
    justify-content: flex-end;
    width: 62px;
  }

  .changes {
    --more-inset: 0;
    padding: 4px 14px 8px 37px;
  }
</style>
