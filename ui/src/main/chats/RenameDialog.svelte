<script lang="ts">
  import { untrack } from 'svelte';

  import Dialog from '../../components/Dialog.svelte';
  import { call } from '../../lib/backend';
  import { t } from '../../lib/messages';
  import type { ChatView } from '../../lib/types';

  const { chat, onrenamed }: { chat: ChatView; onrenamed: () => void } = $props();
  let title = $state(untrack(() => chat.title));
  const isChanged = $derived(title.trim() !== chat.title);

  async function rename(): Promise<string> {
    await call('rename', { chat: chat.chat_id, title });
    onrenamed();
    return title.trim() ? t('renamed') : t('renamed-back');
  }
</script>

<Dialog title={t('rename-chat')} verb={t('rename')} ready={isChanged} hasDraft={isChanged && title !== ''} act={rename}>
  <input
    class="field"
    aria-label={t('rename-title')}
    bind:value={title}
    onfocus={(event) => event.currentTarget.select()}
  />
  <p class="detail">{t('rename-text')}</p>
</Dialog>
