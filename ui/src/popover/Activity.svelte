<!-- @component Lost work, waiting chats, breaks and overlaps, then new rules and the other live chats. -->
<script lang="ts">
  import CircleCheck from '@lucide/svelte/icons/circle-check';

  import Badge from '../components/Badge.svelte';
  import BreakRow from '../components/BreakRow.svelte';
  import Capped from '../components/Capped.svelte';
  import Conversation from '../components/Conversation.svelte';
  import LostWork from '../components/LostWork.svelte';
  import Needs from '../components/Needs.svelte';
  import NothingYet from '../components/NothingYet.svelte';
  import OverlapHeader from '../components/OverlapHeader.svelte';
  import ProjectFilter from '../components/ProjectFilter.svelte';
  import ReplyButton from '../components/ReplyButton.svelte';
  import SameTaskRow from '../components/SameTaskRow.svelte';
  import { call } from '../lib/backend';
  import { END } from '../lib/chats';
  import { t } from '../lib/messages';
  import { lastWord, placeOf, stateOf, titleOf, whereabouts } from '../lib/status';
  import type { Approval, Session, Status } from '../lib/types';
  import Learned from './Learned.svelte';
  import Row from './Row.svelte';

  const LATEST_MESSAGES = 2;

  interface Props {
    status: Status;
    approvals: Approval[];
    onreview: (snapshot: number) => void;
    onsettled: () => void;
  }

  const { status, approvals, onreview, onsettled }: Props = $props();
  const live = $derived(status.sessions.filter((chat) => chat.live));
  const waiting = $derived(live.filter((chat) => chat.state === 'waiting'));
  const others = $derived(live.filter((chat) => chat.state !== 'waiting'));
  let project = $state('');
</script>

{#snippet rows(label: string, chats: Session[])}
  <ul aria-label={label}>
    {#each chats as chat (chat.id)}
      <Row title={titleOf(chat)} detail={whereabouts(chat)} destination={{ view: 'chats', chat: chat.id, seq: END }}>
        {#snippet trailing()}<Badge {...stateOf(chat)} />{/snippet}
        {#snippet actions()}<ReplyButton {chat} />{/snippet}
        {#snippet below()}
          {const said = $derived(chat.state === 'waiting' ? null : lastWord(chat))}
          {#if said}<p class="said clip muted" title={said}>{said}</p>{/if}
          <Needs {chat} {approvals} {onsettled} />
        {/snippet}
      </Row>
    {/each}
  </ul>
{/snippet}

<Capped items={status.lost} first={3} rest={(count) => t('more-snapshots', { count })}>
  {#snippet children(shown)}
    {#each shown as lost (lost.snapshot)}
      <article><LostWork {lost} sessions={status.sessions} {onreview} {onsettled} /></article>
    {/each}
  {/snippet}
</Capped>

{#if waiting.length > 0}{@render rows(t('waiting-for-you'), waiting)}{/if}

<Capped items={status.breaks} first={3} rest={(count) => t('more-breaks', { count })}>
  {#snippet children(shown)}
    {#each shown as broken, at (at)}<article><BreakRow {broken} /></article>{/each}
  {/snippet}
</Capped>

{#each status.overlaps as overlap (overlap.id)}
  {const earlier = $derived(overlap.messages.length - LATEST_MESSAGES)}
  <article class="stack">
    <OverlapHeader {overlap} onresolved={onsettled} />
    {#if overlap.messages.length > 0}
      <Conversation brief isPair={overlap.sessions.length === 2} messages={overlap.messages.slice(-LATEST_MESSAGES)} />
    {/if}
    <button class="link" data-stop onclick={() => call('open_main', { destination: { view: 'now' } })}>
      {t('see-diffs', { count: Math.max(earlier, 0) })}
    </button>
  </article>
{/each}

{#each status.same_task as same (same.sessions.join())}
  <article><SameTaskRow {same} /></article>
{/each}

<Learned />

{#if others.length > 0}
  <header class="row">
    <h2 class="detail grow">{t('live-chats')}</h2>
    <ProjectFilter chats={others} bind:chosen={project} />
  </header>
  {@render rows(t('live-chats'), project ? others.filter((chat) => placeOf(chat) === project) : others)}
{/if}

{#if live.length === 0 && status.overlaps.length + status.lost.length + status.breaks.length === 0}
  <NothingYet icon={CircleCheck} title={t('nothing-needs-you')} text={t('no-live-chats-text')} />
{/if}

<style>
  article {
    flex: none;
    margin: 6px 8px 2px;
    padding: 7px;
    border: 1px solid var(--line);
    border-radius: var(--radius-large);
    background: var(--sunken);
  }

  .link {
    align-self: flex-start;
    font-size: var(--small);
  }

  ul {
    --needs-inset: 0 8px 6px;
  }

  .said {
    margin-top: -3px;
    padding: 0 8px 6px;
    font-size: 12px;
  }

  header {
    --filter-height: 22px;
    padding: 8px 16px 2px;
  }

  h2 {
    font-weight: 600;
  }
</style>
