<!-- @component The chats, newest or best match first, beside the one that is open. -->
<script lang="ts">
  import MessagesSquare from '@lucide/svelte/icons/messages-square';
  import SearchX from '@lucide/svelte/icons/search-x';

  import Empty from '../../components/Empty.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import NothingYet from '../../components/NothingYet.svelte';
  import Passage from '../../components/Passage.svelte';
  import SearchField from '../../components/SearchField.svelte';
  import { findChats, NO_FILTERS, origin } from '../../lib/chats';
  import { t } from '../../lib/messages';
  import { Query } from '../../lib/query.svelte';
  import { titleOf } from '../../lib/status';
  import type { ChatId, Destination } from '../../lib/types';
  import Panes from '../Panes.svelte';
  import { inChats as visit } from '../visit.svelte';
  import Filters from './Filters.svelte';
  import Reader from './Reader.svelte';

  const PAGE = 50;

  const { destination }: { destination: Extract<Destination, { view: 'chats' }> } = $props();
  const { filters, chosen, open } = $derived(visit);
  const typed = $derived(visit.typed.trim());
  /** The words for which tool output is searched too. */
  let exact = $state<string>();
  let limit = $state(PAGE);
  let field = $state<SearchField>();

  $effect.pre(() => {
    const { chat, query, project } = destination;
    if (!chat && !query && !project) return;
    visit.typed = query ?? '';
    visit.filters = { ...NO_FILTERS, project: project ?? '' };
    choose(chat);
  });

  $effect(() => {
    void destination;
    field?.focus();
  });

  const found = new Query(['chats'], () => findChats(typed, filters, limit, exact === typed));
  const isNarrowed = $derived(typed !== '' || Object.values(filters).some(Boolean));
  const hasNoChats = $derived(!isNarrowed && found.value?.chats.length === 0);
  const hits = $derived(found.value?.chats.find((chat) => chat.chat_id === chosen)?.hits ?? []);

  function choose(chat: ChatId | undefined): void {
    visit.open = visit.chosen = chat;
  }

  function showAll(): void {
    visit.typed = '';
    visit.filters = { ...NO_FILTERS };
  }

  function forgotten(): void {
    choose(undefined);
    void found.refresh();
  }
</script>

<Panes title={t('view-chats')} settled={() => found.settled()}>
  {#snippet controls()}
    <SearchField bind:this={field} bind:value={visit.typed} />
    <Filters bind:filters={visit.filters} />
  {/snippet}
  {#snippet rows()}
    <Loaded query={found}>
      {#snippet children({ chats, notice, advice })}
        {#if notice}<p class="detail notice" role="status">{notice}</p>{/if}
        <ul>
          {#each chats as chat (chat.chat_id)}
            <li>
              <button
                class="pressable"
                data-stop
                aria-current={chat.chat_id === chosen}
                onclick={() => choose(chat.chat_id)}
              >
                <strong class="clip" title={titleOf(chat)}>{titleOf(chat)}</strong>
                <span class="detail clip">{origin(chat)}</span>
                {#if chat.snippet}<span class="passage muted wrap"><Passage text={chat.snippet} /></span>{/if}
              </button>
            </li>
          {/each}
        </ul>
        {#if chats.length >= limit}
          <button class="button more" onclick={() => (limit += PAGE)}>{t('show-more')}</button>
        {:else if chats.length === 0 && isNarrowed}
          <Empty icon={SearchX} title={t('no-chat-matches')} text={exact === typed ? t('no-output-matches') : advice}>
            {#if typed && exact !== typed}
              <button class="button" onclick={() => (exact = typed)}>{t('search-output')}</button>
            {/if}
            <button class="button" onclick={showAll}>{t('show-all-chats')}</button>
          </Empty>
        {/if}
      {/snippet}
    </Loaded>
  {/snippet}
  {#if open}
    {#key open}
      <Reader
        id={open}
        {hits}
        seq={open === destination.chat ? destination.seq : undefined}
        onopen={(chat) => (visit.open = chat)}
        onforgotten={forgotten}
      />
    {/key}
  {:else if hasNoChats}
    <NothingYet icon={MessagesSquare} title={t('no-chats')} text={t('no-chats-text')} />
  {:else if found.value?.chats.length}
    <Empty icon={MessagesSquare} title={t('choose-chat')} text={t('choose-chat-text')} />
  {/if}
</Panes>

<style>
  .passage {
    display: -webkit-box;
    margin-top: 2px;
    overflow: hidden;
    font-size: 12px;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 2;
    line-clamp: 2;
  }

  .notice {
    padding: 4px 10px;
  }

  .more {
    margin: 8px;
  }
</style>
