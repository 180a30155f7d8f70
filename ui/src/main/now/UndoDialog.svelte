<!-- @component Shows one chat's open lines, or what it did in a turn, and takes just that back. -->
<script lang="ts">
  import Dialog from '../../components/Dialog.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import { call } from '../../lib/backend';
  import { t } from '../../lib/messages';
  import { Query } from '../../lib/query.svelte';
  import type { ChatId, Unsure } from '../../lib/types';
  import ChangedFiles from './ChangedFiles.svelte';
  import Whose from './Whose.svelte';

  interface Props {
    chat: ChatId;
    turn?: number;
    /** The chat has later turns that are not undone. */
    hasLater?: boolean;
  }

  const { chat, turn, hasLater = false }: Props = $props();
  let withLater = $state(false);
  let unsure = $state<Unsure | null>(null);
  const turns = $derived(turn ? `${turn}${withLater ? '..' : ''}` : null);
  const changes = new Query(['live'], async () => ({ asked: turns, ...(await call('changes', { chat, turns })) }));
  const files = $derived(changes.value?.files ?? []);
  const isDecided = $derived(unsure !== null || files.every((file) => !file.unsure));

  async function undo(): Promise<string> {
    const undone = await call('undo_changes', { chat, turns, unsure });
    return t('undid', { count: undone.files.length });
  }
</script>

<Dialog
  title={turn ? t('undo-turn-question', { turn }) : t('undo-question')}
  verb={t('undo')}
  destroys
  ready={files.length > 0 && isDecided && changes.value?.asked === turns}
  prepare={() => changes.confirm(({ files }) => files)}
  act={undo}
>
  <p class="muted">{t('undo-text')}</p>
  {#if hasLater}
    <label class="row"><input type="checkbox" bind:checked={withLater} />{t('undo-later-too')}</label>
  {/if}
  <Loaded query={changes}>
    <Whose {files} bind:answer={unsure} />
    <ChangedFiles {files} />
    {#if files.length === 0}<p>{t('undo-nothing')}</p>{/if}
  </Loaded>
</Dialog>
