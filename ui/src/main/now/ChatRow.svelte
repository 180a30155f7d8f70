<!-- @component A recent chat, with what can be done to its uncommitted lines. -->
<script lang="ts">
  import Badge from '../../components/Badge.svelte';
  import Needs from '../../components/Needs.svelte';
  import ReplyButton from '../../components/ReplyButton.svelte';
  import { END } from '../../lib/chats';
  import { now } from '../../lib/clock.svelte';
  import { ask } from '../../lib/dialogs';
  import { ago, baseName, dotted, inList } from '../../lib/format';
  import { t } from '../../lib/messages';
  import { lastWord, stateOf, titleOf, whereabouts } from '../../lib/status';
  import { AGENT_TITLES, type Approval, type Session } from '../../lib/types';
  import { go } from '../navigation.svelte';
  import CommitDialog from './CommitDialog.svelte';
  import UndoDialog from './UndoDialog.svelte';

  interface Props {
    chat: Session;
    approvals: Approval[];
    withRepo?: boolean;
    onsettled: () => void;
  }

  const { chat, approvals, withRepo = false, onsettled }: Props = $props();
  const where = $derived(withRepo ? whereabouts(chat) : dotted(AGENT_TITLES[chat.agent], chat.branch));
</script>

<li>
  <div class="row">
    <div class="grow">
      <button class="title clip" title={titleOf(chat)} onclick={() => go({ view: 'chats', chat: chat.id, seq: END })}>
        {titleOf(chat)}
      </button>
      <p class="detail clip" title={chat.files.join('\n')}>
        {dotted(
          ago(chat.updated_at, now()),
          where,
          chat.live && !chat.hooks && t('chat-not-connected'),
          inList(chat.files.map(baseName)),
        )}
      </p>
      {#if chat.state !== 'waiting' && lastWord(chat)}<p class="muted clip" title={lastWord(chat)}>
          {lastWord(chat)}
        </p>{/if}
    </div>
    {#if chat.files.length > 0}
      <button
        class="button quiet"
        aria-label={t('undo-lines-of', { title: titleOf(chat) })}
        onclick={() => ask(UndoDialog, { chat: chat.id })}
      >
        {t('undo-ask')}
      </button>
      <button
        class="button"
        aria-label={t('commit-lines-of', { title: titleOf(chat) })}
        onclick={() => ask(CommitDialog, { chat: chat.id })}
      >
        {t('commit-ask')}
      </button>
    {/if}
    <ReplyButton {chat} />
    <span class="state"><Badge {...stateOf(chat)} /></span>
  </div>
  <Needs {chat} {approvals} {onsettled} />
</li>

<style>
  .title {
    max-width: 100%;
    font-weight: 500;
    cursor: pointer;
  }

  .title:hover {
    text-decoration: underline;
  }

  .state {
    display: flex;
    justify-content: flex-end;
    width: 72px;
  }
</style>
