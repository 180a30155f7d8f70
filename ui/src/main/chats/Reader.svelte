<!-- @component One chat. Only the rows in view are drawn, so its length does not matter. -->
<script lang="ts">
  import ArrowDownToLine from '@lucide/svelte/icons/arrow-down-to-line';
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import ChevronUp from '@lucide/svelte/icons/chevron-up';
  import { tick, untrack } from 'svelte';
  import { SvelteMap } from 'svelte/reactivity';
  import { VList, type VListHandle } from 'virtua/svelte';

  import Loaded from '../../components/Loaded.svelte';
  import Segmented from '../../components/Segmented.svelte';
  import { END } from '../../lib/chats';
  import { isAsking } from '../../lib/dialogs';
  import { hasMatch, matchedWords, nextMatch } from '../../lib/matches';
  import { t } from '../../lib/messages';
  import type { ChatId, ChatMessage, SearchHit } from '../../lib/types';
  import { GrowingChat } from './growing.svelte';
  import Handed from './Handed.svelte';
  import Message from './Message.svelte';
  import ReaderHeader from './ReaderHeader.svelte';
  import Recap from './Recap.svelte';

  /** Within this many pixels of its end, a chat is followed as it grows. */
  const NEAR_END = 40;
  /** This many pixels of what came before a row stay in view. */
  const LEAD = 80;

  interface Props {
    id: ChatId;
    hits: SearchHit[];
    /** The message to open at, if no search chooses one. */
    seq: number | undefined;
    onopen: (chat: ChatId) => void;
    onforgotten: () => void;
  }

  const { id, hits, seq: asked, onopen, onforgotten }: Props = $props();

  const growing = new GrowingChat(untrack(() => id));
  const chat = growing.view;
  const messages = $derived(
    (chat.value?.messages ?? []).filter((message, at, all) => !onlyMakes(message, all[at + 1])),
  );

  /** The same hits arrive anew whenever any chat grows, and must not redraw the rows. */
  const snippets = $derived(hits.map((hit) => hit.snippet).join('\n'));
  const words = $derived(matchedWords([snippets]));
  const ownHits = $derived(hits.filter((hit) => hit.chat_id === id).map((hit) => hit.seq));
  const matches = $derived(
    messages.flatMap(({ seq, text, role }, at) =>
      ownHits.includes(seq) || ((role === 'user' || role === 'assistant') && hasMatch(words, text)) ? [at] : [],
    ),
  );
  const bestSeq = $derived(ownHits[0] ?? asked);
  let list = $state<VListHandle>();
  let pane = $state<HTMLElement>();
  let current = $state(-1);
  /** The row that was jumped to, until its match is in view. */
  let sought: number | undefined;
  let scrolledTo = 0;
  let tab = $state<'messages' | 'recap' | 'handed'>('messages');
  let following = $derived(bestSeq === END);

  /** Kept here, because a row that scrolls out of view is destroyed. */
  const unfolded = new SvelteMap<number, boolean>();

  /** A call that did nothing but make the edit after it would say the same thing twice. */
  function onlyMakes({ detail: call, held }: ChatMessage, next: ChatMessage | undefined): boolean {
    const edit = next?.detail;
    return (
      !held && call?.kind === 'call' && edit?.kind === 'edit' && call.input !== '' && edit.path.endsWith(call.input)
    );
  }

  function jump(row: number | undefined): void {
    const message = messages[row ?? -1];
    if (row === undefined || !message) return;
    current = row;
    tab = 'messages';
    following = false;
    unfolded.set(message.seq, true);
    sought = row;
    list?.scrollToIndex(row, { offset: -LEAD });
    void tick().then(() => showMatch(pane?.querySelector(`[data-row="${row}"]`)));
  }

  /** A row can be taller than the window, and where its match lies is known only once it is drawn. */
  function showMatch(entry: Element | null | undefined): void {
    if (!entry || !list || sought === undefined || entry.getAttribute('data-row') !== String(sought)) return;
    const [row, mark] = [sought, entry.querySelector('mark')];
    const depth = mark ? mark.getBoundingClientRect().top - entry.getBoundingClientRect().top : 0;
    const room = list.getViewportSize();
    sought = undefined;
    if (depth > room / 2) list.scrollToIndex(row, { offset: depth - room / 3 });
  }

  function toEnd(): void {
    tab = 'messages';
    following = true;
    list?.scrollToIndex(messages.length - 1, { align: 'end' });
  }

  function onkeydown(event: KeyboardEvent): void {
    const isTyping = event.target instanceof HTMLInputElement && event.target.value !== '';
    if (isTyping || event.target instanceof HTMLSelectElement || isAsking() || tab !== 'messages') return;
    if (event.key === 'End') toEnd();
    else if (event.key === 'Home') jump(0);
    else return;
    event.preventDefault();
  }

  function step(by: 1 | -1): void {
    jump(nextMatch(matches, current, by));
  }

  $effect(() => {
    if (list && bestSeq !== undefined) untrack(() => jump(messages.findIndex(({ seq }) => seq >= bestSeq)));
  });

  $effect(() => {
    const last = messages.length - 1;
    if (list) untrack(() => following && list?.scrollToIndex(last, { align: 'end' }));
  });

  /** Moving up ends the following at once. Rows that turn out shorter than guessed move it up too, but only to the end. */
  function onscroll(offset: number): void {
    const left = list ? list.getScrollSize() - list.getViewportSize() - offset : 0;
    if (offset < scrolledTo && left > 2) following = false;
    else if (offset > scrolledTo && left < NEAR_END) following = true;
    scrolledTo = offset;
  }
