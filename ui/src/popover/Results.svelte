<script lang="ts">
  import SearchX from '@lucide/svelte/icons/search-x';

  import Empty from '../components/Empty.svelte';
  import Loaded from '../components/Loaded.svelte';
  import Passage from '../components/Passage.svelte';
  import { call } from '../lib/backend';
  import { findChats, NO_FILTERS, origin } from '../lib/chats';
  import { t } from '../lib/messages';
  import { Query } from '../lib/query.svelte';
  import { titleOf } from '../lib/status';
  import Row from './Row.svelte';

  const MOST_RESULTS = 12;

  const { query }: { query: string } = $props();
  // It does not follow the index, since new results would move rows under the pointer.
  const found = new Query([], () => findChats(query, NO_FILTERS, MOST_RESULTS));

  export function settled(): Promise<void> {
    return found.settled();
  }
</script>

<Loaded query={found}>
  {#snippet children({ chats, notice, advice })}
    {#if notice}<p class="detail">{notice}</p>{/if}
    <ul aria-label={t('results')}>
      {#each chats as chat (chat.chat_id)}
        <Row title={titleOf(chat)} detail={origin(chat)} destination={{ view: 'chats', chat: chat.chat_id, query }}>
          <span class="passage clip muted"><Passage text={chat.snippet} /></span>
        </Row>
      {/each}
    </ul>
    {#if chats.length === 0}
      <Empty icon={SearchX} title={t('no-chat-matches')} text={advice}>
        <button class="button" onclick={() => call('open_main', { destination: { view: 'chats', query } })}>
          {t('search-in-window')}
        </button>
      </Empty>
    {/if}
  {/snippet}
</Loaded>

<style>
  p {
    padding: 2px 16px 4px;
  }

  .passage {
    padding: 1px 0 2px;
    font-size: 12px;
  }
</style>
