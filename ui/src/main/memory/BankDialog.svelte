<!-- @component Makes or redrafts a context bank: its sources, then what would be read and sent, then the draft. -->
<script lang="ts">
  import Dialog from '../../components/Dialog.svelte';
  import Diff from '../../components/Diff.svelte';
  import { call } from '../../lib/backend';
  import { reworded } from '../../lib/engine';
  import { sentences } from '../../lib/format';
  import { t } from '../../lib/messages';
  import { Query } from '../../lib/query.svelte';
  import type { BankStep, FoundChat, NoteView } from '../../lib/types';
  import ChatPicker from './ChatPicker.svelte';

  const FOCUSES = { durable: t('focus-durable'), task: t('focus-task'), decisions: t('focus-decisions') };
  const VERBS = { plan: t('draft'), draft: t('save') };

  const { bank, onsaved }: { bank?: NoteView; onsaved: (note: string) => void } = $props();
  const status = new Query([], () => call('model_status'));
  let name = $state('');
  let focus = $state('');
  let ownFocus = $state('');
  let folder = $state('');
  let chats = $state.raw<FoundChat[]>([]);
  let usesModel = $state(true);
  let step = $state.raw<BankStep>();
  let drafted: BankStep | undefined;

  function begin(): Promise<BankStep> {
    const form = {
      name: bank?.id ?? name,
      is_update: bank !== undefined,
      chats: chats.map((chat) => chat.chat_id),
      folder: folder.trim() || null,
      focus: (focus === 'own' ? ownFocus : focus) || null,
      no_model: !usesModel,
    };
    return call('begin_bank', { form });
  }

  /** A plan is read once, so after a failure or Cancel the form is back. */
  async function prepare(cancelled: AbortSignal): Promise<void> {
    if (step?.kind !== 'plan') return;
    cancelled.onabort = () => (step = undefined);
    try {
      const next = await call('draft_bank', { step: step.number });
      if (!cancelled.aborted) drafted = next;
    } catch (thrown) {
      if (!cancelled.aborted) step = undefined;
      throw thrown;
    }
  }

  async function act(): Promise<string | undefined> {
    if (step?.kind !== 'draft') {
      step = step ? drafted : await begin();
      return undefined;
    }
    const saved = await call('save_bank', { step: step.number });
    onsaved(saved.id);
    return t('bank-saved', { title: saved.title });
  }
</script>

<Dialog
  title={bank ? t('redraft-bank', { title: bank.title }) : t('new-bank')}
  verb={step ? VERBS[step.kind] : t('continue')}
  ready={step?.kind === 'draft' ? step.is_changed : bank !== undefined || name.trim() !== ''}
  hasDraft={name.trim() !== '' || step?.kind === 'draft'}
  {prepare}
  {act}
>
  {#if !step}
    <p class="muted">
      {bank ? t('redraft-text') : t('new-bank-text')}
    </p>
    <div class="row">
      {#if !bank}
        <label class="labelled grow">
          <span class="detail">{t('bank-name')}</span>
          <input class="field" placeholder={t('bank-name-example')} bind:value={name} />
        </label>
      {/if}
      <label class="labelled grow">
        <span class="detail">{t('bank-focus')}</span>
        <select bind:value={focus}>
          {#if bank}<option value="">{t('focus-as-before')}</option>{/if}
          {#each Object.entries(FOCUSES) as [preset, text] (preset)}
            <option value={!bank && preset === 'durable' ? '' : preset}>{text}</option>
          {/each}
          <option value="own">{t('focus-own')}</option>
        </select>
      </label>
    </div>
    {#if focus === 'own'}
      <input class="field" aria-label={t('focus-own-text')} placeholder={t('focus-own-text')} bind:value={ownFocus} />
    {/if}
    <label class="labelled">
      <span class="detail">{t('bank-folder')}</span>
      <input class="field" spellcheck="false" placeholder="~/code/shop" bind:value={folder} />
    </label>
    <ChatPicker bind:chosen={chats} />
    {#if status.value?.model}
      <label class="row">
        <input type="checkbox" bind:checked={usesModel} />{t('draft-with', { model: status.value.model.spec })}
      </label>
    {/if}
  {:else}
    {#if step.kind === 'plan'}
      <p>
        {step.model
          ? sentences(t('drafted-by', { model: step.model.spec }), reworded(step.model.destination))
          : t('drafted-here')}
      </p>
      <h3>
        {t('bank-reads', {
          chats: t('chat-count', { count: step.chats.length }),
          files: t('file-count', { count: step.files.length }),
        })}
      </h3>
      <ul class="sources card">
        {#each [...step.chats, ...step.files] as source, at (at)}<li class="clip">{source}</li>{/each}
      </ul>
    {:else if step.diff}
      <p class="muted">{t('bank-unsaved')}</p>
      <div class="card"><Diff diff={step.diff} /></div>
    {:else}
      <p>{bank ? t('bank-nothing-new') : t('bank-starts-empty')}</p>
    {/if}
    <p><button type="button" class="link" onclick={() => (step = undefined)}>{t('back-to-sources')}</button></p>
  {/if}
</Dialog>

<style>
  .sources {
    max-height: 220px;
    padding: 8px 14px;
    overflow-y: auto;
  }
</style>
