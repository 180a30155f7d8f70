<!-- @component Starts a store and shows its key, or joins one with the key from another machine. -->
<script lang="ts">
  import Dialog from '../../components/Dialog.svelte';
  import Segmented from '../../components/Segmented.svelte';
  import { call } from '../../lib/backend';
  import { t } from '../../lib/messages';
  import type { StoreForm } from '../../lib/types';

  const { onchanged }: { onchanged: () => Promise<void> } = $props();
  const form: StoreForm = $state({
    store: '',
    name: '',
    endpoint: '',
    region: '',
    access_key_id: '',
    secret_access_key: '',
  });
  let joins = $state(false);
  let key = $state('');
  let newKey = $state<string>();
  const isBucket = $derived(form.store.includes('://'));
  const needed = $derived([
    form.store,
    ...(joins ? [key] : []),
    ...(isBucket ? [form.endpoint, form.access_key_id, form.secret_access_key] : []),
  ]);

  async function act(): Promise<string | undefined> {
    if (newKey) return t('sync-on');
    await call('set_up_sync', { form, key: joins ? key : null });
    await onchanged();
    if (joins) return t('sync-joined');
    newKey = await call('sync_key');
    return undefined;
  }
</script>

{#snippet field(name: keyof StoreForm, label: string, placeholder = '', type = 'text')}
  <label class="labelled grow">
    <span class="detail">{label}</span>
    <input class="field" {type} autocomplete="off" spellcheck="false" {placeholder} bind:value={form[name]} />
  </label>
{/snippet}

<Dialog
  title={newKey ? t('keep-key') : t('sync-title')}
  verb={newKey ? t('done') : joins ? t('join') : t('start-syncing')}
  ready={needed.every((text) => text.trim() !== '')}
  hasDraft={!newKey && form.store.trim() !== ''}
  isDone={newKey !== undefined}
  {act}
>
  {#if newKey}
    <p>{t('keep-key-text')}</p>
    <input
      class="field"
      aria-label={t('sync-key')}
      readonly
      value={newKey}
      onfocus={(event) => event.currentTarget.select()}
    />
  {:else}
    <div class="row">
      <Segmented
        label={t('sync-store')}
        choices={[
          [false, t('sync-first')],
          [true, t('sync-joins')],
        ]}
        bind:value={joins}
      />
    </div>
    <div class="row">
      {@render field('store', t('sync-place'), t('sync-place-example'))}
      {@render field('name', t('machine-name'), t('machine-name-default'))}
    </div>
    {#if isBucket}
      <div class="row">
        {@render field('endpoint', t('endpoint'), 'https://s3.eu-west-1.amazonaws.com')}
        {@render field('region', t('region'), 'us-east-1')}
      </div>
      <div class="row">
        {@render field('access_key_id', t('access-key-id'))}
        {@render field('secret_access_key', t('secret-access-key'), '', 'password')}
      </div>
    {/if}
    {#if joins}
      <label class="labelled">
        <span class="detail">{t('sync-key-to-join')}</span>
        <input class="field" type="password" autocomplete="off" bind:value={key} />
      </label>
    {/if}
    <p class="detail">{t('sync-text')}</p>
  {/if}
</Dialog>
