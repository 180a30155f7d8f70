<!-- @component The person's words to a chat. Enter sends them, and Shift+Enter starts a line. -->
<script lang="ts">
  import { call } from '../lib/backend';
  import { sentences } from '../lib/format';
  import { t } from '../lib/messages';
  import { ARRIVALS, titleOf } from '../lib/status';
  import type { Arrival, Session } from '../lib/types';
  import Dialog from './Dialog.svelte';

  const DELIVERIES: Record<Arrival, string> = {
    now: t('sent-now'),
    next_step: t('sent-next-step'),
    after_answer: t('sent-after-answer'),
    next_prompt: t('sent-next-prompt'),
    if_resumed: t('sent-if-resumed'),
  };

  const { chat }: { chat: Session } = $props();
  let text = $state('');
  const hasWords = $derived(text.trim() !== '');

  async function send(): Promise<string> {
    const { arrival, redacted } = await call('tell', { chat: chat.id, text });
    return sentences(DELIVERIES[arrival], redacted && t('sent-redacted'));
  }

  function onkeydown(event: KeyboardEvent & { currentTarget: HTMLTextAreaElement }): void {
    if (event.key !== 'Enter' || event.shiftKey) return;
    event.preventDefault();
    if (hasWords) event.currentTarget.form?.requestSubmit();
  }
</script>

<Dialog title={titleOf(chat)} verb={t('send')} ready={hasWords} hasDraft={hasWords} act={send}>
  {#if chat.said}<blockquote class="wrap muted">{chat.said}</blockquote>{/if}
  <textarea
    class="field"
    rows="3"
    aria-label={t('your-message')}
    placeholder={t('your-message')}
    bind:value={text}
    {onkeydown}></textarea>
  {#if chat.arrival}<p class="detail">{ARRIVALS[chat.arrival]}</p>{/if}
</Dialog>

<style>
  blockquote {
    margin: 0;
    padding-left: 9px;
    border-left: 2px solid var(--outline);
  }
</style>
