<!-- @component Every kept version of one file. Choosing one shows what restoring it would do. -->
<script lang="ts">
  import { untrack } from 'svelte';

  import Badge from '../../components/Badge.svelte';
  import Capped from '../../components/Capped.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import RestoreDialog from '../../components/RestoreDialog.svelte';
  import { tilde } from '../../lib/about';
  import { call } from '../../lib/backend';
  import { now } from '../../lib/clock.svelte';
  import { timeOrDate } from '../../lib/format';
  import { t } from '../../lib/messages';
  import { Query } from '../../lib/query.svelte';
  import { versionName } from '../../lib/recovery';
  import type { KeptId } from '../../lib/types';

  interface Props {
    /** Where a relative path may start. */
    checkouts: string[];
    file?: string;
  }

  const { checkouts, file = '' }: Props = $props();
  const name = $props.id();
  const offered = untrack(() => checkouts);
  let checkout = $state(offered[0]);
  let typed = $state(untrack(() => file));
  let entered = $state(untrack(() => file));
  let chosen = $state<KeptId>();
  const path = $derived(entered && checkout && !/^(~?[/\\]|\w:)/.test(entered) ? `${checkout}/${entered}` : entered);
  const versions = new Query(['live'], async () => (path ? call('versions', { file: path }) : null));
  const id = $derived(versions.value?.find((version) => version.id === chosen)?.id);

  /** Enter looks the file up. It must not press Restore. */
  function onkeydown(event: KeyboardEvent): void {
    if (event.key !== 'Enter') return;
    event.preventDefault();
    entered = typed.trim();
  }
</script>

<RestoreDialog title={t('file-versions')} {id}>
  <div class="row">
    {#if offered.length > 1}
      <select aria-label={t('checkout')} bind:value={checkout}>
        {#each offered as folder (folder)}<option value={folder}>{tilde(folder)}</option>{/each}
      </select>
    {:else if checkout}
      <span class="folder muted clip">{tilde(checkout)}</span>
    {/if}
    <!-- svelte-ignore a11y_autofocus (It is in a dialog, which would focus the checkout.) -->
    <input
      class="field grow"
      autofocus
      aria-label={t('file-path')}
      placeholder={t('file-path')}
      bind:value={typed}
      {onkeydown}
    />
    <button type="button" class="button" onclick={() => (entered = typed.trim())}>{t('look-up')}</button>
  </div>
  <Loaded query={versions}>
    {#snippet children(list)}
      {#if list?.length}
        <div class="versions card" role="radiogroup" aria-label={t('versions')}>
          <Capped items={list} first={50} rest={(count) => t('more-versions', { count })}>
            {#snippet children(shown)}
              {#each shown as version (version.id)}
                <label class="row pressable">
                  <input type="radio" {name} value={version.id} bind:group={chosen} />
                  <span class="clip grow">{versionName(version)}</span>
                  {#if version.unsure}<Badge tone="watch" text={t('unsure')} />{/if}
                  <span class="detail figure">{timeOrDate(version.at, now())}</span>
                </label>
              {/each}
            {/snippet}
          </Capped>
        </div>
        {#if id === undefined}<p class="muted">{t('choose-version')}</p>{/if}
      {:else if list}
        <p class="muted wrap">
          {t('no-versions', { file: tilde(path) })}
        </p>
      {/if}
    {/snippet}
  </Loaded>
</RestoreDialog>

<style>
  select,
  .folder {
    max-width: 40%;
  }

  .versions {
    --more-inset: 6px 14px;
    max-height: 200px;
    overflow-y: auto;
  }

  label {
    padding: 6px 14px;
  }
</style>
