<!-- @component Finds chats to tick. Those that are ticked stay at the top, whatever is searched for next. -->
<script lang="ts">
  import Loaded from '../../components/Loaded.svelte';
  import SearchField from '../../components/SearchField.svelte';
  import { findChats, NO_FILTERS, origin } from '../../lib/chats';
  import { t } from '../../lib/messages';
  import { Query } from '../../lib/query.svelte';
  import { titleOf } from '../../lib/status';
  import type { FoundChat } from '../../lib/types';

  const MOST_RESULTS = 20;

  let { chosen = $bindable() }: { chosen: FoundChat[] } = $props();
  let typed = $state('');
  const found = new Query([], () => findChats(typed.trim(), NO_FILTERS, MOST_RESULTS));
  const isAmong = (chats: FoundChat[], { chat_id }: FoundChat): boolean => chats.some((it) => it.chat_id === chat_id);

  function toggle(chat: FoundChat): void {
    chosen = isAmong(chosen, chat) ? chosen.filter((other) => other.chat_id !== chat.chat_id) : [...chosen, chat];
  }
</script>

<div class="labelled">
  <span class="detail">{t('bank-chats')}</span>
  <SearchField bind:value={typed} onkeydown={(event) => event.key === 'Enter' && event.preventDefault()} />
  <div class="chats card">
    <Loaded query={found}>
      {#snippet children({ chats })}
        {#each [...chosen.filter((chat) => !isAmong(chats, chat)), ...chats] as chat (chat.chat_id)}
          <label class="row pressable">
            <input type="checkbox" checked={isAmong(chosen, chat)} onchange={() => toggle(chat)} />
            <span class="clip grow">{titleOf(chat)}</span>
            <span class="detail figure">{origin(chat)}</span>
          </label>
        {:else}
          <p class="muted">{t('bank-no-chat-matches')}</p>
        {/each}
      {/snippet}
    </Loaded>
  </div>
</div>

<style>
  .chats {
    height: 150px;
    margin-top: 3px;
    overflow-y: auto;
  }

  label,
  p {
    padding: 5px 12px;
  }
</style>
