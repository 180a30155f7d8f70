<!-- @component One chat. Only the rows in view are drawn, so its length does not matter. -->
<script lang="ts">
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import ChevronUp from '@lucide/svelte/icons/chevron-up';
  import { untrack } from 'svelte';
  import { SvelteMap } from 'svelte/reactivity';
  import { VList, type VListHandle } from 'virtua/svelte';

  import Loaded from '../../components/Loaded.svelte';
  import Segmented from '../../components/Segmented.svelte';
  import { call } from '../../lib/backend';
  import { END } from '../../lib/chats';
  import { matchedWords, nextMatch } from '../../lib/matches';
  import { Query } from '../../lib/query.svelte';
  import type { ChatId, ChatMessage, SearchHit } from '../../lib/types';
  import Handed from './Handed.svelte';
  import Message from './Message.svelte';
  import ReaderHeader from './ReaderHeader.svelte';
  import Recap from './Recap.svelte';

  /** Within this many pixels of its end, a chat is followed as it grows. */
  const NEAR_END = 40;

  interface Props {
    id: ChatId;
    hits: SearchHit[];
    /** The message to open at, if no search chooses one. */
    seq: number | undefined;
    onopen: (chat: ChatId) => void;
    onforgotten: () => void;
  }

  const { id, hits, seq: asked, onopen, onforgotten }: Props = $props();

  // Any chat's growth is announced, and this one may be huge, so it is fetched again only when it has grown itself.
  const length = new Query(['chats'], () => call('chat_length', { chat: id }).catch(() => null));
  const events = $derived(length.value);
  const chat = new Query(['privacy'], async () => (events === undefined ? undefined : call('show', { chat: id })));
  const messages = $derived(
    (chat.value?.messages ?? []).filter((message, at, all) => !onlyMakes(message, all[at + 1])),
  );

  const words = $derived(matchedWords(hits.map((hit) => hit.snippet)));
  const ownHits = $derived(hits.filter((hit) => hit.chat_id === id).map((hit) => hit.seq));
  const matches = $derived(
    messages.flatMap(({ seq, text, role }, at) =>
      ownHits.includes(seq) || ((role === 'user' || role === 'assistant') && words?.test(text)) ? [at] : [],
    ),
  );
  const bestSeq = $derived(ownHits[0] ?? asked);
  let list = $state<VListHandle>();
  let current = $state(-1);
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
    list?.scrollToIndex(Math.max(0, row - 1));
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

  function noticeEnd(): void {
    if (list) following = list.getScrollSize() - list.getViewportSize() - list.getScrollOffset() < NEAR_END;
  }
</script>

<Loaded query={chat}>
  {#snippet children(view)}
    {#if view}
      <ReaderHeader chat={view} {hits} {onopen} onrenamed={() => chat.refresh()} {onforgotten} />
      <div class="bar row">
        <Segmented
          label="Show"
          choices={[
            ['messages', 'Messages'],
            ['recap', 'Recap'],
            ['handed', 'From Recall'],
          ]}
          bind:value={tab}
        />
        {#if matches.length > 0}
          <span class="detail figure grow" role="status">
            Match {matches.indexOf(current) + 1 || '–'} of {matches.length}
          </span>
          <button class="button quiet" aria-label="Previous match" onclick={() => step(-1)}><ChevronUp /></button>
          <button class="button quiet" aria-label="Next match" onclick={() => step(1)}><ChevronDown /></button>
        {/if}
      </div>
      <div class="body">
        <div class="messages" inert={tab !== 'messages'}>
          <VList
            bind:this={list}
            data={messages}
            getKey={({ seq }) => seq}
            onscrollend={noticeEnd}
            tabindex={0}
            role="region"
            aria-label="Messages"
          >
            {#snippet children(message, at)}
              <div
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
            {#if tab === 'recap'}<Recap {id} {events} />{:else}<Handed {id} />{/if}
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
    flex: 1;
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