</script>

<svelte:window {onkeydown} />

<Loaded query={chat}>
  {#snippet children(view)}
    {#if view}
      <ReaderHeader chat={view} {hits} {onopen} onrenamed={() => chat.refresh()} {onforgotten} />
      <div class="bar row">
        <Segmented
          label={t('reader-tabs')}
          choices={[
            ['messages', t('messages')],
            ['recap', t('recap')],
            ['handed', t('handed')],
          ]}
          bind:value={tab}
        />
        <span class="grow"></span>
        {#if matches.length > 0}
          <span class="detail figure" role="status">
            {t('match-of', { number: matches.indexOf(current) + 1 || '–', count: matches.length })}
          </span>
          <button class="button quiet" aria-label={t('previous-match')} onclick={() => step(-1)}><ChevronUp /></button>
          <button class="button quiet" aria-label={t('next-match')} onclick={() => step(1)}><ChevronDown /></button>
        {/if}
        <button class="button quiet" aria-label={t('to-end')} title={t('to-end-hint')} onclick={toEnd}>
          <ArrowDownToLine />
        </button>
      </div>
      <div class="body">
        <div class="messages" bind:this={pane} inert={tab !== 'messages'}>
          <VList
            bind:this={list}
            data={messages}
            getKey={({ seq }) => seq}
            {onscroll}
            tabindex={0}
            role="region"
            aria-label={t('messages')}
          >
            {#snippet children(message, at)}
              <div
                data-row={at}
                {@attach (entry) => void tick().then(() => showMatch(entry))}
                class={[
                  'entry',
                  {
                    first: at === 0,
                    last: at === messages.length - 1,
                    current: at === current && (matches.length > 0 || asked !== undefined),
                  },
                ]}
              >
                <Message {message} chat={view} before={messages[at - 1]} {words} {unfolded} />
              </div>
            {/snippet}
          </VList>
        </div>
        {#if tab !== 'messages'}
          <div class="cover">
            {#if tab === 'recap'}<Recap {id} events={growing.events} />{:else}<Handed {id} />{/if}
          </div>
        {/if}
      </div>
    {/if}
  {/snippet}
</Loaded>

<style>
  .bar {
    flex: none;
    gap: 2px;
    padding: 0 16px 10px 20px;
    border-bottom: 1px solid var(--line);
  }

  .bar > span {
    padding-right: 4px;
  }

  .body {
    position: relative;
    flex: 1;
  }

  .messages,
  .cover {
    position: absolute;
    inset: 0;
  }

  /* It lies over the messages, so that they keep their place. */
  .cover {
    --problem-inset: 0;
    display: flex;
    flex-direction: column;
    gap: 20px;
    padding: 16px max(20px, 50% - 410px) 28px;
    overflow-y: auto;
    background: var(--surface);
  }

  .messages > :global(*) {
    outline-offset: -2px;
  }

  .entry {
    max-width: 860px;
    margin: 0 auto;
    padding: 0 20px;
  }

  .first {
    padding-top: 6px;
  }

  .last {
    padding-bottom: 28px;
  }

  .current {
    box-shadow: inset 3px 0 var(--series-3);
  }
</style>
