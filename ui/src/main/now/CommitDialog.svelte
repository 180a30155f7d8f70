<!-- @component Shows one chat's lines, and commits just those. -->
<script lang="ts">
  import Badge from '../../components/Badge.svelte';
  import Capped from '../../components/Capped.svelte';
  import Dialog from '../../components/Dialog.svelte';
  import FileDiff from '../../components/FileDiff.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import { call } from '../../lib/backend';
  import { inList } from '../../lib/format';
  import { t } from '../../lib/messages';
  import { Query } from '../../lib/query.svelte';
  import type { ChatId, Unsure } from '../../lib/types';
  import ChangedFiles from './ChangedFiles.svelte';
  import Whose from './Whose.svelte';

  const { chat }: { chat: ChatId } = $props();
  const changes = new Query(['live'], () => call('changes', { chat, turns: null }));
  const files = $derived(changes.value?.files ?? []);
  const committed = $derived(files.filter((file) => !file.left_out));
  const leftOut = $derived(files.filter((file) => file.left_out));
  let message = $state('');
  let unsure = $state<Unsure | null>(null);
  let skipsHooks = $state(false);
  let hasFailed = $state(false);
  const isDecided = $derived(unsure !== null || committed.every((file) => !file.unsure));

  async function commit(): Promise<string> {
    try {
      const commits = await call('commit_changes', { chat, options: { message, unsure, no_verify: skipsHooks } });
      return t('committed', { sha: inList(commits.map((commit) => commit.sha.slice(0, 7))) });
    } catch (thrown) {
      hasFailed = true;
      throw thrown;
    }
  }
</script>

<Dialog
  title={t('commit-title')}
  verb={t('commit')}
  ready={committed.length > 0 && isDecided && message.trim() !== ''}
  hasDraft={message.trim() !== ''}
  prepare={() => changes.confirm(({ files }) => files)}
  act={commit}
>
  <input class="field" aria-label={t('commit-message')} placeholder={t('commit-message')} bind:value={message} />
  {#if hasFailed}
    <label class="row">
      <input type="checkbox" bind:checked={skipsHooks} />{t('commit-skip-hooks')}
    </label>
  {/if}
  <p class="muted">{t('commit-text')}</p>
  <Loaded query={changes}>
    <Whose files={committed} bind:answer={unsure} />
    <ChangedFiles files={committed} />
    {#if committed.length === 0}<p>{t('commit-nothing')}</p>{/if}
    <Capped items={leftOut} first={5} rest={(count) => t('more-files', { count })}>
      {#snippet children(shown)}
        {#each shown as { checkout, file } (checkout + file)}
          <FileDiff path={file} diff=""><Badge text={t('commit-left-out')} /></FileDiff>
        {/each}
      {/snippet}
    </Capped>
  </Loaded>
</Dialog>
