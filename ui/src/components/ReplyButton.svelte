<script lang="ts">
  import Reply from '@lucide/svelte/icons/reply';

  import { ask } from '../lib/dialogs';
  import { t } from '../lib/messages';
  import { titleOf } from '../lib/status';
  import type { Session } from '../lib/types';
  import ReplyDialog from './ReplyDialog.svelte';

  const { chat }: { chat: Session } = $props();
</script>

<!-- Without hooks it only keeps its place, so that the rows' badges line up. -->
<button
  class="button quiet"
  style:visibility={chat.arrival ? undefined : 'hidden'}
  aria-label={t('reply-to', { title: titleOf(chat) })}
  title={t('reply')}
  onclick={() => ask(ReplyDialog, { chat })}
>
  <Reply />
</button>
