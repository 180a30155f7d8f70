<!-- @component What the chats are doing, where they meet, and what can be brought back. -->
<script lang="ts">
  import CircleCheck from '@lucide/svelte/icons/circle-check';

  import Loaded from '../../components/Loaded.svelte';
  import NothingYet from '../../components/NothingYet.svelte';
  import { tilde } from '../../lib/about';
  import { call } from '../../lib/backend';
  import { baseName } from '../../lib/format';
  import { groupBy } from '../../lib/group';
  import { Query } from '../../lib/query.svelte';
  import type { Glance, Session } from '../../lib/types';
  import Page from '../Page.svelte';
  import Section from '../Section.svelte';
  import ChatRow from './ChatRow.svelte';
  import OverlapCard from './OverlapCard.svelte';
  import Snapshots from './Snapshots.svelte';

  const { glance }: { glance: Query<Glance> } = $props();
  const snapshots = new Query(['live'], () => call('snapshots'));

  function byBranch(chats: Session[]): Session[] {
    return groupBy(chats, (chat) => chat.branch).flatMap(([, onBranch]) => onBranch);
  }
</script>

<Page title="Now" subtitle={glance.value?.headline}>
  <Loaded query={glance}>
    {#snippet children({ status: { sessions, overlaps } })}
      {const waiting = $derived(sessions.filter((chat) => chat.state === 'waiting'))}
      {const others = $derived(sessions.filter((chat) => chat.state !== 'waiting'))}
      {#if waiting.length > 0}
        <Section title="Waiting for you">
          <ul class="card divided">
            {#each waiting as chat (chat.id)}<ChatRow {chat} withRepo />{/each}
          </ul>
        </Section>
      {/if}
      {#if overlaps.length > 0}
        <Section title="Overlaps">
          {#each overlaps as overlap (overlap.id)}
            <OverlapCard {overlap} {sessions} onresolved={() => glance.refresh()} />
          {/each}
        </Section>
      {/if}
      {#each groupBy(others, (chat) => chat.repo ?? chat.folder) as [repo, chats] (repo)}
        <Section title={baseName(repo)} note={tilde(repo)}>
          <ul class="card divided">
            {#each byBranch(chats) as chat (chat.id)}<ChatRow {chat} />{/each}
          </ul>
        </Section>
      {/each}
      {#if sessions.length === 0 && overlaps.length === 0}
        <NothingYet
          icon={CircleCheck}
          title="All quiet"
          text="Start a chat in one of your agents and it appears here."
        />
      {/if}
    {/snippet}
  </Loaded>
  <Loaded query={snapshots}>
    {#snippet children(list)}
      {#if list.length > 0}<Snapshots snapshots={list} />{/if}
    {/snippet}
  </Loaded>
</Page>
