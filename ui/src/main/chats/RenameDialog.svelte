<script lang="ts">
  import Confirm from '../../components/Confirm.svelte';
  import { call } from '../../lib/backend';
  import type { ChatView } from '../../lib/types';

  const { chat, onrenamed, onclose }: { chat: ChatView; onrenamed: () => void; onclose: () => void } = $props();
  let title = $state('');

  async function rename(): Promise<string> {
    await call('rename', { chat: chat.chat_id, title });
    onrenamed();
    return title.trim() ? 'The chat is renamed' : 'The chat has its own title again';
  }
</script>

<Confirm title="Rename this chat" verb="Rename" act={rename} {onclose}>
  <input class="field" aria-label="Title" placeholder={chat.title} bind:value={title} />
  <p class="detail">Nothing overwrites a title that you give. Leave it empty to take yours back.</p>
</Confirm>
