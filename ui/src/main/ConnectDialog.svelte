<!-- @component Shows the change to each of an agent's files, and connects or disconnects it. -->
<script lang="ts">
  import Dialog from '../components/Dialog.svelte';
  import FileChanges from '../components/FileChanges.svelte';
  import Loaded from '../components/Loaded.svelte';
  import { call } from '../lib/backend';
  import { plannedChanges } from '../lib/diff';
  import { t } from '../lib/messages';
  import { Query } from '../lib/query.svelte';
  import { rootTitle } from '../lib/status';
  import type { ConnectionReport, DoctorRow } from '../lib/types';
  import type { RootAction } from './RootCard.svelte';

  const { row, action, ondone }: { row: DoctorRow; action: RootAction; ondone: () => Promise<void> } = $props();
  const root = $derived(rootTitle(row));
  const { title, verb, done } = $derived(
    action === 'uninstall'
      ? { title: t('disconnect-question', { root }), verb: t('disconnect'), done: t('is-disconnected', { root }) }
      : { title: t('connect-question', { root }), verb: t('connect'), done: t('is-connected', { root }) },
  );
  const preview = new Query([], () => run(true));

  function run(dry_run: boolean): Promise<ConnectionReport> {
    return action === 'uninstall'
      ? call('disconnect', { root: row.root, dry_run })
      : call('connect', { root: row.root, repoint: action === 'repoint', dry_run });
  }

  async function apply(): Promise<string> {
    const [problem] = (await run(false)).roots.flatMap((report) => report.problems);
    await ondone();
    if (problem) throw problem;
    return done;
  }
</script>

<Dialog {title} {verb} ready={preview.value !== undefined} prepare={() => preview.confirm(plannedChanges)} act={apply}>
  <p class="muted">{t('connect-text')}</p>
  <Loaded query={preview}>
    {#snippet children({ roots })}<FileChanges {roots} />{/snippet}
  </Loaded>
</Dialog>
