<!-- @component The turns that changed one checkout, by chat. The latest come first. -->
<script lang="ts">
  import Capped from '../../components/Capped.svelte';
  import { tilde } from '../../lib/about';
  import { baseName, dotted } from '../../lib/format';
  import { groupBy } from '../../lib/group';
  import { t } from '../../lib/messages';
  import { titleOf } from '../../lib/status';
  import { AGENT_TITLES, type Timeline } from '../../lib/types';
  import Section from '../Section.svelte';
  import TurnRow from './TurnRow.svelte';

  const { timeline }: { timeline: Timeline } = $props();
  const { checkout, branch } = $derived(timeline);
</script>

<Section title={t('timeline-of', { checkout: baseName(checkout) })} note={dotted(branch, tilde(checkout))}>
  <div class="card">
    {#each groupBy(timeline.turns, (turn) => turn.chat_id) as [chat, turns] (chat)}
      <article>
        <h3 class="row">
          <span class="clip">{titleOf({ id: chat, title: turns[0]?.title })}</span>
          <span class="detail figure">{turns[0] && AGENT_TITLES[turns[0].agent]}</span>
        </h3>
        <Capped items={turns} first={3} rest={(count) => t('more-turns', { count })}>
          {#snippet children(shown)}
            <ol>
              {#each shown as turn (turn.turn)}
                {const hasLater = $derived(turns.some((other) => other.turn > turn.turn && !other.undone))}
                <TurnRow {turn} {checkout} {hasLater} />
              {/each}
            </ol>
          {/snippet}
        </Capped>
      </article>
    {/each}
  </div>
</Section>

<style>
  article {
    --more-inset: 4px 37px;
    padding: 10px 0 6px;
  }

  article + article {
    border-top: 1px solid var(--line);
  }

  h3 {
    align-items: baseline;
    padding: 0 14px 4px;
  }
</style>
