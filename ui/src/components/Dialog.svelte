<!--
@component
Shows what an action will do, and asks. Open it, or the component that draws it, with `ask` from `lib/dialogs`.

If the action fails, the dialog stays and says why. It never closes while the action runs, nor unasked over a draft.
-->
<script lang="ts">
  import type { Snippet } from 'svelte';

  import { asApiError, call, on } from '../lib/backend';
  import { remover } from '../lib/dialogs';
  import { t } from '../lib/messages';
  import { announce } from '../lib/notices.svelte';
  import type { ApiError } from '../lib/types';
  import Problem from './Problem.svelte';

  interface Props {
    title: string;
    /** The words on the button that goes ahead. */
    verb: string;
    /** The body, where a few sentences are all of it. */
    text?: string;
    destroys?: boolean;
    ready?: boolean;
    /** It holds words of the person's that closing would lose. */
    hasDraft?: boolean;
    /** The action is over, and there is nothing left to cancel. */
    isDone?: boolean;
    /** A slow first step that changes nothing, and so can be cancelled. */
    prepare?: (cancelled: AbortSignal) => Promise<unknown>;
    /** Resolves to a sentence that says what was done, or to nothing if the dialog has more to show. */
    act: () => Promise<string | undefined>;
    children?: Snippet;
  }

  const { title, verb, text, destroys, ready = true, hasDraft, isDone, prepare, act, children }: Props = $props();
  const id = $props.id();
  const remove = remover();
  let dialog = $state<HTMLDialogElement>();
  let phase = $state<'asking' | 'preparing' | 'acting' | 'discarding' | 'closed'>('asking');
  let error = $state<ApiError>();
  let attempt: AbortController | undefined;
  const isBusy = $derived(phase === 'preparing' || phase === 'acting');

  $effect(() => dialog?.showModal());

  // Closing the window would lose the draft too.
  const isHeld = $derived(Boolean(hasDraft) && phase !== 'discarding' && phase !== 'closed');
  $effect(() => void call('hold_window', { has_draft: isHeld }));
  $effect(() => on('close_refused', () => isHeld && cancel()));

  function close(): void {
    phase = 'closed';
    void call('hold_window', { has_draft: false });
    dialog?.close();
    remove();
  }

  /** Goes one step back. */
  function cancel(): void {
    if (phase === 'acting') return;
    if (phase === 'preparing') attempt?.abort();
    if (phase !== 'asking') phase = 'asking';
    else if (hasDraft) phase = 'discarding';
    else close();
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.key !== 'Escape') return;
    event.preventDefault();
    event.stopPropagation();
    cancel();
  }

  /** A webview may close the element whatever the page says. */
  function onclose(): void {
    if (phase !== 'closed') dialog?.showModal();
  }

  function oninput(): void {
    error = undefined;
    if (phase === 'discarding') phase = 'asking';
  }

  async function onsubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (phase !== 'asking' || !ready) return;
    const { signal } = (attempt = new AbortController());
    error = undefined;
    try {
      phase = 'preparing';
      await prepare?.(signal);
      if (signal.aborted) return;
      phase = 'acting';
      const done = await act();
      phase = 'asking';
      if (done === undefined) return;
      announce(done);
      close();
    } catch (thrown) {
      if (signal.aborted) return;
      error = asApiError(thrown);
      phase = 'asking';
    }
  }
</script>

<svelte:window onkeydowncapture={onkeydown} />

<dialog bind:this={dialog} aria-labelledby={id} {onclose}>
  <form {onsubmit} {oninput}>
    <h2 {id} class="wrap">{title}</h2>
    <div class="body stack" inert={isBusy}>
      {#if text}<p class="wrap">{text}</p>{/if}
      {@render children?.()}
    </div>
    {#if error}<Problem {error} />{/if}
    <footer class="row">
      {#if phase === 'discarding'}
        <strong class="grow" role="alert">{t('discard-question')}</strong>
        <button type="button" class="button" onclick={close}>{t('discard')}</button>
        <button type="button" class="button primary" onclick={cancel}>{t('keep-editing')}</button>
      {:else}
        {#if isBusy}<span class="muted grow" role="status">{t('busy')}</span>{/if}
        {#if !isDone}<button type="button" class="button" disabled={phase === 'acting'} onclick={cancel}>
            {t('cancel')}
          </button>{/if}
        <button class={['button', destroys ? 'danger' : 'primary']} disabled={isBusy || !ready}>{verb}</button>
      {/if}
    </footer>
  </form>
</dialog>

<style>
  /* It hangs from the top, so that nothing moves under the pointer as it grows. */
  dialog {
    width: 600px;
    max-height: none;
    margin-top: 7vh;
    padding: 0;
    border: 1px solid var(--outline);
    border-radius: 12px;
    background: var(--surface);
    box-shadow: var(--shadow);
    color: inherit;
  }

  dialog::backdrop {
    background: rgb(0 0 0 / 35%);
  }

  form {
    display: flex;
    flex-direction: column;
    gap: 14px;
    max-height: 86vh;
    padding: 20px;
  }

  h2 {
    font-size: 15px;
  }

  /* The margin and padding leave room for a focus ring and a scroll bar. */
  .body {
    --problem-inset: 0;
    gap: 12px;
    margin: -4px -20px;
    padding: 4px 20px;
    overflow-y: auto;
  }

  .body > :global(*) {
    flex: none;
  }

  footer {
    justify-content: flex-end;
  }
</style>
