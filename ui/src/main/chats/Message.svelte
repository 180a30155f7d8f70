<!-- @component One row of a chat. What was said stands open; calls and the harness's text are folded. -->
<script lang="ts">
  import Badge, { type Tone } from '../../components/Badge.svelte';
  import Diff from '../../components/Diff.svelte';
  import Markdown from '../../components/Markdown.svelte';
  import Marked from '../../components/Marked.svelte';
  import { tilde } from '../../lib/about';
  import { dateAndTime } from '../../lib/format';
  import { code } from '../../lib/marks';
  import { t } from '../../lib/messages';
  import { HELD_REASONS } from '../../lib/status';
  import { AGENT_TITLES, type CallOutcome, type ChatMessage, type ChatView } from '../../lib/types';
  import Fold from './Fold.svelte';

  const OUTCOMES: Partial<Record<CallOutcome, { text: string; tone: Tone }>> = {
    failed: { text: t('call-failed'), tone: 'act' },
    refused: { text: t('call-refused'), tone: 'watch' },
    interrupted: { text: t('interrupted'), tone: 'watch' },
  };
  const OPERATIONS = {
    add: t('edit-added'),
    update: t('edit-updated'),
    delete: t('edit-deleted'),
    move: t('edit-moved'),
  };
  /** A diff of at most this many characters starts unfolded. */
  const SHORT_DIFF = 800;

  interface Props {
    message: ChatMessage;
    before: ChatMessage | undefined;
    chat: ChatView;
    words: RegExp | undefined;
    unfolded: Map<number, boolean>;
  }

  const { message, before, chat, words, unfolded }: Props = $props();
  const { seq, role, text, detail, sent_at, held, abandoned } = $derived(message);

  function author({ role, detail }: ChatMessage): string {
    if (detail?.kind === 'other_chat') return t('another-chat');
    return role === 'user' ? t('you') : AGENT_TITLES[chat.agent];
  }

  /** Paths inside the chat's folder are shown from there. */
  function short(path: string): string {
    return chat.folder && path.startsWith(`${chat.folder}/`) ? path.slice(chat.folder.length + 1) : tilde(path);
  }
</script>

{#if !before || author(before) !== author(message) || before.abandoned !== abandoned}
  <header class="row">
    <h3>{author(message)}</h3>
    {#if sent_at}<span class="detail">{dateAndTime(sent_at)}</span>{/if}
    {#if abandoned}<span class="row" title={t('abandoned-hint')}><Badge text={t('abandoned')} /></span>{/if}
  </header>
{/if}

{#if held}<p class="held"><Badge tone="watch" text={t('held-from-agents', { reason: HELD_REASONS[held] })} /></p>{/if}

{#if detail?.kind === 'call'}
  <Fold name={detail.name} subject={short(detail.input)} badge={OUTCOMES[detail.outcome]} {seq} {unfolded}>
    <pre class="wrap">{detail.input}</pre>
    {#if detail.output}<pre class="wrap muted">{detail.output}</pre>{/if}
  </Fold>
{:else if detail?.kind === 'edit'}
  {const subject = $derived(short(detail.path) + (detail.moved_to ? ` → ${short(detail.moved_to)}` : ''))}
  {const startsOpen = $derived(detail.diff !== '' && detail.diff.length <= SHORT_DIFF)}
  <Fold name={OPERATIONS[detail.operation]} {subject} {startsOpen} {seq} {unfolded}>
    <Diff diff={detail.diff} />
  </Fold>
{:else if detail?.kind === 'commit'}
  {const sha = $derived(code(detail.sha.slice(0, 7)))}
  <p class="commit muted clip">
    <Marked text={detail.branch ? t('committed-on', { sha, branch: detail.branch }) : t('committed', { sha })} />
  </p>
{:else if role === 'harness'}
  <Fold name={t('context')} subject={text} {seq} {unfolded}><pre class="wrap muted">{text}</pre></Fold>
{:else}
  <div class={['said', { abandoned }]}>
    <div class={{ typed: role === 'user' }}><Markdown source={text} {words} /></div>
  </div>
{/if}

<style>
  header {
    align-items: baseline;
    padding: 14px 0 2px;
  }

  h3 {
    font-size: 12.5px;
  }

  .said,
  .held {
    padding: 4px 0;
  }

  .typed {
    padding: 8px 12px;
    border-radius: var(--radius-large);
    background: var(--selected);
  }

  .abandoned {
    color: var(--muted);
  }

  .abandoned .typed {
    outline: 1px dashed var(--outline);
    outline-offset: -1px;
    background: none;
  }

  .commit {
    padding: 3px 0 3px 19px;
    font-size: 12px;
  }

  pre {
    padding: 8px 12px;
    font-size: 11.5px;
    white-space: pre-wrap;
    cursor: text;
  }

  pre + pre {
    border-top: 1px solid var(--line);
  }
</style>
