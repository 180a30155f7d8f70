<!-- @component What `recall doctor` finds, with a button for each remedy that Recall can apply itself. -->
<script lang="ts">
  import Plug from '@lucide/svelte/icons/plug';

  import Confirm from '../components/Confirm.svelte';
  import Empty from '../components/Empty.svelte';
  import FileChanges from '../components/FileChanges.svelte';
  import Loaded from '../components/Loaded.svelte';
  import { call } from '../lib/backend';
  import { attempt } from '../lib/notices.svelte';
  import { rootsQuery } from '../lib/queries';
  import { rootTitle } from '../lib/status';
  import type { ConnectionReport, DoctorRow } from '../lib/types';
  import Page from './Page.svelte';
  import RootCard, { type RootAction } from './RootCard.svelte';

  const roots = rootsQuery().polled();
  let asking = $state.raw<{ row: DoctorRow; action: RootAction; preview: ConnectionReport }>();

  function run({ root }: DoctorRow, action: RootAction, dry_run: boolean): Promise<ConnectionReport> {
    return action === 'uninstall'
      ? call('disconnect', { root, dry_run })
      : call('connect', { root, repoint: action === 'repoint', dry_run });
  }

  async function ask(row: DoctorRow, action: RootAction): Promise<void> {
    const preview = await attempt(run(row, action, true));
    asking = preview && { row, action, preview };
  }

  async function apply(row: DoctorRow, action: RootAction): Promise<string> {
    const [problem] = (await run(row, action, false)).roots.flatMap((report) => report.problems);
    await roots.refresh();
    if (problem) throw problem;
    return `${rootTitle(row)} is ${action === 'uninstall' ? 'disconnected' : 'connected'}`;
  }
</script>

<Page title="Roots" subtitle="The folders in which your agents keep their chats" narrow>
  {#snippet controls()}<button class="button" onclick={() => call('open_setup')}>Set up…</button>{/snippet}
  <Loaded query={roots}>
    {#snippet children(rows)}
      {#if rows.every((row) => row.agent === null)}
        <Empty
          icon={Plug}
          title="No agent found"
          text="Run Claude Code, Codex or another agent once, and its folder appears here."
        />
      {/if}
      <div class="cards stack">
        {#each rows as row (row.root)}<RootCard {row} onaction={(action) => ask(row, action)} />{/each}
      </div>
    {/snippet}
  </Loaded>
</Page>

{#if asking}
  {const { row, action, preview } = $derived(asking)}
  {const verb = $derived(action === 'uninstall' ? 'Disconnect' : 'Connect')}
  <Confirm title="{verb} {rootTitle(row)}?" {verb} act={() => apply(row, action)} onclose={() => (asking = undefined)}>
    <p class="muted">Only Recall’s own entries change. Open a file to see the exact change.</p>
    <FileChanges roots={preview.roots} />
  </Confirm>
{/if}

<style>
  .cards {
    gap: 12px;
  }
</style>
