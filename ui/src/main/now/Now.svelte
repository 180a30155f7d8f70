<!-- @component What the chats are doing, where they meet, and what can be brought back. -->
<script lang="ts">
  import CircleCheck from '@lucide/svelte/icons/circle-check';

  import Capped from '../../components/Capped.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import LostWork from '../../components/LostWork.svelte';
  import NothingYet from '../../components/NothingYet.svelte';
  import ProjectFilter from '../../components/ProjectFilter.svelte';
  import RestoreDialog from '../../components/RestoreDialog.svelte';
  import { tilde } from '../../lib/about';
  import { call } from '../../lib/backend';
  import { ask } from '../../lib/dialogs';
  import { baseName } from '../../lib/format';
  import { groupBy } from '../../lib/group';
  import { t } from '../../lib/messages';
  import { Query } from '../../lib/query.svelte';
  import { placeOf } from '../../lib/status';
  import type { Glance, Session, TimelineTurn } from '../../lib/types';
  import Page from '../Page.svelte';
  import Section from '../Section.svelte';
  import ChatRow from './ChatRow.svelte';
  import Foreseen from './Foreseen.svelte';
  import OverlapCard from './OverlapCard.svelte';
  import Snapshots from './Snapshots.svelte';
  import Timeline from './Timeline.svelte';
  import VersionsDialog from './VersionsDialog.svelte';

  const { glance }: { glance: Query<Glance> } = $props();
  const snapshots = new Query(['live'], () => call('snapshots'));
  const timelines = new Query(['live'], () => call('timelines'));
  /** What needs the person shows whichever project is chosen. */
  let project = $state('');
  const listed = $derived(glance.value?.status.sessions.filter((chat) => !project || placeOf(chat) === project) ?? []);

  function askForAFile(): void {
    const places = [...(timelines.value ?? []), ...(glance.value?.status.sessions ?? [])];
    ask(VersionsDialog, { checkouts: [...new Set(places.flatMap((place) => place.checkout ?? []))] });
  }

  function isListed({ turns }: { turns: TimelineTurn[] }): boolean {
    return !project || turns.some((turn) => listed.some((chat) => chat.id === turn.chat_id));
  }

  function byBranch(chats: Session[]): Session[] {
    return groupBy(chats, (chat) => chat.branch).flatMap(([, onBranch]) => onBranch);
  }
</script>

<Page title={t('view-now')} subtitle={glance.value?.headline}>
  {#snippet controls()}
    <ProjectFilter chats={glance.value?.status.sessions ?? []} bind:chosen={project} />
    <button class="button" onclick={askForAFile}>{t('file-versions-ask')}</button>
  {/snippet}
  <Loaded query={glance}>
    {#snippet children({ status, status: { sessions, overlaps, lost }, approvals })}
      {const waiting = $derived(sessions.filter((chat) => chat.state === 'waiting'))}
      {const others = $derived(listed.filter((chat) => chat.state !== 'waiting'))}
      {#if lost.length > 0}
        <Section title={t('lost-work')}>
          <Capped items={lost} first={5} rest={(count) => t('more-snapshots', { count })}>
            {#snippet children(shown)}
              <div class="card divided">
                {#each shown as loss (loss.snapshot)}
                  <LostWork
                    lost={loss}
                    {sessions}
                    onreview={(id) => ask(RestoreDialog, { id })}
                    onsettled={() => glance.refresh()}
                  />
                {/each}
              </div>
            {/snippet}
          </Capped>
        </Section>
      {/if}
      {#if waiting.length > 0}
        <Section title={t('waiting-for-you')}>
          <ul class="card divided">
            {#each waiting as chat (chat.id)}
              <ChatRow {chat} {approvals} withRepo onsettled={() => glance.refresh()} />
            {/each}
          </ul>
        </Section>
      {/if}
      <Foreseen {status} />
      {#if overlaps.length > 0}
        <Section title={t('overlaps')}>
          {#each overlaps as overlap (overlap.id)}
            <OverlapCard {overlap} onresolved={() => glance.refresh()} />
          {/each}
        </Section>
      {/if}
      {#each groupBy(others, placeOf) as [repo, chats] (repo)}
        <Section title={baseName(repo)} note={tilde(repo)}>
          <ul class="card divided">
            {#each byBranch(chats) as chat (chat.id)}
              <ChatRow {chat} {approvals} onsettled={() => glance.refresh()} />
            {/each}
          </ul>
        </Section>
      {/each}
      {#if sessions.length === 0 && overlaps.length === 0 && lost.length === 0}
        <NothingYet icon={CircleCheck} title={t('all-quiet')} text={t('no-live-chats-text')} />
      {/if}
    {/snippet}
  </Loaded>
  <Loaded query={timelines}>
    {#snippet children(list)}
      {#each list.filter(isListed) as timeline (timeline.checkout)}<Timeline {timeline} />{/each}
    {/snippet}
  </Loaded>
  <Loaded query={snapshots}>
    {#snippet children(list)}
      {#if list.length > 0}<Snapshots snapshots={list} />{/if}
    {/snippet}
  </Loaded>
</Page>
