<!-- @component The pause, and the chats and projects that are private. -->
<script lang="ts">
  import Loaded from '../../components/Loaded.svelte';
  import Path from '../../components/Path.svelte';
  import Switch from '../../components/Switch.svelte';
  import { tilde } from '../../lib/about';
  import { call } from '../../lib/backend';
  import { dateAndTime } from '../../lib/format';
  import { Query } from '../../lib/query.svelte';
  import Section from '../Section.svelte';

  const spans = new Query(['privacy'], () => call('private_spans'));
  let project = $state('');

  async function add(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    const adding = call('private_on', { target: { scope: 'project', target: project.trim() } });
    await spans.after(adding.then(() => (project = '')));
  }
</script>

<Section title="Privacy">
  <Loaded query={spans}>
    {#snippet children(list)}
      <div class="card divided">
        <Switch
          label="Pause"
          text="Nothing said in any chat is stored while this is on. Collisions are still caught."
          on={list.some((span) => span.scope === 'all')}
          set={(on) => spans.after(on ? call('pause', { length: null }) : call('unpause'))}
        />
        {#each list.filter((span) => span.scope !== 'all') as { scope, target, ends_at }, at (at)}
          <div class="row">
            <div class="grow">
              <Path path={tilde(target)} />
              <p class="detail">Private {scope}{ends_at ? ` until ${dateAndTime(ends_at)}` : ''}</p>
            </div>
            <button
              class="button"
              aria-label="Store {target} again"
              onclick={() => spans.after(call('private_off', { target: { scope, target } }))}
            >
              Store again
            </button>
          </div>
        {/each}
        <form class="row" onsubmit={add}>
          <input
            class="field grow"
            aria-label="Private project"
            placeholder="A project’s name or folder"
            bind:value={project}
          />
          <button class="button" disabled={!project.trim()}>Make private</button>
        </form>
      </div>
    {/snippet}
  </Loaded>
</Section>
