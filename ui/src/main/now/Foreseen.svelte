<!-- @component Where chats meet without sharing a line: breaks, and the same task twice. -->
<script lang="ts">
  import BreakRow from '../../components/BreakRow.svelte';
  import Capped from '../../components/Capped.svelte';
  import SameTaskRow from '../../components/SameTaskRow.svelte';
  import { t } from '../../lib/messages';
  import type { Status } from '../../lib/types';
  import Section from '../Section.svelte';

  const { status }: { status: Status } = $props();
</script>

{#if status.breaks.length > 0}
  <Section title={t('breaks')}>
    <Capped items={status.breaks} first={5} rest={(count) => t('more-breaks', { count })}>
      {#snippet children(shown)}
        <ul class="card divided">
          {#each shown as broken, at (at)}<li><BreakRow {broken} /></li>{/each}
        </ul>
      {/snippet}
    </Capped>
  </Section>
{/if}
{#if status.same_task.length > 0}
  <Section title={t('same-task')}>
    <ul class="card divided">
      {#each status.same_task as same (same.sessions.join())}
        <li><SameTaskRow {same} /></li>
      {/each}
    </ul>
  </Section>
{/if}

<style>
  li {
    padding: 10px 14px;
  }
</style>
