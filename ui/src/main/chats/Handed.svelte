<!-- @component What Recall handed a chat unasked, and when, with Mute beside each item. -->
<script lang="ts">
  import Inbox from '@lucide/svelte/icons/inbox';

  import Badge from '../../components/Badge.svelte';
  import Empty from '../../components/Empty.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import { call } from '../../lib/backend';
  import { dateAndTime, dotted } from '../../lib/format';
  import { t } from '../../lib/messages';
  import { Query } from '../../lib/query.svelte';
  import type { BriefKind, BriefOccasion, ChatId, Destination, ReceiptItem } from '../../lib/types';
  import { go } from '../navigation.svelte';
  import Section from '../Section.svelte';

  const OCCASIONS: Record<BriefOccasion, string> = {
    start: t('occasion-start'),
    prompt: t('occasion-prompt'),
    read: t('occasion-read'),
    failure: t('occasion-failure'),
    compaction: t('occasion-compaction'),
    exploration: t('occasion-exploration'),
  };
  const KINDS: Record<BriefKind, string> = {
    note: t('handed-note'),
    chat: t('handed-chat'),
    rule: t('handed-rule'),
    handoff: t('handed-handoff'),
    report: t('handed-report'),
  };

  const { id }: { id: ChatId } = $props();
  const receipts = new Query(['live', 'chats'], () => call('receipts', { chat: id }));

  function source({ note_id, chat_id }: ReceiptItem): Destination | undefined {
    if (note_id) return { view: 'memory', note: note_id };
    return chat_id && chat_id !== id ? { view: 'chats', chat: chat_id } : undefined;
  }
</script>

<Loaded query={receipts}>
  {#snippet children(list)}
    {#each list as { at, occasion, cue, tokens, items }, number (number)}
      <Section title={OCCASIONS[occasion]} note={dotted(dateAndTime(at), t('about-tokens', { count: tokens }), cue)}>
        <ul class="card divided">
          {#each items as item, place (place)}
            {const { title, text, kind, muted } = $derived(item)}
            {const destination = $derived(source(item))}
            <li>
              <div class="row">
                {#if destination}
                  <button class="link clip" onclick={() => go(destination)}>{title}</button>
                {:else}
                  <strong class="clip">{title}</strong>
                {/if}
                <span class="detail kind">{KINDS[kind]}</span>
                {#if muted}<Badge text={t('muted')} />{/if}
                <button
                  class="button quiet"
                  aria-label={muted ? t('unmute-item', { title }) : t('mute-item', { title })}
                  title={muted ? t('unmute-hint') : t('mute-hint')}
                  onclick={() => receipts.after(call('mute_item', { id: item.id, muted: !muted }))}
                >
                  {muted ? t('unmute') : t('mute')}
                </button>
              </div>
              <p class={['wrap', { muted }]}>{text.replace(/^- /, '')}</p>
            </li>
          {/each}
        </ul>
      </Section>
    {:else}
      <Empty icon={Inbox} title={t('nothing-handed')} text={t('nothing-handed-text')} />
    {/each}
  {/snippet}
</Loaded>

<style>
  .kind {
    flex: 1 0 auto;
  }

  .button {
    height: 22px;
    margin-right: -7px;
  }

  p {
    margin-top: 4px;
    padding-left: 9px;
    border-left: 2px solid var(--outline);
    white-space: pre-wrap;
    cursor: text;
  }
</style>
