<!-- @component All that Connect will do. -->
<script lang="ts">
  import FileChanges from '../components/FileChanges.svelte';
  import { tilde } from '../lib/about';
  import type { SetupChoices, SetupPlan } from '../lib/types';
  import { PRESET_NAMES } from '../lib/wording';

  const { plan, choices, login }: { plan: SetupPlan; choices: SetupChoices; login: boolean } = $props();
  const own = $derived([
    ['Rules', plan.preset ? PRESET_NAMES[plan.preset] : 'Your own'],
    ['Start at login', login ? 'On' : 'Off'],
    ['Autopilot', plan.autopilot ? 'On' : 'Off'],
    ...(plan.link && choices.link ? [['Command', tilde(plan.link.path)]] : []),
  ]);
</script>

<FileChanges roots={plan.roots.filter((report) => report.outcome !== 'skipped')} />
<section class="stack">
  <h3>Recall</h3>
  <ul class="card divided">
    {#each own as [name, value] (name)}
      <li class="row"><span class="grow">{name}</span><span class="muted clip">{value}</span></li>
    {/each}
  </ul>
</section>

<style>
  li {
    padding-block: 8px;
  }
</style>
